"""Which sweep the user has asked for, as it was typed."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from ibexlab.base.errors import InputError
from ibexlab.base.options import options_of
from ibexlab.experiment.experiment import Experiment
from ibexlab.gui.model.choices import parse_lengths
from ibexlab.gui.model.command_line import Option
from ibexlab.measure.sweep.plan import Plan, named_plans


@dataclass(frozen=True)
class NamedSweeps:
    pattern: str

    def plans(self, experiment: Experiment) -> list[Plan]:
        return named_plans(experiment, self.pattern)

    def options(self) -> Iterator[Option]:
        yield "name", self.pattern


@dataclass(frozen=True)
class CustomSweep:
    parameters: Mapping[str, list[str]] = field(default_factory=dict)
    flags: tuple[str, ...] = ()
    lengths: str = ""
    cores: tuple[str, ...] = ()
    window: str | None = None
    baseline: Mapping[str, str] = field(default_factory=dict)
    area: bool = False

    @property
    def axes(self) -> dict[str, Sequence[str]]:
        """The values on each axis, as a baseline names them."""
        try:
            lengths = [str(length) for length in parse_lengths(self.lengths)]
        except InputError:  # `plans` says what is wrong
            lengths = []
        return {"flags": self.flags, "length": lengths, "core": self.cores, **self.parameters}

    def plans(self, experiment: Experiment) -> list[Plan]:
        plan = Plan(
            self.parameters,
            flags=self.flags,
            lengths=parse_lengths(self.lengths),
            cores=self.cores,
            window=self.window,
            baseline=self.baseline,
            area=self.area,
        )
        return [plan]

    def options(self) -> Iterator[Option]:
        yield from (("set", word) for word in options_of(Plan)["parameters"].spell(self.parameters))
        yield from (("flags", flags) for flags in self.flags)
        yield "length", ",".join(map(str, parse_lengths(self.lengths))) or None
        yield "core", ",".join(self.cores) or None
        yield "area", self.area or None
        yield "window", self.window
        yield from (("baseline", f"{name}={value}") for name, value in self.baseline.items())


SweepChoice = NamedSweeps | CustomSweep
