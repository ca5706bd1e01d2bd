"""Running a program again on the model, to look inside a run that any target has made."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ibexlab.base.errors import CancelledError, InputError
from ibexlab.base.progress import Progress
from ibexlab.chip import memory_map
from ibexlab.chip.core import Core
from ibexlab.chip.memory_map import Observation, Port
from ibexlab.chip.registers import REGISTERS
from ibexlab.experiment.experiment import Configuration
from ibexlab.experiment.interface import Inputs
from ibexlab.gateware.model import NotModelledError
from ibexlab.measure.block import Block
from ibexlab.measure.result import RunResult
from ibexlab.measure.runner import Runner, RunOptions
from ibexlab.targets.arrivals import Arrivals, MarkTracker
from ibexlab.targets.replay import Hit, Occasion, Recording, ReplayLink, Sought
from ibexlab.targets.target import Target
from ibexlab.targets.wires import Meeting, find_origins, observe_transitions
from ibexlab.toolchain.program import Program

_TRIGGERS = Sought(Occasion.WRITE, memory_map.Target.PORTS + Port.TRIGGER_ON, 8)
_MOST_TRIGGERS = 20_000
_STORE_CYCLES = 2


class NoReplayError(InputError):
    """The core has hardware that only the RTL can run."""

    def __init__(self, reason: str) -> None:
        super().__init__(
            f"This run cannot be replayed on the model: {reason}.",
            "Record its signals instead, with 'ibexlab run --waves FILE.vcd'.",
        )


class WindowSpan(NamedTuple):
    window: int
    """From 0."""
    first: int
    end: int
    """The cycle after its last."""


class Replayer:
    """A model with one program loaded, on which any of that program's runs can be made again."""

    def __init__(
        self,
        configuration: Configuration,
        program: Program,
        core: Core,
        options: RunOptions,
        progress: Progress,
    ) -> None:
        try:
            self._link = ReplayLink(core, progress)
        except NotModelledError as error:
            raise NoReplayError(error.reason) from error
        self._target = Target("model", self._link)
        self._runner = Runner(configuration, program, core, self._target, options)
        self._recording: Recording | None = None
        self.program, self.progress = program, progress
        self.library = self._link.library

    def __enter__(self) -> Replayer:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._end_recording()
        self._target.close()

    def record(self, inputs: Inputs, run_seed: int) -> Recording:
        """The run, stopped at its first instruction. This closes the recording before it."""
        self._prepare()
        self._recording = self._link.record(self._runner.commands_of(inputs, run_seed))
        return self._recording

    def follow(
        self,
        inputs: Inputs,
        run_seed: int,
        tracker: MarkTracker,
        most: int,
        last_work: int | None = None,
    ) -> Arrivals:
        """Run past a `tracker` that is this replayer's alone. It closes the recording before it."""
        return tracker.follow(self.accept(inputs, run_seed), most, last_work, self.progress)

    def accept(self, inputs: Inputs, run_seed: int) -> int:
        """The chip, about to make this run, for a tracker. It closes the recording before it."""
        self._prepare()
        return self._link.accept(self._runner.commands_of(inputs, run_seed))

    def transitions(
        self,
        rows: Sequence[int],
        inputs: Sequence[Inputs],
        window: int,
        path_from: int | None,
        cycles: Sequence[int],
    ) -> tuple[Block, bytes]:
        """The runs with the seeds of `rows`, and of each a TRANSITION for each of the `cycles`.

        Their paths are noted from the cycle `path_from` of the window on. Without it is quicker.
        """
        self._prepare()
        with self._target.observing(Observation.NONE) as observed:
            observe_transitions(self.library, self._link.idle_chip(), window, path_from, cycles)
            block = self._runner.run_block(rows, inputs, self.progress.quiet())
            if not block.complete:
                raise CancelledError
            return block, observed()

    def origins(
        self, inputs: Inputs, run_seed: int, window: int, cycles: Sequence[int]
    ) -> list[Meeting]:
        """Where the values on the wires come from, in those ascending cycles of a window."""
        self._prepare()
        chip = self._link.accept(self._runner.commands_of(inputs, run_seed))
        return find_origins(self.library, chip, window, cycles)

    def result(self, inputs: Inputs, run_seed: int) -> RunResult:
        """The whole run. This too closes the recording before it."""
        self._end_recording()
        return self._runner.run_seeded(inputs, run_seed, self.progress)

    def _prepare(self) -> None:
        self._end_recording()
        if not self._target.holds(self.program):
            self._target.upload(self.program, progress=self.progress.quiet())

    def _end_recording(self) -> None:
        if self._recording:
            self._recording.close()
            self._recording = None


def windows_of(
    recording: Recording, progress: Progress, until: int | None = None
) -> list[WindowSpan]:
    """When each window was open: at least the first ten thousand, before the cycle `until`."""
    place = recording.moment.cycle
    triggers = recording.hits([_TRIGGERS], _MOST_TRIGGERS, progress, until)
    recording.seek(place, progress)
    return list(_spans(triggers, recording.extent.last))


def _spans(triggers: list[Hit], last: int) -> Iterator[WindowSpan]:
    index, opened = 0, None
    for hit in triggers:
        if hit.address < _TRIGGERS.first + Port.TRIGGER_OFF:
            opened = opened or hit.cycle + _STORE_CYCLES
        elif opened:
            yield WindowSpan(index, opened, hit.cycle)
            index, opened = index + 1, None
    if opened and len(triggers) < _MOST_TRIGGERS:
        yield WindowSpan(index, min(opened, last), last)


def cycle_in_window(recording: Recording, window: int, offset: int, progress: Progress) -> int:
    """The cycle of the run that is the cycle `offset` of a window. Both count from 0."""
    place = recording.moment.cycle
    low = high = recording.extent.first
    while high <= recording.explore(high, progress).last:  # no further than need be: it may not end
        recording.seek(high := 2 * high, progress)
        if (recording.moment.closed_windows, recording.moment.window_cycles) > (window, offset):
            break
    high = min(high, recording.extent.last)
    while low < high:  # the last instruction that begins no later
        recording.seek(middle := (low + high + 1) // 2, progress)
        moment = recording.moment
        if (moment.closed_windows, moment.window_cycles) <= (window, offset):
            low = middle
        else:
            high = middle - 1
    recording.seek(low, progress)
    found = recording.moment
    recording.step(progress)
    closes = recording.moment.closed_windows > window  # that store is not counted
    recording.seek(place, progress)
    if found.window != window or closes:
        raise InputError(f"Window {window + 1} of this run has no cycle {offset:,}.")
    return found.cycle + offset - found.window_cycles


def go_to_writer(
    recording: Recording, what: str | int, progress: Progress, size: int = 1
) -> Hit | None:
    """Go back to the instruction that last wrote a named register, or any of `size` bytes.

    If none did, the replay stays where it is.
    """
    if isinstance(what, int):
        sought = Sought(Occasion.WRITE, what, size)
    else:
        sought = Sought(Occasion.REGISTER, register_number(what))
    place = recording.moment.cycle
    if (hit := recording.previous_hit([sought], progress)) is None:
        recording.seek(place, progress)
    return hit


def register_number(name: str) -> int:
    numbers = {f"x{number}": number for number in range(len(REGISTERS))} | {"fp": 8}
    numbers |= {register: number for number, register in enumerate(REGISTERS)}
    if (number := numbers.get(name.lower().removeprefix("$"))) is None:
        raise InputError(f"There is no register called {name!r}.", "Name one such as a0 or x10.")
    return number
