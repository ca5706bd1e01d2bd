"""What a campaign captures."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from numbers import Integral
from pathlib import Path
from typing import Annotated, Any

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
from ibexlab.experiment.hexdata import Data
from ibexlab.measure.options import FIELDS, Input, InputsFile, Vary

PROBE = "sim"
"""The name of the simulated probe among the scopes."""
DEMO = "demo"
"""The rehearsal scope, which the probe feeds."""
CORE_SIGNALS = ("registers", "operands", "result", "load", "store", "instruction")
SIGNALS = (*CORE_SIGNALS, "coprocessor")
DEFAULT_NOISE = 4.0
DEFAULT_TRACES = 1000
DEFAULT_MAX_FAULTS = 10
NO_END = 1 << 62
"""A cycle that no window reaches."""
_CALLS = replace(limits.CYCLE_LIMIT, what="The number of the call")

RANDOM, FIXED_VS_RANDOM, FIXED_VS_FIXED = KINDS = ("random", "fixed-vs-random", "fixed-vs-fixed")

Rows = Annotated[
    int | None, IntegerOption("How many rows in all.", empty="1,000", limit=limits.TRACES)
]
Scheduler = Annotated[
    str | None,
    Option(
        "Simulate on this Dask cluster.", metavar="ADDRESS", label="Cluster", empty="this computer"
    ),
]
MaxFaults = Annotated[
    int, IntegerOption("Stop after this many wrong runs in a row.", limit=limits.FAULTS)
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
        scope: "sim" for the simulated probe, "demo" for the rehearsal scope, or a driver's NAME
            or NAME:ADDRESS.
        scope_options: The driver's settings, by name.
        noise: The simulated probe's standard deviation, in bit flips.
        weights: Of the simulated probe's signals, by name; 1 for those not given.
        function: Capture a call of this function, with all that it calls, in place of a range of
            cycles. The range is that of the fixed input.
        call: Which of its calls in the window, counted from 1.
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
    scope: Annotated[
        str,
        Option("sim is the simulated probe, and demo a simulated scope.", metavar="NAME[:ADDRESS]"),
    ] = PROBE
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
    function: Annotated[
        str | None,
        Option(
            "Only a call of this function, with all that it calls.", metavar="NAME", empty="all"
        ),
    ] = None
    call: Annotated[
        int, IntegerOption("Which of the function's calls in the window.", limit=_CALLS)
    ] = 1

    def __post_init__(self) -> None:
        check_fields(self)
        replace_fields(self, scope_options={n: str(v) for n, v in self.scope_options.items()})
        several("The range of cycles", (self.first_cycle, self.stop_cycle), Integral)
        if not 0 <= self.first_cycle < self.stop_cycle <= NO_END:
            raise InputError("The range of cycles is empty.", "Write it as in 100:600.")
        if self.function and (self.first_cycle or self.end_cycle is not None):
            raise InputError("A function and cycles both give a range.", "Choose one or the other.")
        if self.call != 1 and not self.function:
            raise InputError(f"Call {self.call:,} of which function?", "Name it with --function.")
        for name in self.weights.keys() - set(SIGNALS):
            raise InputError(f"There is no signal called {name!r}.", suggest(name, SIGNALS))
        if self.scope != PROBE and (self.weights or self.noise != DEFAULT_NOISE):
            hint = " The rehearsal scope has an option noise." if self.scope == DEMO else ""
            remedy = f"Leave them out.{hint}"
            raise InputError("Noise and weights belong to the simulated probe.", remedy)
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
