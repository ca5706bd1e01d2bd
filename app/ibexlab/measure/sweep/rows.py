"""The results of a sweep, and what follows from comparing them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import Any

from ibexlab.experiment.manifest import Manifest
from ibexlab.experiment.parameters import Parameters, applicable
from ibexlab.measure.sweep import table
from ibexlab.measure.sweep.plan import Cell, Matrix
from ibexlab.presentation import Block, Presentable, Table, Text, Tone


@dataclass(frozen=True)
class Measurement:
    """What one cell gave. A cell that is not ok has no counts."""

    status: str
    """ok, mismatch, unmeasured, error (as in a build), or the status of a run that went wrong."""
    error: dict[str, Any] | None = None
    verified: bool = False
    """Whether a reference has checked it. An ok cell is unverified if there is none."""
    cycles: int | None = None
    windows: list[dict[str, Any]] = field(default_factory=list)
    window: str | None = None
    """The window that the next three count; None for the sum of all."""
    measured_cycles: int | None = None
    cycles_per_block: float | None = None
    cycles_per_byte: float | None = None
    input_bytes: int | None = None
    code_bytes: int | None = None
    data_bytes: int | None = None
    stack_bytes: int | None = None
    gate_equivalents: int | None = None
    warnings: list[str] = field(default_factory=list)
    provenance: dict[str, Any] | None = None
    compared_runs: int = 0
    """How many runs matched the reference."""
    compared_bytes: int = 0
    rejected: int = 0
    """How many of those runs were of inputs that the program rightly rejected."""
    inputs: dict[str, str] = field(default_factory=dict)
    """The timed input, in hex."""
    given: list[str] = field(default_factory=list)
    """The fields of it that the user chose."""
    window_may_repeat: bool = False
    """Whether `window` may be only one of several openings. It then enters no quotient."""

    @property
    def comparable_cycles(self) -> int | None:
        return None if self.window_may_repeat else self.measured_cycles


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
class SweepResult(Presentable):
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

    def present(self) -> Iterator[Block]:
        if title := table.title(self):
            yield Text(title, Tone.STRONG)
        columns = table.columns(self)
        numbers = sum(column.number_format is not None for column in columns)
        cells = ([column.text(row) for column in columns] for row in self.rows)
        yield Table([column.heading for column in columns], cells, numbers)
        yield from (Text(note, Tone.QUIET) for note in table.notes(self))
        labels_by_error: dict[str, list[str]] = {}
        for row in self.rows:
            if error := row.measurement.error:
                labels_by_error.setdefault(error["message"], []).append(self.matrix.label(row.cell))
        for message, labels in labels_by_error.items():
            everywhere = len(labels) == len(self.rows) > 1
            yield Text(f"{'Every cell' if everywhere else '; '.join(labels)}: {message}", Tone.BAD)
        yield from (Text(f"skipped: {reason}", Tone.QUIET) for reason in self.matrix.skipped)
        yield from (Text(f"warning: {warning}", Tone.WARNING) for warning in self.warnings)
        yield ""


def summarise(
    manifest: Manifest, matrix: Matrix, measured: dict[tuple[str, ...], Measurement]
) -> SweepResult:
    """The result of the cells that are in `measured`, by their key."""
    done = [(cell, measured[cell.key]) for cell in matrix.cells if cell.key in measured]
    counts = {tuple(cell.coordinates.items()): found.comparable_cycles for cell, found in done}

    def change(cell: Cell, cycles: int | None) -> float | None:
        wanted = cell.coordinates | matrix.baseline
        base = counts.get(tuple((wanted | applicable(manifest, wanted)).items()))
        return (
            100 * (cycles - base) / base
            if matrix.baseline and base and cycles is not None
            else None
        )

    rows = tuple(Row(cell, found, change(cell, found.comparable_cycles)) for cell, found in done)
    warnings = [*matrix.warnings, *_same_images(rows)]
    if any(found.status == "ok" and not found.verified for _, found in done):
        warnings.append("The experiment has no reference, so these outputs are not verified.")
    warnings += (warning for _, found in done for warning in found.warnings)
    return SweepResult(matrix, rows, tuple(dict.fromkeys(warnings)))


def _same_images(rows: tuple[Row, ...]) -> Iterator[str]:
    """A warning for each parameter in which cells differ that run the very same program."""
    groups: dict[tuple[object, ...], list[Parameters]] = {}
    for row in rows:
        if origin := row.measurement.provenance:
            program = (origin["image_hash"], row.cell.flags, row.cell.core)
            length = row.measurement.input_bytes  # a parameter may choose only the example
            groups.setdefault((*program, length), []).append(row.cell.parameters)
    for alike in groups.values():
        for name in alike[0]:
            values = dict.fromkeys(parameters[name] for parameters in alike)
            if len(values) > 1:
                yield (
                    f"{name}={' and '.join(values)} build the same image, so {name} did nothing "
                    "there. Check that the sources test the macro that it defines."
                )
