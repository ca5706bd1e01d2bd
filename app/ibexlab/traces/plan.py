"""What a campaign captures, and the input of each of its rows."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Integral, Real
from pathlib import Path
from random import Random
from typing import NamedTuple

from ibexlab import limits
from ibexlab.arguments import by_name, file_or_none, settle, several
from ibexlab.errors import InputError
from ibexlab.experiment.generate import InputMaker
from ibexlab.experiment.hexdata import Data
from ibexlab.experiment.input_files import read_inputs
from ibexlab.experiment.interface import Inputs
from ibexlab.experiment.manifest import suggest
from ibexlab.experiment.ranges import ByteRange, check_ranges, parse_ranges
from ibexlab.measure.session import Session

PROBE = "sim"
"""The name of the simulated probe among the scopes."""
SIGNALS = ("registers", "operands", "result", "load", "store", "instruction")
DEFAULT_NOISE = 4.0
DEFAULT_TRACES = 1000
NO_END = 1 << 62
"""A cycle that no window reaches."""

RANDOM, FIXED_VS_RANDOM, FIXED_VS_FIXED = KINDS = ("random", "fixed-vs-random", "fixed-vs-fixed")


@dataclass(frozen=True)
class CapturePlan:
    """Everything that decides what is in a row. With the seed, it is stored in the campaign."""

    kind: str = RANDOM
    vary: Sequence[str] = ()
    """What is random. By default what the generator makes, or else the primary field."""
    input: Data | None = None
    fields: Mapping[str, Data] = field(default_factory=dict)
    """The fixed values; the example for those not given."""
    inputs_file: Path | None = None
    """Inputs to take in turn, instead of random ones."""
    window: str | None = None
    """By name or number. By default the manifest's main_window, or else the first."""
    first_cycle: int = 0
    end_cycle: int | None = None
    decimate: int = 1
    """Each sample that is kept is the mean of this many."""
    scope: str = PROBE
    scope_options: Mapping[str, str] = field(default_factory=dict)
    noise: float = DEFAULT_NOISE
    """The simulated probe's standard deviation, in bit flips."""
    weights: Mapping[str, float] = field(default_factory=dict)
    """Of the simulated probe's SIGNALS; 1 for those not given."""

    def __post_init__(self) -> None:
        options = by_name("scope_options", self.scope_options)
        settle(
            self,
            vary=several("vary", self.vary, str),
            fields=by_name("fields", self.fields),
            inputs_file=file_or_none("inputs_file", self.inputs_file),
            window=None if self.window is None else str(self.window),
            scope_options={name: str(value) for name, value in options.items()},
            weights=by_name("weights", self.weights),
        )
        if self.kind not in KINDS:
            raise InputError(f"There is no plan called {self.kind!r}.", suggest(self.kind, KINDS))
        limits.DECIMATION.check(self.decimate)
        several("The range of cycles", (self.first_cycle, self.stop_cycle), Integral)
        several("The noise or a weight", (self.noise, *self.weights.values()), Real)
        if not 0 <= self.first_cycle < self.stop_cycle <= NO_END:
            raise InputError("The range of cycles is empty.", "Write it as in 100:600.")
        if not 0 <= self.noise <= limits.PROBE_SCALE.most:  # nan fails too
            raise InputError(
                f"The noise cannot be {self.noise}.", f"Give 0 to {limits.PROBE_SCALE}."
            )
        for name, weight in self.weights.items():
            if name not in SIGNALS:
                raise InputError(f"There is no signal called {name!r}.", suggest(name, SIGNALS))
            if not abs(weight) <= limits.PROBE_SCALE.most:
                remedy = f"Give a number within ±{limits.PROBE_SCALE}."
                raise InputError(f"The weight of {name} cannot be {weight}.", remedy)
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


def parse_span(text: str, what: str) -> tuple[int, int | None]:
    """START:END, of which either may be left out."""
    found = re.fullmatch(r"\s*(\d{0,18})\s*:\s*(\d{0,18})\s*", text, re.ASCII)
    if not found:
        raise InputError(f"{text!r} is not a range of {what}.", "Write START:END, as in 100:600.")
    return int(found[1] or 0), int(found[2]) if found[2] else None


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
