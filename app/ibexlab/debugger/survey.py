"""Which windows are open and which functions are active, over a stretch of a run."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ibexlab.base.progress import Progress
from ibexlab.debugger.start import DebugStart
from ibexlab.measure.replay import windows_of
from ibexlab.measure.session import Session
from ibexlab.toolchain.lines import inlined_frames

_SAMPLES = 500
_AHEAD = 200_000_000  # cycles: an endless run is followed only so far beyond the debugger
_STARTUP = "_start"


class NamedCycles(NamedTuple):
    name: str
    first: int
    end: int
    """The cycle after its last."""


class Survey(NamedTuple):
    cycles: range
    last: int
    """The cycle in which the run's last known instruction begins."""
    complete: bool
    """Whether the run ends there."""
    windows: Sequence[NamedCycles]
    calls: Sequence[Sequence[NamedCycles]]
    """A row for each depth, inlined calls included. Found by sampling, so a brief one may lack."""


class Surveyor:
    """It has a model of its own, so it can work on one thread while GDB moves on another."""

    def __init__(self, session: Session, start: DebugStart) -> None:
        self._program, self._code_map = session.program, session.code_map
        self._replayer = session.replayer()
        self._recording = start.record(session, self._replayer)
        self._progress = Progress()
        self._names: dict[int, list[str]] = {}
        self._windows: tuple[int, list[NamedCycles]] = (-1, [])

    def cancel(self) -> None:
        """From any thread. The model is freed when the last reference to this has gone."""
        self._progress.cancel()

    def survey(self, cycles: range | None, reached: int) -> Survey:
        """Of `cycles`, or of the whole run. The debugger has `reached` that cycle."""
        extent = self._recording.explore(reached + _AHEAD, self._progress)
        cycles = cycles or range(extent.last + 1)
        if self._windows[0] != extent.last:
            name = self._program.interface.window_name
            found = windows_of(self._recording, self._progress, until=extent.last)
            self._windows = (
                extent.last,
                [NamedCycles(name(w.window), w.first, w.end) for w in found],
            )
        windows = [w for w in self._windows[1] if w.end > cycles.start and w.first < cycles.stop]
        return Survey(cycles, extent.last, extent.ending is not None, windows, self._calls(cycles))

    def _calls(self, cycles: range) -> list[list[NamedCycles]]:
        sampled = cycles[:: -(-len(cycles) // _SAMPLES)]
        stacks = []
        for cycle in sampled:
            self._progress.check()
            self._recording.seek(cycle, self._progress)
            callers = (address - 2 for address in self._recording.return_addresses)
            stacks.append([*callers, self._recording.moment.pc])
        self._learn_names(address for stack in stacks for address in stack)
        named = [tuple(name for at in stack for name in self._names[at]) for stack in stacks]
        rows: list[list[NamedCycles]] = [[] for _ in range(max(map(len, named)))]
        for depth, spans in enumerate(rows):
            first = cycles.start
            for callers_too, group in itertools.groupby(stack[: depth + 1] for stack in named):
                end = min(first + sampled.step * len(list(group)), cycles.stop)
                if len(callers_too) > depth:
                    spans.append(NamedCycles(callers_too[depth], first, end))
                first = end
        return rows

    def _learn_names(self, addresses: Iterable[int]) -> None:
        new, elf = sorted(set(addresses) - self._names.keys()), self._program.elf
        chains = inlined_frames(elf, new) if elf else [[] for _ in new]
        instructions = self._code_map.instructions(new)
        for address, chain in zip(new, chains, strict=True):
            names = [instructions[address].function]
            if chain and chain[-1].in_c:
                own = (frame for frame in chain[::-1] if not (frame.inlined and frame.in_library))
                names = [frame.function or "?" for frame in own]
            self._names[address] = [name for name in names if name != _STARTUP]
