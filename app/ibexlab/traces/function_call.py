"""Finding the cycles of a window in which a function runs. Calls are as a profile counts them."""

from __future__ import annotations

import difflib
import functools
import re
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ibexlab.base.errors import InputError
from ibexlab.base.presentation import count
from ibexlab.base.tools import output_of
from ibexlab.chip.memory_map import Observation
from ibexlab.experiment.interface import Inputs
from ibexlab.measure.calls.follower import SAMPLE, Follower
from ibexlab.measure.session import Session
from ibexlab.toolchain.code_map import CodeMap
from ibexlab.toolchain.compiler import binutil
from ibexlab.toolchain.lines import locate_all

Addresses = NDArray[np.uint32]

_NAMES_LISTED = 20
_CODE_SYMBOL = re.compile(r"^([0-9a-f]+) [TtW] ([^.$].*)$", re.MULTILINE)
# GCC's copies of a whole function for some of its callers. NAME.part.0 is only a piece of one.
_CLONE = re.compile(r"(?:(?: \[clone )?\.(?:constprop|isra|lto_priv)\.\d+\]?)+$")
_PARAMETERS = re.compile(r"(?<=[\w>])\(.*\)[ a-z&]*$")
_TEMPLATE_ARGUMENTS = re.compile(r"<[^<>]*>")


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
    symbols, code_map = _code_symbols(elf, "--demangle"), session.code_map
    starts = _starts(function, symbols) or _starts(function, _code_symbols(elf))
    visits = _Visits()
    calls = _Calls({start for start in starts if code_map.symbol_at(start)[0] == start}, number)
    with session.on_simulator() as simulator:
        run = functools.partial(_run, simulator, inputs, window, cycles, f"Looking for {function}")
        run(visits.add)  # a Follower must know beforehand which instructions run
        callers = filter(None, map(code_map.call_before, visits.first))
        instructions = code_map.instructions([*visits.first, *callers])
        opening = min(visits.first, key=visits.first.__getitem__)
        calls.note(0, opening, [opening])
        follower = Follower(code_map, instructions, window, heads=())
        follower.on_move = calls.note
        run(lambda path: follower.follow(path.tobytes()))

    own = [at for at in visits.first if _is_named(instructions[at].function, function)]
    inlined = any(place.inlined for place in locate_all(elf, own))
    if not calls.count:
        if own:
            raise _runs_without_a_call(function, visits.cycles_of(own), inlined=inlined)
        if starts & visits.first.keys():
            cause = f"{function} is a label that nothing calls, and no function."
            raise InputError(
                cause, f"Declare it with .type {function}, @function, or use --cycles."
            )
        running = sorted({instructions[at].function for at in visits.first})
        raise _does_not_run(function, running, symbols, exists=bool(starts))
    if calls.first_cycle is None:
        cause = f"The window has {count(calls.count, 'call')} of {function}, so no call {number:,}."
        raise InputError(cause, "Choose an earlier one.")
    warnings = []
    if calls.end_cycle is None and not visits.end_in_return(code_map, calls.first_cycle):
        warnings.append(f"The window closes before {function} returns, and the traces end there.")
    if inlined:
        warnings.append(f"{function} is also inlined in the window, which counts as no call.")
    span = calls.first_cycle, calls.end_cycle or cycles
    return Call(function, number, calls.count, *span, warnings)


def _run(
    simulator: Session,
    inputs: Inputs,
    window: int,
    cycles: int,
    title: str,
    take: Callable[[NDArray[Any]], object],
) -> None:
    """Give `take` the SAMPLE of each of the window's cycles, some at a time."""
    done, progress, runner = 0, simulator.progress, simulator.runner()

    def follow(samples: bytes) -> None:
        nonlocal done
        path = np.frombuffer(samples, SAMPLE)
        if len(path := path[path["window"] == window]):
            take(path)
            progress.step(title, done := done + len(path), cycles)

    with simulator.target.following(follow):
        next(runner.run([inputs], progress.quiet()))
    progress.check()


class _Visits:
    """The first and the last cycle of each instruction that runs in a window, by its address."""

    def __init__(self) -> None:
        self.first: dict[int, int] = {}
        self.last: dict[int, int] = {}
        self.cycles = 0

    def add(self, path: NDArray[Any]) -> None:
        distinct, first = np.unique(path["address"], return_index=True)
        last = len(path) - 1 - np.unique(path["address"][::-1], return_index=True)[1]
        addresses = distinct.tolist()
        self.first = dict(zip(addresses, (self.cycles + first).tolist(), strict=True)) | self.first
        self.last |= zip(addresses, (self.cycles + last).tolist(), strict=True)
        self.cycles += len(path)

    def cycles_of(self, addresses: list[int]) -> range:
        return range(
            min(self.first[at] for at in addresses), 1 + max(self.last[at] for at in addresses)
        )

    def end_in_return(self, code_map: CodeMap, since: int) -> bool:
        """Whether the last instruction ends the call that began in the cycle `since`.

        A return may lead straight to the trigger's store, which is not in the window.
        """
        last, jumps = self.last, code_map.jumps
        final = jumps.get(max(last, key=last.__getitem__))
        calls = (at for at in last if at in jumps and jumps[at].links and last[at] >= since)
        all_returned = all(last.get(at + code_map.sizes[at], -1) > last[at] for at in calls)
        return bool(final and final.register and all_returned)


@dataclass
class _Calls:
    """Counts the calls of the function that has those `starts`, and notes the `wanted` one."""

    starts: set[int]
    wanted: int
    count: int = 0
    first_cycle: int | None = None
    end_cycle: int | None = None
    depth: int | None = None
    """Its place among the functions that are under way, while it is one of them."""

    def note(self, cycle: int, address: int, under_way: list[int]) -> None:
        """A Follower's `on_move`."""
        if self.depth is not None and self.starts.isdisjoint(under_way[self.depth :][:1]):
            self.depth = None
            if self.count == self.wanted:
                self.end_cycle = cycle
        if self.depth is None and address in self.starts:
            self.depth, self.count = len(under_way) - 1, self.count + 1
            if self.count == self.wanted:
                self.first_cycle = cycle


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
