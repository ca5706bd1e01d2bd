"""The results of a sweep, and what follows from comparing them."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from typing import Any

from ibexlab.measure.sweep.measurement import Measurement
from ibexlab.measure.sweep.plan import Cell, Matrix


@dataclass(frozen=True)
class Row:
    cell: Cell
    measurement: Measurement
    change_percent: float | None = None
    """Of `measured_cycles`, against the baseline."""

    def to_json(self) -> dict[str, Any]:
        return (
            asdict(self.cell) | asdict(self.measurement) | {"change_percent": self.change_percent}
        )


@dataclass(frozen=True)
class Rows:
    """The cells of one plan, with their counts."""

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

    @property
    def origins(self) -> list[dict[str, Any]]:
        """The provenance of each cell that ran."""
        return [row.measurement.provenance for row in self.rows if row.measurement.provenance]
