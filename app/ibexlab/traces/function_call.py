"""Finding the cycles of a window in which a function runs, from the PC of each cycle."""

from __future__ import annotations

import difflib
import re
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ibexlab.base.errors import InputError
from ibexlab.base.presentation import count
from ibexlab.base.tools import output_of
from ibexlab.chip.memory_map import Observation
from ibexlab.experiment.interface import Inputs
from ibexlab.measure.session import Session
from ibexlab.toolchain.code_map import CodeMap, Instruction
from ibexlab.toolchain.compiler import binutil
from ibexlab.toolchain.lines import locate_all

Addresses = NDArray[np.uint32]

_CYCLES_AT_ONCE = 1 << 23  # 32 MB; a longer window is run once for each such part
_NAMES_LISTED = 20
_CODE_SYMBOL = re.compile(r"^([0-9a-f]+) [TtW] ([^.$].*)$", re.MULTILINE)
# GCC's copies of a whole function for some of its callers. NAME.part.0 is only a piece of one.
_CLONE = re.compile(r"(?:(?: \[clone )?\.(?:constprop|isra|lto_priv)\.\d+\]?)+$")
_PARAMETERS = re.compile(r"(?<=[\w>])\(.*\)[ a-z&]*$")
_TEMPLATE_ARGUMENTS = re.compile(r"<[^<>]*>")
_LINKING, _INDIRECT = ("jal", "jalr"), ("jr", "ret")


@dataclass(frozen=True)
class Call:
    """One call of a function, with all that it calls, in cycles of the window."""

    function: str
    number: int
    """Counted from 1. A function's calls of itself are not counted."""
    calls: int
    first_cycle: int
    end_cycle: int
    warnings: list[str]

    def __str__(self) -> str:
        span = f"Cycles {self.first_cycle}:{self.end_cycle} are"
        if self.calls == 1:
            return f"{span} the only call of {self.function}."
        which = f"call {self.number:,} of the {self.calls:,} calls of {self.function}"
        return f"{span} {which}; --call N takes another."

    def to_json(self) -> dict[str, object]:
        return {name: value for name, value in asdict(self).items() if name != "warnings"}


def addresses_by_cycle(
    simulator: Session, inputs: Inputs, window: int, first: int, end: int
) -> Addresses:
    """The PC in each of those cycles. While the core waits, it is the instruction's before."""
    runner = simulator.runner()
    with simulator.target.observing(Observation.ADDRESSES, window, first, end) as observed:
        next(runner.run([inputs], simulator.progress.quiet()))
        simulator.progress.check()
        return np.frombuffer(observed(), np.uint32, offset=8)


def find_call(
    session: Session, inputs: Inputs, window: int, cycles: int, function: str, number: int
) -> Call:
    """That call of `function` in a window of `cycles`, on a simulator whatever the target is."""
    if (elf := session.program.elf) is None:
        raise InputError("A program without an ELF has no names of functions.", "Use --cycles.")
    symbols = _code_symbols(elf, "--demangle")
    starts = _starts(function, symbols) or _starts(function, _code_symbols(elf))
    path = _Path(session.code_map, starts, number)
    with session.on_simulator() as simulator:
        for first in range(0, cycles, _CYCLES_AT_ONCE):
            session.progress.step(f"Looking for {function}", first, cycles)
            path.follow(
                addresses_by_cycle(simulator, inputs, window, first, first + _CYCLES_AT_ONCE)
            )
    path.end()
    own = path.instructions_of(function)
    inlined = any(place.inlined for place in locate_all(elf, own))
    if not path.calls:
        if own:
            raise _runs_without_a_call(function, path.cycles_of(own), inlined=inlined)
        raise _does_not_run(function, path.functions, symbols, exists=bool(starts))
    if path.first_cycle is None:
        cause = f"The window has {count(path.calls, 'call')} of {function}, so no call {number:,}."
        raise InputError(cause, "Choose an earlier one.")
    warnings = []
    if path.end_cycle is None:
        warnings.append(f"The window closes before {function} returns, and the traces end there.")
    if inlined:
        warnings.append(f"{function} is also inlined in the window, which counts as no call.")
    return Call(function, number, path.calls, path.first_cycle, path.end_cycle or cycles, warnings)


class _Path:
    """Follows calls and returns through a window, and notes the `wanted` call of a function."""

    def __init__(self, code_map: CodeMap, starts: set[int], wanted: int) -> None:
        self.calls = 0
        self.first_cycle: int | None = None
        self.end_cycle: int | None = None
        self._code_map, self._starts, self._wanted = code_map, starts, wanted
        self._seen: dict[int, Instruction] = {}
        self._first_seen: dict[int, int] = {}
        self._last_seen: dict[int, int] = {}
        self._cycles = self._latest = 0
        self._callers: list[int] = []  # the jumps that have not been returned to
        self._depth: int | None = None  # how many there were on entry, while the function runs

    @property
    def functions(self) -> list[str]:
        return sorted({instruction.function for instruction in self._seen.values()})

    def instructions_of(self, function: str) -> list[int]:
        """The addresses that have run."""
        return [address for address, one in self._seen.items() if _is_named(one.function, function)]

    def cycles_of(self, addresses: list[int]) -> range:
        first = min(self._first_seen[address] for address in addresses)
        return range(first, 1 + max(self._last_seen[address] for address in addresses))

    def follow(self, addresses: Addresses) -> None:
        """Take in the next cycles."""
        self._note_instructions(addresses)
        before = np.insert(addresses[:-1], 0, self._latest)
        jumps = [a for a, one in self._seen.items() if _mnemonic(one) in _LINKING + _INDIRECT]
        telling = np.isin(before, jumps) | np.isin(addresses, list(self._starts))
        for cycle in np.flatnonzero(telling & (addresses != before)):
            self._arrive(self._cycles + int(cycle), int(before[cycle]), int(addresses[cycle]))
        self._cycles, self._latest = self._cycles + len(addresses), int(addresses[-1])

    def end(self) -> None:
        """A return may lead straight to the trigger's store, which is not in the window."""
        if _mnemonic(self._seen[self._latest]) in _INDIRECT:
            self._leave(self._cycles)

    def _note_instructions(self, addresses: Addresses) -> None:
        distinct, first = np.unique(addresses, return_index=True)
        last = len(addresses) - 1 - np.unique(addresses[::-1], return_index=True)[1]
        found = distinct.tolist()
        for address, cycle in zip(found, (self._cycles + first).tolist(), strict=True):
            self._first_seen.setdefault(address, cycle)
        self._last_seen |= zip(found, (self._cycles + last).tolist(), strict=True)
        self._seen |= self._code_map.instructions(set(found) - self._seen.keys())

    def _arrive(self, cycle: int, source: int, target: int) -> None:
        jump = _mnemonic(self._seen[source]) if source in self._seen else ""
        if jump in _LINKING:
            self._callers.append(source)
        # By where it leads and not by its register, since assembly may link through any.
        elif jump in _INDIRECT and self._callers and target - self._callers[-1] in (2, 4):
            self._leave(cycle)
            self._callers.pop()
        elif jump == "ret" and not self._callers:  # to a call from before the window
            self._leave(cycle)
        if self._depth is None and target in self._starts:
            self._depth, self.calls = len(self._callers), self.calls + 1
            if self.calls == self._wanted:
                self.first_cycle = cycle

    def _leave(self, cycle: int) -> None:
        if self._depth == len(self._callers):
            self._depth = None
            if self.calls == self._wanted:
                self.end_cycle = cycle


def _mnemonic(instruction: Instruction) -> str:
    return instruction.text.split()[0]


def _code_symbols(elf: Path, *options: str) -> list[tuple[int, str]]:
    listed = _CODE_SYMBOL.findall(output_of([binutil("nm"), "--defined-only", *options, elf]))
    return [(int(address, 16), name) for address, name in listed]


def _starts(function: str, symbols: list[tuple[int, str]]) -> set[int]:
    """The addresses of the one function of that name, and of its copies."""
    exact = [each for each in symbols if function in (each[1], _CLONE.sub("", each[1]))]
    found = exact or [each for each in symbols if _is_named(each[1], function)]
    if len(names := sorted({_CLONE.sub("", name) for _, name in found})) > 1:
        cause = f"The program has {len(names):,} functions called {function}."
        raise InputError(cause, f"Give one in full: {'; '.join(names[:_NAMES_LISTED])}.")
    return {address for address, _ in found}


def _is_named(name: str, wanted: str) -> bool:
    """A name in C++ may be given without its type, scopes, template arguments and parameters."""
    whole = _CLONE.sub("", name)
    bare = _PARAMETERS.sub("", whole)
    spellings = whole, bare, _TEMPLATE_ARGUMENTS.sub("", bare)
    return any(f" {each}".endswith((f" {wanted}", f"::{wanted}")) for each in spellings)


def _runs_without_a_call(function: str, cycles: range, *, inlined: bool) -> InputError:
    span = f"--cycles {cycles.start}:{cycles.stop} holds all its instructions"
    if inlined:
        return InputError(
            f"{function} is inlined in this window, so it has no call to capture.",
            f"Declare it __attribute__((noinline)), or name its caller. {span}, among others.",
        )
    return InputError(f"The window opens inside {function}, so it has no call of it.", f"{span}.")


def _does_not_run(
    function: str, running: list[str], symbols: list[tuple[int, str]], *, exists: bool
) -> InputError:
    those = f"These run in the window: {', '.join(running[:_NAMES_LISTED])}"
    those += " and more." if len(running) > _NAMES_LISTED else "."
    if exists:
        cause = f"The fixed input does not call {function} in this window."
        return InputError(cause, f"Choose another window or input. {those}")
    close = difflib.get_close_matches(function, [*running, *(name for _, name in symbols)], n=1)
    cause = f"The program has no function called {function!r}, or the compiler has left none of it."
    return InputError(cause, f"Did you mean {close[0]}? {those}" if close else those)
