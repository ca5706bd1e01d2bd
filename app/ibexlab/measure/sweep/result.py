"""The result of a sweep, and what follows from comparing its cells."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ibexlab.base.figure import Axis, Figure, Series
from ibexlab.base.presentation import Block, Message, Place, Result, Table, Text, Tone, count
from ibexlab.base.run_point import RunPoint
from ibexlab.experiment.manifest import Manifest
from ibexlab.experiment.parameters import Parameters, applicable
from ibexlab.measure.sweep import table
from ibexlab.measure.sweep.fastest import Fastest, fastest_flags
from ibexlab.measure.sweep.measurement import Measurement
from ibexlab.measure.sweep.plan import Cell, Matrix
from ibexlab.measure.sweep.row import Row, Rows


@dataclass(frozen=True)
class SweepResult(Rows, Result):
    """The cells of one plan, with their counts."""

    fastest: tuple[Fastest, ...] = ()
    """With `Plan.fastest_flags`, once all cells are done: one for each choice of the other axes."""
    first_run: RunPoint | None = field(default=None, repr=False, compare=False)
    """The experiment, the seed and the other options that all cells share."""

    @property
    def simulated(self) -> bool | None:
        """None until a cell has run."""
        return bool(self.origins[0]["simulated"]) if self.origins else None

    @property
    def engine(self) -> str | None:
        """Of the cells that were timed to the end. Only those are run again on the RTL."""
        timed = (row.measurement.provenance for row in self.rows if row.measurement.status == "ok")
        return "+".join(sorted({(one or {}).get("engine") or "" for one in timed})) or None

    @property
    def verdict(self) -> Message:
        return verdict_on([self])

    def remarks(self) -> Iterator[Message]:
        """One for each cause of failure, since a typing error tends to break every cell alike."""
        causes: dict[tuple[str, str | None, int | None], list[str]] = {}
        first_rows: dict[object, Row] = {}
        for row in self.rows:
            if error := row.measurement.error:
                key = error["message"], error["file"], error["line"]
                first_rows.setdefault(key, row)
                causes.setdefault(key, []).append(self.label(row))
        for (message, file, line), labels in causes.items():
            cells = "; ".join(labels[: table.CELLS_NAMED])
            if len(labels) == len(self.rows) > 1:
                cells = "Every cell"
            elif rest := labels[table.CELLS_NAMED :]:
                cells += f" and {len(rest):,} more"
            places, row = [Place(Path(file), line)] if file else [], first_rows[message, file, line]
            ran = self.first_run if row.measurement.failed_run else None
            yield Message(Tone.BAD, f"{cells}:", message, places, ran and row.point(ran))
        yield from (Message(Tone.WARNING, warning) for warning in self.warnings)
        yield from (each.message for each in self.fastest)

    def tables(self) -> dict[str, Table]:
        columns = table.columns(self)
        rows = [[column.cell(row) for column in columns] for row in self.rows]
        points = [row.point(self.first_run) for row in self.rows] if self.first_run else []
        headings = [each.heading for each in columns]
        return {table.title(self) or "Sweep": Table(headings, rows, points=points)}

    def figures(self) -> dict[str, Figure]:
        """A bar for each cell; and where the cores' areas are known, speed against area."""
        quantity, values = table.bars(self)
        if all(value is None for _, value in values):
            return {}
        kind = "simulated" if self.simulated else "measured"
        speed = Axis(f"{quantity[0].upper()}{quantity[1:]} ({kind})", "", whole=False)
        title, notes = table.title(self), table.footnotes(self)
        name = "-".join([self.origins[0]["experiment"], self.matrix.plan.name or "sweep"])

        cells = Axis("", "", categories=[label for label, _ in values])
        heights = [math.nan if value is None else value for _, value in values]
        texts = [_bar_text(value, row) for (_, value), row in zip(values, self.rows, strict=True)]
        bars = Series(quantity, range(len(values)), heights, "bars", labels=texts)
        figures = {"Cycles": Figure(name, cells, speed, [bars], title=title, notes=notes)}

        areas = (row.measurement.gate_equivalents for row in self.rows)
        pairs = zip(areas, values, strict=True)
        if points := sorted(
            (area, value, label) for area, (label, value) in pairs if area and value
        ):
            x, y, labels = zip(*points, strict=True)
            dots = Series(quantity, x, y, "points", labels=labels)
            area = Axis("Area", "gate equivalents")
            figures["Against area"] = Figure(f"{name}-area", area, speed, [dots], notes=notes)
        return figures

    def settings(self) -> list[tuple[str, str]]:
        return table.settings(self)

    def present(self) -> Iterator[Block]:
        if title := table.title(self):
            yield Text(title, Tone.STRONG)
        yield from self.tables().values()
        yield from (Text(note, Tone.QUIET) for note in table.notes(self))
        yield from (Text(f"skipped: {reason}", Tone.QUIET) for reason in self.matrix.skipped)
        for remark in self.remarks():
            warns = str(remark) in self.warnings
            yield Text(f"warning: {remark}", remark.tone) if warns else remark
        yield from (self.verdict, "")


def verdict_on(results: Sequence[Rows]) -> Message:
    found = [row.measurement for result in results for row in result.rows]
    cells = count(sum(len(result.matrix.cells) for result in results), "cell")
    failed = sum(each.status != "ok" for each in found)
    if not all(result.complete for result in results):
        ending = f", of which {failed:,} failed." if failed else "."
        return Message(Tone.WARNING, f"Stopped after {len(found):,} of {cells}{ending}")
    if failed:
        return Message(Tone.BAD, f"{failed:,} of {cells} failed.")
    if not all(each.verified for each in found):
        return Message(Tone.WARNING, f"{cells} timed, but not verified.")
    if warnings := sum(len(result.warnings) for result in results):
        return Message(
            Tone.WARNING, f"{cells} verified and timed, with {count(warnings, 'warning')}."
        )
    return Message(Tone.GOOD, f"{cells} verified and timed.")


def _bar_text(value: float | None, row: Row) -> str:
    digits = "" if value is None else f"{value:,.2f}".removesuffix(".00")
    return f"{digits} {table.status(row).removeprefix('ok')}".strip()


def summarise(
    manifest: Manifest,
    matrix: Matrix,
    measured: dict[tuple[str, ...], Measurement],
    first_run: RunPoint | None = None,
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
    if any(found.status == "ok" and not (found.verified or found.vectors) for _, found in done):
        warnings.append("The experiment has no reference, so these outputs are not verified.")
    warnings += (warning for _, found in done for warning in found.warnings)
    fastest: tuple[Fastest, ...] = ()
    if matrix.plan.fastest_flags and len(rows) == len(matrix.cells):
        fastest = tuple(fastest_flags(matrix, rows, manifest.flags))
        if not fastest:
            warnings.append(
                "No flags are named the fastest: no cell is verified, and the default has no count."
            )
    return SweepResult(matrix, rows, tuple(dict.fromkeys(warnings)), fastest, first_run)


def _same_images(rows: tuple[Row, ...]) -> Iterator[str]:
    """A warning for each parameter in which cells differ that run the very same program."""
    groups: dict[tuple[object, ...], list[Parameters]] = {}
    for row in rows:
        if origin := row.measurement.provenance:
            program = (origin["image_hash"], row.cell.flags, row.cell.core, row.cell.compiler)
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
