"""The marks that a run passes, and the values of their operands.

The run is made again on the model. It has passed a mark if it comes to the mark's address from the
instruction before. If it comes by a jump, the same run of the program's shadow decides: see
toolchain/shadow.py. The answer for a direct jump holds for all runs, so most need no shadow.
"""

from __future__ import annotations

import contextlib
import functools
from collections import Counter
from collections.abc import Callable, Generator, Iterable
from dataclasses import replace
from typing import NamedTuple, Protocol

from ibexlab.base import limits
from ibexlab.base.errors import InputError
from ibexlab.base.progress import Progress
from ibexlab.chip.core import Core
from ibexlab.experiment.experiment import Configuration
from ibexlab.experiment.interface import Inputs
from ibexlab.measure.replay import Replayer
from ibexlab.measure.runner import RunOptions
from ibexlab.targets.arrivals import PASSED, UNKNOWN, Arrival, Arrivals, MarkTracker
from ibexlab.toolchain.marks import SourceMark, marks_of
from ibexlab.toolchain.program import Program

_SHADOW_PATIENCE = 1000  # times the cycle limit; it is stopped sooner, by the work that it has done


class Replayable(Protocol):
    """What is needed of a Session, which itself builds on this module."""

    configuration: Configuration
    options: RunOptions
    progress: Progress

    @property
    def program(self) -> Program: ...

    @property
    def core(self) -> Core: ...

    def replayer(self) -> Replayer: ...


class Passage(NamedTuple):
    """One time that a run passes a mark."""

    mark: SourceMark
    cycle: int
    """From the chip's reset: that in which the next instruction begins. A Recording can seek it."""
    values: tuple[int, ...]
    """Unsigned: the value of a note, or the pointer and the bytes of PROACT_PUBLIC."""


class UnclearMarksError(InputError):
    """It cannot be told which marks a run has passed, or with which values."""


def passed_marks(
    session: Replayable,
    runs: Iterable[tuple[Inputs, int]],
    wanted: Callable[[SourceMark], bool] = lambda _: True,
    most: int = limits.NOTES.most,
) -> Generator[list[Passage], None, None]:
    """For each run, the marks that it really passes, in order, up to its end, trap or timeout.

    It works on models of its own, whatever the session's target is, and sets them up once: give it
    all runs in one call. `runs` is read one run at a time.

        rows = ((result.inputs, result.run_seed) for result in results)
        for passages in passed_marks(session, rows, lambda mark: mark.name == "sbox", most=1):
            label = passages[0].values[0]

    Args:
        session: Gives the program, the core, the cycle limit and the kind of random source.
        runs: The inputs and the `run_seed` of each.
        wanted: Chooses the marks to look for.
        most: A run is followed only until it has passed so many.

    Raises:
        NoReplayError: Only the RTL can run this core.
        UnclearMarksError: Rather than give a mark that may not have been passed.
    """
    with contextlib.ExitStack() as stack:
        reader = _Reader(session, wanted, stack)
        for inputs, run_seed in runs:
            yield reader.read(inputs, run_seed, most) if reader.marks and most > 0 else []


class _Reader:
    def __init__(
        self, session: Replayable, wanted: Callable[[SourceMark], bool], stack: contextlib.ExitStack
    ) -> None:
        self._session, self._stack = session, stack
        marks, self._shadow_program = marks_of(session.program)
        self.marks = [mark for mark in marks if wanted(mark)]

    def read(self, inputs: Inputs, run_seed: int, most: int) -> list[Passage]:
        replayer, tracker = self._real
        room = most
        while True:
            followed = replayer.follow(inputs, run_seed, tracker, room)
            arrivals = followed.arrivals
            is_all = len(arrivals) < room
            if any(arrival.origin != PASSED for arrival in arrivals):
                arrivals = self._confirmed(followed, inputs, run_seed)
            if is_all or len(arrivals) >= most:
                return [self._passage(arrival) for arrival in arrivals[:most]]
            room *= 2

    def _passage(self, arrival: Arrival) -> Passage:
        self._require_readable(arrival)
        mark = self.marks[arrival.mark]
        values = (arrival.first, arrival.second) if mark.name is None else (arrival.first,)
        return Passage(mark, arrival.cycle, values)

    def _require_readable(self, arrival: Arrival) -> None:
        if arrival.unreadable:
            mark = self.marks[arrival.mark]
            file, line = mark.place or (None, None)
            raise UnclearMarksError(
                f"The note {mark.name} names the address {arrival.first:#010x}, which is outside "
                "data memory.",
                "Look for a wild pointer, or load the value into a register.",
                file=file,
                line=line,
            )

    def _confirmed(self, real: Arrivals, inputs: Inputs, run_seed: int) -> list[Arrival]:
        """The arrivals that the shadow has too."""
        replayer, tracker = self._shadow
        last, room = real.arrivals[-1], len(real.arrivals) + len(self.marks)
        shadow = replayer.follow(inputs, run_seed, tracker, room, real.work)
        unmatched = Counter((one.work, one.mark) for one in shadow.arrivals)
        agrees = (shadow.work, shadow.path) == (real.work, real.path)
        confirmed = []
        of_jumps: dict[tuple[int, int], tuple[Arrival, bool]] = {}
        for arrival in real.arrivals:
            if passed := unmatched[arrival.work, arrival.mark] > 0:
                unmatched[arrival.work, arrival.mark] -= 1
                confirmed.append(arrival)
            if arrival.origin == PASSED:
                agrees &= passed
            elif arrival.origin != UNKNOWN:
                first = of_jumps.setdefault((arrival.mark, arrival.origin), (arrival, passed))
                agrees &= first[1] == passed
        if not agrees or any(work < last.work for work, _ in +unmatched):
            for arrival in real.arrivals:
                self._require_readable(arrival)  # on which the shadow will have trapped
            raise UnclearMarksError(
                "It cannot be told which marks the run has passed: with an instruction in place of "
                "each, the program takes another path.",
                "That happens if it reads a cycle counter or computes with addresses of code. Put "
                "an instruction between each mark and any label next to it.",
            )
        for arrival, passed in of_jumps.values():
            self._real[1].learn(arrival, passed)
        return confirmed

    @functools.cached_property
    def _real(self) -> tuple[Replayer, MarkTracker]:
        replayer = self._stack.enter_context(self._session.replayer())
        places = [(mark.address, mark.operands) for mark in self.marks]
        return replayer, MarkTracker(replayer.library, places)

    @functools.cached_property
    def _shadow(self) -> tuple[Replayer, MarkTracker]:
        session, program = self._session, self._shadow_program
        core = session.core
        if program.code[-1].end > core.code_bytes:
            core = core.plus(["code256k"])
        patience = min(session.options.max_cycles * _SHADOW_PATIENCE, limits.CYCLE_LIMIT.most)
        options = replace(session.options, max_cycles=patience)
        replayer = Replayer(session.configuration, program, core, options, session.progress)
        self._stack.enter_context(replayer)
        places = [(mark.shadow_address, ()) for mark in self.marks]
        return replayer, MarkTracker(replayer.library, places)
