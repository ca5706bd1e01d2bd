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
    labels_by_error: dict[str, list[str]] = {}
    for row in result.rows:
        if error := row.measurement.error:
            labels_by_error.setdefault(error["message"], []).append(result.matrix.label(row.cell))
    for message, labels in labels_by_error.items():
        everywhere = len(labels) == len(result.rows) > 1
        yield Text(f"{'Every cell' if everywhere else '; '.join(labels)}: {message}", Tone.BAD)
    yield from (Text(f"skipped: {reason}", Tone.QUIET) for reason in result.matrix.skipped)
    yield from (Text(f"warning: {warning}", Tone.WARNING) for warning in result.warnings)
    yield ""
