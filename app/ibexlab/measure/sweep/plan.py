"""From the axes of a sweep to its cells."""

from __future__ import annotations

import csv
import fnmatch
import functools
import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Integral
from pathlib import Path
from typing import Annotated, Any

from ibexlab.base import limits
from ibexlab.base.arguments import replace_fields, several, suggest
from ibexlab.base.errors import InputError
from ibexlab.base.options import (
    CommaListOption,
    FileOption,
    ListOption,
    MappingOption,
    Option,
    SwitchOption,
    check_fields,
)
from ibexlab.experiment.experiment import Experiment, open_experiment
from ibexlab.experiment.named_sweep import COMPILER_AXIS, SWEEP_AXES, Sweep
from ibexlab.experiment.parameters import (
    Choices,
    ForbiddenError,
    Parameters,
    applicable,
    describe,
    spell,
)
from ibexlab.experiment.upstream.manifest import usual_axes
from ibexlab.measure.options import ONE_A_LINE, AnyPath, InputLengths
from ibexlab.measure.sweep.columns import column_names

TRIED_FLAGS = (
    "",
    "-fno-schedule-insns",
    "-O2",
    "-O2 -fno-schedule-insns",
    "-Os",
    "-funroll-loops -fno-schedule-insns",
    "-flto",
    "-flto -fno-schedule-insns",
)
"""What `Plan.fastest_flags` tries. Each follows the default flags and the manifest's."""


class _Every(str):
    """A * as it is typed for all of a parameter's values, which may include a "*" of their own."""


@dataclass(frozen=True, kw_only=True)
class _Values(Option):
    """Those of one parameter, as `a,b` or `*`. One that has a comma stands in double quotes."""

    def check(self, value: Any) -> tuple[Any, ...]:
        return several(self.name, value, str, Integral)

    def parse(self, words: Sequence[str]) -> list[str]:
        if words[0] == "*":
            return [_Every("*")]
        line = words[0].replace("\n", " ").replace("\r", " ")
        return [value.strip() for value in next(csv.reader([line], skipinitialspace=True))] or [""]

    def spell(self, value: Any) -> list[str]:
        def quoted(text: str) -> str:
            plain = isinstance(text, _Every) or not set(text) & set(',"*')
            return text if plain else '"' + text.replace('"', '""') + '"'

        return [",".join(quoted(each if isinstance(each, str) else str(each)) for each in value)]


@dataclass(frozen=True)
class Plan:
    """The axes of a sweep. Every combination is a cell, and an empty axis stays at its default.

    Args:
        parameters: The values of each parameter to range over, by name.
        cells: One more axis, whose values are dicts that each set several parameters.
        flags: Sets of compiler flags, each as one text.
        lengths: Of the primary input, in bytes.
        cores: Target cores, such as "ibex+zkn".
        window: The one to count per block, per byte and against the baseline. By default the
            manifest's main_window.
        baseline: Each cell is compared with the one that has these values instead.
        name: For the title.
        description: For the title.
        area: Whether to synthesize each cell's core, for its gate equivalents.
        columns: The numbers that its tables show, such as "cpi", "luts" or the group "energy".
        compilers: Each "gcc", "clang" or a path. By default the manifest's.
        vectors: A file of test vectors, against which each cell is checked too.
        fastest_flags: Whether to try a stated set of flags besides `flags`, and name the fastest.
    """

    parameters: Annotated[
        Mapping[str, Sequence[str | int]],
        MappingOption(
            "Values of a parameter; * for all.",
            flag="--set",
            label="Parameters",
            metavar="NAME=a,b",
            values=_Values(""),
        ),
    ] = field(default_factory=dict)
    cells: Sequence[Choices] = ()
    flags: Annotated[
        Sequence[str],
        ListOption("One set of compiler flags. Repeat it.", metavar="FLAGS", item=ONE_A_LINE),
    ] = ()
    lengths: InputLengths = ()
    cores: Annotated[
        Sequence[str],
        CommaListOption(
            "Target cores, as in ibex,ibex+zkn.", flag="--core", label="Cores", empty="ibex"
        ),
    ] = ()
    window: Annotated[
        str | None, Option("The window to count per block, per byte and against the baseline.")
    ] = None
    baseline: Annotated[
        Choices, MappingOption("Compare each cell with the one that has this value instead.")
    ] = field(default_factory=dict)
    name: str = ""
    description: str = ""
    area: Annotated[bool, SwitchOption("Add the gate equivalents of each cell's core.")] = False
    columns: Annotated[
        Sequence[str],
        CommaListOption("The columns to show, as in usual,counters,energy.", empty="usual"),
    ] = ()
    compilers: Annotated[
        Sequence[str],
        CommaListOption(
            "Compilers, as in gcc,clang.",
            flag="--compiler",
            label="Compilers",
            empty="the manifest's",
        ),
    ] = ()
    vectors: Annotated[
        AnyPath | None, FileOption("Check each cell against this file too.", label="Vector file")
    ] = None
    fastest_flags: Annotated[
        bool, SwitchOption("Try a set of compiler flags, and name the fastest verified one.")
    ] = False

    def __post_init__(self) -> None:
        check_fields(self)
        replace_fields(self, cells=several("cells", self.cells, Mapping))
        column_names(self.columns, self.area)

    @property
    def flag_sets(self) -> Sequence[str]:
        return (*TRIED_FLAGS * self.fastest_flags, *self.flags)

    @property
    def shown(self) -> tuple[str, ...]:
        """The name of each column of numbers."""
        return column_names(self.columns, self.area)


@dataclass(frozen=True)
class Cell:
    parameters: Parameters
    flags: str = ""
    length: int | None = None
    core: str = "ibex"
    compiler: str | None = None
    """None for the manifest's."""

    @property
    def coordinates(self) -> dict[str, str]:
        """Its value on every axis."""
        length = "" if self.length is None else str(self.length)
        fixed = {"flags": self.flags, "length": length, "core": self.core}
        return self.parameters | fixed | ({COMPILER_AXIS: self.compiler} if self.compiler else {})

    @property
    def key(self) -> tuple[str, ...]:
        return (
            *self.parameters.values(),
            self.flags,
            str(self.length),
            self.core,
            self.compiler or "",
        )


@dataclass(frozen=True)
class Matrix:
    """A plan, expanded into its cells."""

    plan: Plan
    cells: tuple[Cell, ...]
    axes: tuple[str, ...]
    """The coordinates that the plan sets."""
    skipped: tuple[str, ...]
    """Combinations that cannot exist, each with the reason."""
    baseline: dict[str, str]
    warnings: tuple[str, ...]
    experiment: str = ""

    def label(self, cell: Cell) -> str:
        """The coordinates in which cells differ."""
        axes = self.varying or self.axes
        return describe({axis: cell.coordinates[axis] for axis in axes}) or "default"

    @functools.cached_property
    def varying(self) -> Sequence[str]:
        return [a for a in self.axes if len({c.coordinates[a] for c in self.cells}) > 1]


def named_plans(experiment: Experiment, pattern: str = "*") -> list[Plan]:
    """The sweeps of the manifest whose names match a wildcard pattern."""
    sweeps = experiment.manifest.sweeps
    names = [pattern] if pattern in sweeps else fnmatch.filter(sweeps, pattern)
    if not names and (pattern != "*" or sweeps):
        raise InputError(f"There is no sweep called {pattern!r}.", suggest(pattern, sweeps))
    return [_plan_of(name, sweeps[name], experiment.path) for name in names]


def chosen_plans(
    experiment: Experiment,
    overlay: Plan,
    names: Annotated[
        Sequence[str], ListOption("A sweep of the manifest; * is a wildcard.", flag="--name")
    ] = (),
    beside: Experiment | None = None,
) -> list[Plan]:
    """The named sweeps, each with the axes that `overlay` sets laid over it; or that plan alone.

    An experiment that is swept `beside` another one needs to have only one of the names.
    """
    if beside not in (None, experiment):
        names = [n for n in names if fnmatch.filter(experiment.manifest.sweeps, n)] or names
    axes: dict[str, Any] = {name: value for name, value in vars(overlay).items() if value}
    plans = [plan for name in names for plan in named_plans(experiment, name)]
    axes.pop("parameters", None)
    if not plans:
        named = {name.lower() for name in overlay.parameters}
        usual = {n: v for n, v in usual_axes(experiment.manifest).items() if n.lower() not in named}
        overlay = replace(overlay, parameters={**usual, **overlay.parameters})
    return [
        replace(plan, **axes, parameters={**plan.parameters, **overlay.parameters})
        for plan in plans or [overlay]
    ]


def other_experiments(
    also: Annotated[
        Sequence[str],
        ListOption(
            "Sweep this experiment too, for one chart of them all. Repeat it.",
            metavar="EXP",
            empty="other experiments",
            item=r"[^,]+",
        ),
    ] = (),
) -> list[Experiment]:
    return [open_experiment(name) for name in also]


def _plan_of(name: str, sweep: Sweep, folder: Path) -> Plan:
    axes = sweep.model_dump(exclude={"set", "vectors"})
    vectors = folder / sweep.vectors if sweep.vectors else None
    return Plan(name=name, parameters=sweep.set, vectors=vectors, **axes)


def expand(experiment: Experiment, plan: Plan) -> Matrix:
    """The plan's cells. Builds nothing, and runs none of the experiment's code."""
    manifest = experiment.manifest
    cells: dict[tuple[str, ...], Cell] = {}
    skipped: list[str] = []
    asked: dict[str, set[str]] = {}
    if plan.compilers and COMPILER_AXIS in manifest.parameters:
        raise InputError("A parameter is called compiler, as the axis is.", "Call it COMPILER.")
    for wanted, flags, length, core, compiler in _combinations(experiment, plan):
        for name, value in wanted.items():
            asked.setdefault(name, set()).add(value)
        # A parameter that has no effect in a cell does not multiply it.
        cell = Cell(
            applicable(manifest, wanted), flags, length, experiment.core(core).name, compiler
        )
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
    fixed = {
        COMPILER_AXIS: plan.compilers,
        "flags": plan.flag_sets,
        "length": plan.lengths,
        "core": plan.cores,
    }
    axes = tuple(dict.fromkeys([*asked, *(name for name, values in fixed.items() if values)]))
    found = tuple(cells.values())
    baseline = _baseline(experiment, plan, found)
    reasons = tuple(dict.fromkeys(skipped))
    return Matrix(plan, found, axes, reasons, baseline, tuple(warnings), experiment.name)


def _combinations(
    experiment: Experiment, plan: Plan
) -> Iterator[tuple[Parameters, str, int | None, str, str | None]]:
    manifest = experiment.manifest
    known = {name.lower(): parameter.values for name, parameter in manifest.parameters.items()}
    axes: list[Sequence[Choices]] = []
    for name, values in plan.parameters.items():
        every = any(isinstance(value, _Every) for value in values)
        axes.append(
            [{name: value} for value in (known.get(name.lower(), values) if every else values)]
        )
        if plan.cells and all(name.lower() in map(str.lower, cell) for cell in plan.cells):
            cause = f"Each cell of the sweep sets {name} itself."
            raise InputError(cause, "Leave it out, or sweep it without the named sweep.")
    axes.append(plan.cells or [{}])
    lengths: Sequence[int | None] = plan.lengths or [None]
    flags, cores = plan.flag_sets or [""], plan.cores or ["ibex"]
    compilers: Sequence[str | None] = plan.compilers or [None]
    count = math.prod(map(len, [*axes, flags, lengths, cores, compilers]))
    if not count:
        raise InputError("The sweep would have 0 cells.", "Give each axis a value.")
    limits.SWEEP_CELLS.check(count)
    for parts in itertools.product(*axes):
        wanted = dict(
            spell(manifest, name, value) for part in parts for name, value in part.items()
        )
        yield from itertools.product([wanted], flags, lengths, cores, compilers)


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
    axes = [*SWEEP_AXES, *[COMPILER_AXIS] * bool(plan.compilers)]
    wanted = plan.baseline or ({"flags": ""} if plan.fastest_flags else {})
    baseline = dict(
        (name, str(value)) if name in axes else spell(experiment.manifest, name, value)
        for name, value in wanted.items()
    )
    if not any(baseline.items() <= cell.coordinates.items() for cell in cells):
        cause = f"The baseline {describe(baseline)} is not a cell of the sweep."
        raise InputError(cause, "Choose values that the sweep ranges over.")
    return baseline
