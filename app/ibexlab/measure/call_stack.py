"""The call stack at a moment of a replay.

The model lists the calls that have not returned, so this needs no unwinding tables, and is right
even if the program has overwritten its stack.
"""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ibexlab.base.presentation import Place
from ibexlab.base.progress import Progress
from ibexlab.chip.memory_map import Target
from ibexlab.measure.explanation import StackFrame
from ibexlab.targets.replay import Recording
from ibexlab.toolchain.code_map import CodeMap
from ibexlab.toolchain.lines import Location, inlined_frames

_INNERMOST, _OUTERMOST = 24, 8
"""The different calls that are kept of a deep stack."""
_DIRECT_CALL = re.compile(r"jalr? .*?\b([0-9a-f]{6,8}) <")
_START_UP = "_start"


class _Level(NamedTuple):
    address: int
    """Of a byte of the instruction that is under way."""
    times: int = 1
    is_call: bool = False


def call_stack(
    recording: Recording, elf: Path | None, code_map: CodeMap, progress: Progress
) -> tuple[StackFrame, ...]:
    """The innermost frame first. It may leave the replay one instruction earlier."""
    levels = _levels(recording, progress)
    left_out = sum(level.times for level in levels[_INNERMOST:-_OUTERMOST])
    parts = [levels[:_INNERMOST], levels[-_OUTERMOST:]] if left_out else [levels]
    inner, *outer = (list(_frames(part, elf, code_map)) for part in parts)
    frames = [*inner, StackFrame(None, None, times=left_out), *outer[0]] if outer else inner
    return tuple(frames[:-1] if frames[1:] and frames[-1].function == _START_UP else frames)


def _levels(recording: Recording, progress: Progress) -> list[_Level]:
    here = recording.moment
    levels = [_Level(here.pc)]
    if not (Target.CODE <= here.pc < Target.DATA and recording.read(here.pc, 1)):
        recording.seek(here.cycle - 1, progress)  # to the jump that has left the code
        levels.append(_Level(recording.moment.pc))
    for address, same in itertools.groupby(reversed(recording.return_addresses)):
        levels.append(_Level(address - 1, len(list(same)), is_call=True))
    return levels


def _frames(levels: list[_Level], elf: Path | None, code_map: CodeMap) -> Iterator[StackFrame]:
    if elf is None:
        yield from (StackFrame(None, _shown(level), times=level.times) for level in levels)
        return
    callees = _direct_callees(levels, code_map)
    addresses = sorted({*(level.address for level in levels), *callees.values()})
    chains = dict(zip(addresses, inlined_frames(elf, addresses), strict=True))
    for address, instruction in code_map.instructions(addresses).items():
        *inlined, outermost = chains[address]
        if outermost.function and not outermost.in_c and not inlined:  # it may be any label
            chains[address] = [replace(outermost, function=instruction.function)]

    running = None
    for level in levels:
        if level.address in callees and running:
            called = chains[callee := callees[level.address]][-1].function
            if called and called != running:
                yield StackFrame(called, callee, tail_call=True)
        for at in chains[level.address]:
            yield StackFrame(at.function, _shown(level), _place(at), at.inlined, times=level.times)
        running = chains[level.address][-1].function


def _shown(level: _Level) -> int:
    """For a call, its return address."""
    return level.address + level.is_call


def _direct_callees(levels: list[_Level], code_map: CodeMap) -> dict[int, int]:
    """Where each call went, by its level's address, if its instruction says so."""
    starts = {lv.address: (lv.address - 1, lv.address - 3) for lv in levels if lv.is_call}
    instructions = code_map.instructions(itertools.chain(*starts.values()))
    callees = {}
    for address, (short, long) in starts.items():
        text = instructions[long if instructions[short].text == "?" else short].text
        if call := _DIRECT_CALL.match(text):
            callees[address] = int(call[1], 16)
    return callees


def _place(at: Location) -> Place | None:
    return None if at.in_library or at.file is None else Place(at.file, at.line)
