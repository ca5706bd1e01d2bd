"""What a campaign captures, and the input of each of its rows."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from numbers import Integral
from pathlib import Path
from random import Random
from typing import Annotated, Any, NamedTuple

from ibexlab.base import limits
from ibexlab.base.arguments import replace_fields, several, suggest
from ibexlab.base.errors import InputError
from ibexlab.base.options import (
    ChoiceOption,
    FileOption,
    IntegerOption,
    MappingOption,
    NumberOption,
    Option,
    RangeOption,
    check_fields,
)
from ibexlab.experiment.generate import InputMaker
from ibexlab.experiment.hexdata import Data
from ibexlab.experiment.input_files import read_inputs
from ibexlab.experiment.interface import Inputs
from ibexlab.experiment.ranges import ByteRange, check_ranges, parse_ranges
from ibexlab.measure.options import FIELDS, Input, InputsFile, Vary
from ibexlab.measure.session import Session

PROBE = "sim"
"""The name of the simulated probe among the scopes."""
SIGNALS = ("registers", "operands", "result", "load", "store", "instruction")
DEFAULT_NOISE = 4.0
DEFAULT_TRACES = 1000
NO_END = 1 << 62
"""A cycle that no window reaches."""

RANDOM, FIXED_VS_RANDOM, FIXED_VS_FIXED = KINDS = ("random", "fixed-vs-random", "fixed-vs-fixed")

Rows = Annotated[
    int | None, IntegerOption("How many rows in all.", empty="1,000", limit=limits.TRACES)
]
Folder = Annotated[
    Path | None, FileOption("A new folder for the campaign.", label="Folder", metavar="DIR")
]


@dataclass(frozen=True)
class CapturePlan:
    """Everything that decides what is in a row. With the seed, it is stored in the campaign.

    Args:
        kind: "random", "fixed-vs-random" or "fixed-vs-fixed". A t-test needs one of the last two.
        vary: The fields or ranges that are random. By default what the generator makes, or else
            the primary field.
        input: The fixed value of the primary field, in place of its example.
        fields: The fixed values of other fields, by name.
        inputs_file: Inputs to take in turn, instead of random ones.
        window: By name or number. By default the manifest's main_window, or else the first.
        first_cycle: The first cycle of the window to capture.
        end_cycle: The first that is not captured any more. By default the window's end.
        decimate: Each sample that is kept is the mean of this many.
        scope: "sim" for the simulated probe, or a driver's NAME or NAME:ADDRESS.
        scope_options: The driver's settings, by name.
        noise: The simulated probe's standard deviation, in bit flips.
        weights: Of the simulated probe's signals, by name; 1 for those not given.
    """

    kind: Annotated[
        str,
        ChoiceOption(
            "Random is for SNR and CPA, and the others for the t-test.",
            flag="--plan",
            choices=KINDS,
        ),
    ] = RANDOM
    vary: Vary = ()
    input: Input = None
    fields: Annotated[Mapping[str, Data], FIELDS] = field(default_factory=dict)
    inputs_file: InputsFile = None
    window: Annotated[
        str | None, Option("The window to capture, by name or number.", empty="the main one")
    ] = None
    first_cycle: int = 0
    end_cycle: int | None = None
    decimate: Annotated[
        int, IntegerOption("Keep the mean of every N samples.", limit=limits.DECIMATION)
    ] = 1
    scope: Annotated[str, Option("sim is the simulated probe.", metavar="NAME[:ADDRESS]")] = PROBE
    scope_options: Annotated[
        Mapping[str, str],
        MappingOption("A driver's setting.", flag="--scope-option", label="Scope's options"),
    ] = field(default_factory=dict)
    noise: Annotated[
        float,
        NumberOption("The probe's noise, in bit flips.", metavar="SIGMA", limit=limits.PROBE_SCALE),
    ] = DEFAULT_NOISE
    weights: Annotated[
        Mapping[str, float],
        MappingOption(
            f"The weight of one of the probe's signals: {', '.join(SIGNALS)}.",
            label="Weights",
            empty="1 each",
            flag="--weight",
            metavar="SIGNAL=W",
            values=NumberOption(
                "", limit=replace(limits.PROBE_SCALE, least=-limits.PROBE_SCALE.most)
            ),
        ),
    ] = field(default_factory=dict)

    def __post_init__(self) -> None:
        check_fields(self)
        replace_fields(self, scope_options={n: str(v) for n, v in self.scope_options.items()})
        several("The range of cycles", (self.first_cycle, self.stop_cycle), Integral)
        if not 0 <= self.first_cycle < self.stop_cycle <= NO_END:
            raise InputError("The range of cycles is empty.", "Write it as in 100:600.")
        for name in self.weights.keys() - set(SIGNALS):
            raise InputError(f"There is no signal called {name!r}.", suggest(name, SIGNALS))
        if self.scope != PROBE and (self.weights or self.noise != DEFAULT_NOISE):
            raise InputError("Noise and weights belong to the simulated probe.", "Leave them out.")
        if self.scope == PROBE and self.scope_options:
            raise InputError("The simulated probe has no scope options.", "Set noise and weights.")
        if self.inputs_file and self.vary:
            raise InputError("A file of inputs leaves nothing to vary.", "Choose one or the other.")
        if self.kind == FIXED_VS_FIXED and (self.inputs_file or self.vary):
            raise InputError(f"The plan {self.kind} varies nothing.", f"Use {FIXED_VS_RANDOM}.")

    @property
    def stop_cycle(self) -> int:
        return NO_END if self.end_cycle is None else self.end_cycle


def plan_with(
    cycles: Annotated[
        tuple[int, int | None], RangeOption("Only these of the window's cycles.", empty="all")
    ] = (0, None),
    **others: Any,
) -> CapturePlan:
    """A plan from options as they are typed, where one range stands for two of its fields."""
    return CapturePlan(first_cycle=cycles[0], end_cycle=cycles[1], **others)


class Job(NamedTuple):
    row: int
    inputs: Inputs
    fixed: bool
    """Whether the row belongs to the fixed class of a t-test."""


def is_fixed_row(kind: str, seed: int, row: int) -> bool:
    return kind != RANDOM and _toss(kind, seed, row)[0]


def _toss(kind: str, seed: int, row: int) -> tuple[bool, Random]:
    """Whether a row is of the fixed class, and the source of its random bytes."""
    rng = Random(f"{seed}/row/{row}")
    # By a coin, not in turn: then neither drift nor anything periodic can pose as a leak.
    return kind != RANDOM and bool(rng.getrandbits(1)), rng


class Schedule:
    """A row's input depends on nothing but the seed and its number, so any row can be redone."""

    def __init__(self, session: Session, plan: CapturePlan) -> None:
        interface = session.program.interface
        self._kind = plan.kind
        self._seed = session.options.seed
        self._maker = InputMaker(session.configuration, interface, self._seed)
        given = interface.checked(plan.fields, plan.input)
        self.fixed = self._maker.nonempty(given)
        # A primary input that is given is the fixed class's; any other field is every row's.
        self._pinned = {name: value for name, value in given.items() if name != interface.primary}
        self._ranges = parse_ranges(plan.vary, interface)
        self._listed = plan.inputs_file and read_inputs(
            plan.inputs_file, interface, given, session.progress
        )
        self._generates = bool(session.configuration.settings.generator) and not plan.vary
        if not (self._ranges or self._listed or self._generates or plan.kind == FIXED_VS_FIXED):
            self._ranges = [ByteRange(interface.primary)]
        check_ranges(self._ranges, self.fixed)
        if plan.kind == FIXED_VS_RANDOM:
            self._require_two_classes()

    @property
    def natural_count(self) -> int:
        return len(self._listed) if self._listed and self._kind == RANDOM else DEFAULT_TRACES

    def job(self, row: int) -> Job:
        fixed, rng = _toss(self._kind, self._seed, row)
        if fixed or self._kind == FIXED_VS_FIXED:
            return Job(row, self.fixed, fixed)
        return Job(row, self._varied(row, rng), fixed)

    def _varied(self, row: int, rng: Random) -> Inputs:
        if self._listed:
            return self._listed[row % len(self._listed)]
        if self._generates:
            return self.fixed | self._maker.generated(row) | self._pinned
        inputs = self.fixed
        for part in self._ranges:
            inputs = part.written(inputs, rng.randbytes(len(part.read(inputs))))
        return inputs

    def _require_two_classes(self) -> None:
        """Or any program would pass the t-test."""
        rows = range(len(self._listed) if self._listed else 100)
        if all(self._varied(row, Random(row)) == self.fixed for row in rows):
            cause = "The random inputs are all equal to the fixed one."
            raise InputError(cause, "Name a field to vary.")
