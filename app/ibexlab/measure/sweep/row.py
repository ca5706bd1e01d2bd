"""The cells of a sweep that are done, each with its measurement."""

from __future__ import annotations

from dataclasses import asdict, dataclass, replace
from typing import Any

from ibexlab.base.run_point import RunPoint
from ibexlab.measure.sweep.measurement import Measurement
from ibexlab.measure.sweep.plan import Cell, Matrix


@dataclass(frozen=True)
class Row:
    cell: Cell
    measurement: Measurement
    change_percent: float | None = None
    """Of `measured_cycles`, against the baseline."""

    @property
    def core_used(self) -> str | None:
        """An experiment gets the extensions that it needs, and the reader must see that it did."""
        origin = self.measurement.provenance
        return str(origin["core"]) if origin else None

    @property
    def on_another_core(self) -> bool:
        return self.core_used not in (None, self.cell.core)

    def ran_on(self, matrix: Matrix) -> str:
        """The core that ran, if the cell's label names another one."""
        return (self.core_used or "") if self.on_another_core and "core" in matrix.axes else ""

    def to_json(self) -> dict[str, Any]:
        return (
            asdict(self.cell) | asdict(self.measurement) | {"change_percent": self.change_percent}
        )

    def point(self, first_run: RunPoint) -> RunPoint:
        """The run that failed, or else the timed one. `first_run` has what all cells share."""
        cell, found = self.cell, self.measurement
        run = found.failed_run or {"inputs": found.inputs}
        build = {"parameters": cell.parameters, "core": cell.core, "compiler": cell.compiler}
        return replace(
            first_run,
            inputs={name: bytes.fromhex(text) for name, text in run["inputs"].items()},
            run_seed=int(run["run_seed"], 16) if "run_seed" in run else first_run.run_seed,
            expected=None if run.get("expected") is None else bytes.fromhex(run["expected"]),
            image_hash=found.provenance["image_hash"] if found.provenance else None,
            options={**first_run.options, **build, "flags": (cell.flags,) if cell.flags else ()},
        )


@dataclass(frozen=True)
class Rows:
    """As much of a SweepResult as its tables and charts are made from."""

    matrix: Matrix
    rows: tuple[Row, ...]
    """In the order of the cells; fewer if the sweep was stopped."""
    warnings: tuple[str, ...]

    @property
    def complete(self) -> bool:
        return len(self.rows) == len(self.matrix.cells)

    @property
    def ok(self) -> bool:
        return self.complete and all(row.measurement.status == "ok" for row in self.rows)

    def label(self, row: Row) -> str:
        """Names a `row` in a bar or a remark, which have no column for the core that it ran on."""
        core = row.ran_on(self.matrix)
        return self.matrix.label(row.cell) + f" (ran on {core})" * bool(core)

    @property
    def origins(self) -> list[dict[str, Any]]:
        """The provenance of each cell that ran."""
        return [row.measurement.provenance for row in self.rows if row.measurement.provenance]
