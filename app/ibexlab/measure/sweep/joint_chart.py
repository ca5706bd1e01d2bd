"""The sweeps of several experiments in one chart, of cycles against area."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ibexlab.base.figure import Axis, Figure, Series
from ibexlab.measure.sweep import table
from ibexlab.measure.sweep.row import Row, Rows


def several_experiments(results: Sequence[Rows]) -> bool:
    return len({result.matrix.experiment for result in results}) > 1


def joint_chart(results: Sequence[Rows]) -> Figure | None:
    """Cycles are per byte, since inputs differ. None for one experiment, or without areas."""
    points: dict[str, dict[object, tuple[int, float, str]]] = {}
    for result in results:
        for row in filter(_has_place, result.rows):
            found = row.measurement
            point = found.gate_equivalents or 0, found.cycles_per_byte or 0, _label(result, row)
            # Two sweeps may have a cell in common.
            run = (found.provenance or {}).get("image_hash"), *point[:2]
            points.setdefault(result.matrix.experiment, {})[run] = point
    if not points or not several_experiments(results):
        return None
    series = []
    for name, found_points in points.items():
        x, y, labels = zip(*sorted(found_points.values()), strict=True)
        series.append(Series(name, x, y, "points", labels=labels))
    simulated = all(origin["simulated"] for result in results for origin in result.origins)
    speed = f"Cycles per byte ({'simulated' if simulated else 'measured'})"
    return Figure(
        "-".join([*points, "area"]),
        Axis("Area", "gate equivalents"),
        Axis(speed, "", whole=False, logarithmic=True),
        series,
        notes=[note for result in results for note in _notes(result)],
    )


def _has_place(row: Row) -> bool:
    return bool(row.measurement.gate_equivalents and row.measurement.cycles_per_byte)


def _label(result: Rows, row: Row) -> str:
    """The values that set the cell apart, without their names or the plain core's."""
    own = row.cell.coordinates | {"core": row.core_used or row.cell.core}
    words = (
        own[axis].removeprefix("ibex").lstrip("+") if axis == "core" else own[axis]
        for axis in result.matrix.varying
    )
    return " ".join(filter(None, words)) + " (unverified)" * (not row.measurement.verified)


def _notes(result: Rows) -> Iterator[str]:
    sizes = sorted({row.measurement.input_bytes or 0 for row in result.rows if _has_place(row)})
    parts = [f"{table.title(result) or 'Sweep'}."]
    if sizes:
        parts.append(f"Inputs of {' or '.join(f'{size:,}' for size in sizes)} bytes.")
    if missing := [result.label(row) for row in result.rows if not _has_place(row)]:
        parts.append(f"Left out, for want of an area or a cost per byte: {'; '.join(missing)}.")
    yield " ".join([f"{result.matrix.experiment},", *parts, *table.footnotes(result)])
