"""From the axes of a sweep to its cells."""

from __future__ import annotations

import csv
import fnmatch
import functools
import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Integral

from ibexlab import limits
from ibexlab.arguments import by_name, settle, several
from ibexlab.errors import InputError
from ibexlab.experiment.experiment import Experiment
from ibexlab.experiment.manifest import SWEEP_AXES, Sweep, suggest
from ibexlab.experiment.parameters import (
    Choices,
    ForbiddenError,
    Parameters,
    applicable,
    describe,
    spell,
)


@dataclass(frozen=True)
class Plan:
    """Every combination of the axes is a cell. An empty axis stays at its default."""

    parameters: Mapping[str, Sequence[str | int]] = field(default_factory=dict)
    cells: Sequence[Choices] = ()
    """One more axis, whose values each set several parameters."""
    flags: Sequence[str] = ()
    lengths: Sequence[int] = ()
    """Of the primary input."""
    cores: Sequence[str] = ()
    window: str | None = None
    """What counts per block, per byte and against the baseline; else the manifest's main_window."""
    baseline: Choices = field(default_factory=dict)
    """Each cell is compared with the one that has these values and is otherwise the same."""
    name: str = ""
    description: str = ""
    area: bool = False
    """Whether to synthesize each cell's core, for its gate equivalents."""

    def __post_init__(self) -> None:
        axes = by_name("parameters", self.parameters).items()
        settle(
            self,
            parameters={name: several(name, values, str, Integral) for name, values in axes},
            cells=several("cells", self.cells, Mapping),
            flags=several("flags", self.flags, str),
            lengths=several("lengths", self.lengths, Integral),
            cores=several("cores", self.cores, str),
            baseline=by_name("baseline", self.baseline),
            window=None if self.window is None else str(self.window),
        )


@dataclass(frozen=True)
class Cell:
    parameters: Parameters
    flags: str = ""
    length: int | None = None
    core: str = "ibex"

    @property
    def coordinates(self) -> dict[str, str]:
        """Its value on every axis."""
        length = "" if self.length is None else str(self.length)
        return self.parameters | {"flags": self.flags, "length": length, "core": self.core}

    @property
    def key(self) -> tuple[str, ...]:
        return (*self.parameters.values(), self.flags, str(self.length), self.core)


@dataclass(frozen=True)
class Matrix:
    plan: Plan
    cells: tuple[Cell, ...]
    axes: tuple[str, ...]
    """The coordinates that the plan sets."""
    skipped: tuple[str, ...]
    """Combinations that cannot exist, each with the reason."""
    baseline: dict[str, str]
    warnings: tuple[str, ...]

    def label(self, cell: Cell) -> str:
        """The coordinates in which cells differ."""
        return describe({axis: cell.coordinates[axis] for axis in self._varying}) or "default"

    @functools.cached_property
    def _varying(self) -> Sequence[str]:
        varying = [a for a in self.axes if len({c.coordinates[a] for c in self.cells}) > 1]
        return varying or self.axes


def named_plans(experiment: Experiment, pattern: str = "*") -> list[Plan]:
    """The sweeps of the manifest whose names match a wildcard pattern."""
    sweeps = experiment.manifest.sweeps
    names = [pattern] if pattern in sweeps else fnmatch.filter(sweeps, pattern)
    if not names and (pattern != "*" or sweeps):
        raise InputError(f"There is no sweep called {pattern!r}.", suggest(pattern, sweeps))
    return [_plan_of(name, sweeps[name]) for name in names]


def _plan_of(name: str, sweep: Sweep) -> Plan:
    return Plan(
        parameters=sweep.set,
        cells=sweep.cells,
        flags=sweep.flags,
        lengths=sweep.lengths,
        cores=sweep.cores,
        window=sweep.window,
        baseline=sweep.baseline,
        name=name,
        description=sweep.description,
        area=sweep.area,
    )


def split_values(experiment: Experiment, name: str, text: str) -> list[str]:
    """The values that `a,b` or `*` stands for. One with a comma is in double quotes."""
    known = {key.lower(): value for key, value in experiment.manifest.parameters.items()}
    if text.strip() == "*" and name.lower() in known:
        return known[name.lower()].values
    values = next(csv.reader([text.replace("\n", " ").replace("\r", " ")], skipinitialspace=True))
    return [value.strip() for value in values] or [""]


def join_values(values: Sequence[str]) -> str:
    """What `split_values` takes apart again."""
    return ",".join(
        '"' + value.replace('"', '""') + '"' if set(value) & set(',"*') else value
        for value in values
    )


def parse_lengths(text: str) -> list[int]:
    words = text.replace(",", " ").split()
    if wrong := [word for word in words if not word.isdecimal() or len(word) > 18]:
        raise InputError(f"{wrong[0][:20]!r} is not a length.", "Write bytes, as in 16,64,1024.")
    return [int(word) for word in words]


def expand(experiment: Experiment, plan: Plan) -> Matrix:
    """The plan's cells. Builds nothing, and runs none of the experiment's code."""
    manifest = experiment.manifest
    cells: dict[tuple[str, ...], Cell] = {}
    skipped: list[str] = []
    asked: dict[str, set[str]] = {}
    for wanted, flags, length, core in _combinations(experiment, plan):
        for name, value in wanted.items():
            asked.setdefault(name, set()).add(value)
        # A parameter that has no effect in a cell does not multiply it.
        cell = Cell(applicable(manifest, wanted), flags, length, experiment.core(core).name)
        if reason := _why_impossible(experiment, cell):
            skipped.append(reason)
        else:
            cells.setdefault(cell.key, cell)
    if not cells:
        raise InputError(f"The sweep has no valid cell. {skipped[0]}", "Choose other values.")

    warnings = [
        f"{name}={value} is in no cell: it applies only with "
        f"{describe(manifest.parameters[name].only_when)}."
        for name, values in asked.items()
        for value in sorted(values - {cell.parameters[name] for cell in cells.values()})
        if manifest.parameters[name].only_when
    ]
    fixed = {"flags": plan.flags, "length": plan.lengths, "core": plan.cores}
    axes = tuple(dict.fromkeys([*asked, *(name for name, values in fixed.items() if values)]))
    found = tuple(cells.values())
    baseline = _baseline(experiment, plan, found)
    return Matrix(plan, found, axes, tuple(dict.fromkeys(skipped)), baseline, tuple(warnings))


def _combinations(
    experiment: Experiment, plan: Plan
) -> Iterator[tuple[Parameters, str, int | None, str]]:
    manifest = experiment.manifest
    axes: list[Sequence[Choices]] = [
        [{name: value} for value in values] for name, values in plan.parameters.items()
    ]
    for name in plan.parameters:
        if plan.cells and all(name.lower() in map(str.lower, cell) for cell in plan.cells):
            cause = f"Each cell of the sweep sets {name} itself."
            raise InputError(cause, "Leave it out, or sweep it without the named sweep.")
    axes.append(plan.cells or [{}])
    lengths: Sequence[int | None] = plan.lengths or [None]
    flags, cores = plan.flags or [""], plan.cores or ["ibex"]
    count = math.prod(map(len, [*axes, flags, lengths, cores]))
    if not count:
        raise InputError("The sweep would have 0 cells.", "Give each axis a value.")
    limits.SWEEP_CELLS.check(count)
    for parts in itertools.product(*axes):
        wanted = dict(
            spell(manifest, name, value) for part in parts for name, value in part.items()
        )
        yield from itertools.product([wanted], flags, lengths, cores)


def _why_impossible(experiment: Experiment, cell: Cell) -> str | None:
    try:
        interface = experiment.configure(cell.parameters, cell.flags, cell.core).interface
    except ForbiddenError as error:
        return f"{error.cause} {error.remedy}"
    except InputError:
        return None  # a mistake and no rule: the cell is kept, so that it fails for all to see
    primary = interface.input(interface.primary)
    if cell.length is None or experiment.prebuilt or primary.accepts(cell.length):
        return None
    return (
        f"A length of {cell.length} does not suit cells where {primary.name} takes {primary.sizes}."
    )


def _baseline(experiment: Experiment, plan: Plan, cells: Sequence[Cell]) -> dict[str, str]:
    baseline = dict(
        (name, str(value)) if name in SWEEP_AXES else spell(experiment.manifest, name, value)
        for name, value in plan.baseline.items()
    )
    if not any(baseline.items() <= cell.coordinates.items() for cell in cells):
        cause = f"The baseline {describe(baseline)} is not a cell of the sweep."
        raise InputError(cause, "Choose values that the sweep ranges over.")
    return baseline
