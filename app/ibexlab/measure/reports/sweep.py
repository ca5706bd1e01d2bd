"""The report of a sweep."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ibexlab.measure.sweep import table
from ibexlab.presentation import Block, Table, Text, Tone

if TYPE_CHECKING:
    from ibexlab.measure.sweep.rows import SweepResult


def sweep_report(result: SweepResult) -> Iterator[Block]:
    if title := table.title(result):
        yield Text(title, Tone.STRONG)
    columns = table.columns(result)
    numbers = sum(column.number_format is not None for column in columns)
    cells = ([column.text(row) for column in columns] for row in result.rows)
    yield Table([column.heading for column in columns], cells, numbers)
    yield from (Text(note, Tone.QUIET) for note in table.notes(result))
    for row in result.rows:
        if row.measurement.error:
            yield Text(
                f"{result.matrix.label(row.cell)}: {row.measurement.error['message']}", Tone.BAD
            )
    yield from (Text(f"skipped: {reason}", Tone.QUIET) for reason in result.matrix.skipped)
    yield from (Text(f"warning: {warning}", Tone.WARNING) for warning in result.warnings)
    yield ""
