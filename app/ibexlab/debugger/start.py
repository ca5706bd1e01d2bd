"""Which run to debug and where in it to begin: as options, and as a command."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any

from ibexlab.base import limits
from ibexlab.base.arguments import suggest
from ibexlab.base.errors import InputError
from ibexlab.base.options import IntegerOption, Option, check_fields, words_for
from ibexlab.base.progress import Progress
from ibexlab.base.run_point import RunPoint
from ibexlab.experiment.interface import Inputs, Interface
from ibexlab.measure.options import Fields, Input, RunSeed
from ibexlab.measure.replay import Replayer, cycle_in_window
from ibexlab.measure.session import Session
from ibexlab.targets.replay import Occasion, Recording, Sought

_CYCLE = replace(limits.CYCLE_LIMIT, what="The cycle", least=0)
_NOT_FOR_A_REPLAY = "target", "secure_send", "waves"


@dataclass(frozen=True)
class DebugStart:
    """Which of a session's runs to debug, and where in it to begin.

    Args:
        input: The value of the primary field: bytes, hex text or a Path.
        fields: The values of other fields, by name. A field without one takes its example.
        run_seed: That of the run to repeat, in hex. By default that of a first run.
        cycle: Begin at the instruction that is under way in this cycle of the run.
        window: Count `cycle` from the opening of this window, by name or by number from 1.
        address: Go on from there to the next execution of the instruction here, in hex.
    """

    input: Input = None
    fields: Fields = None
    run_seed: RunSeed = None
    cycle: Annotated[int, IntegerOption("Begin in this cycle of the run.", limit=_CYCLE)] = 0
    window: Annotated[
        str | int | None, Option("Count --cycle from the opening of this window.")
    ] = None
    address: Annotated[
        str | None, Option("Go on to the next execution of the instruction here.", metavar="HEX")
    ] = None

    def __post_init__(self) -> None:
        check_fields(self)
        if self.address is not None and not re.fullmatch("(0x)?[0-9a-fA-F]{1,8}", self.address):
            raise InputError(f"{self.address!r} is not an address.", "Write it as in 0x1000a4.")

    @classmethod
    def at(cls, point: RunPoint) -> DebugStart:
        """Where a finding leads: `point` is that of a verdict, or of a table's row."""
        return cls(
            fields={name: value.hex() for name, value in point.inputs.items()},
            run_seed=f"{point.run_seed:016x}",
            cycle=point.cycle,
            window=point.window + 1 if isinstance(point.window, int) else point.window,
            address=None if point.address is None else f"{point.address:#x}",
        )

    @property
    def at_entry(self) -> bool:
        return not (self.cycle or self.window or self.address)

    def run_in(self, session: Session) -> tuple[Inputs, int]:
        """The inputs and the seed of the run, in `session`."""
        return session.inputs(self.input, self.fields), session.options.seed_of(self.run_seed)

    def record(self, session: Session, replayer: Replayer) -> Recording:
        """The run of `session` on its `replayer`, stopped where it is to begin."""
        recording = replayer.record(*self.run_in(session))
        self._seek(recording, session.program.interface, session.progress)
        return recording

    def _seek(self, recording: Recording, interface: Interface, progress: Progress) -> None:
        cycle = self.cycle
        if self.window:
            window = _window_index(str(self.window), interface)
            cycle = cycle_in_window(recording, window, cycle, progress)
        recording.seek(cycle, progress)
        if self.address and (address := int(self.address, 16)) != recording.moment.pc:
            recording.next_hit([Sought(Occasion.EXECUTION, address)], progress)
            if recording.moment.pc != address:
                cause = f"The run executes no instruction at {address:#x} from cycle {cycle:,} on."
                raise InputError(cause, "Check that the program and its input are the same.")


def _window_index(wanted: str, interface: Interface) -> int:
    if wanted in interface.windows:
        return interface.windows.index(wanted)
    if number := re.fullmatch(r"(?:window )?([1-9][0-9]{0,8})", wanted):
        return int(number[1]) - 1
    raise InputError(f"There is no window called {wanted!r}.", suggest(wanted, interface.windows))


def debug_words(point: RunPoint, experiment: str, setup: Mapping[str, Any]) -> list[str]:
    """What follows `debug`, for a point that was found with a Session's options `setup`."""
    if point.experiment:
        experiment, setup = str(point.experiment), point.options
    kept = {name: value for name, value in setup.items() if name not in _NOT_FOR_A_REPLAY}
    start = words_for(vars(DebugStart.at(point)), DebugStart)
    return [experiment, *words_for(kept, Session), *start]
