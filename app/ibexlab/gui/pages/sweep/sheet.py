"""A sweep in words and entries, ready to be drawn. Large ones take time, so none of it needs Qt."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ibexlab.experiment.experiment import Experiment
from ibexlab.gui.model.sweep_choice import SweepChoice
from ibexlab.gui.widgets.bar_chart import Bar
from ibexlab.gui.widgets.basics import count
from ibexlab.gui.widgets.table import Entry, Heading
from ibexlab.measure.sweep import table
from ibexlab.measure.sweep.plan import expand
from ibexlab.measure.sweep.result import SweepResult
from ibexlab.measure.sweep.rows import Row

_MAX_REASONS = 3
_MAX_CELLS_NAMED = 3
_STATUS_TONES: dict[str, str] = {"ok": "good", "unverified": "warning"}


class Remark(NamedTuple):
    tone: str
    title: str
    detail: str = ""
    file: Path | None = None
    line: int | None = None


@dataclass(frozen=True)
class Sheet:
    title: str
    headings: list[Heading]
    rows: list[list[Entry]]
    quantity: str
    bars: list[Bar]
    remarks: list[Remark]
    notes: list[str]
    simulated: bool | None
    """None until a cell has run."""
    failed: bool


def forecast(choice: SweepChoice, experiment: Experiment) -> str:
    """What a sweep will do, and what it will leave out."""
    matrices = [expand(experiment, plan) for plan in choice.plans(experiment)]
    cells = count(sum(len(matrix.cells) for matrix in matrices), "cell")
    lines = [f"Skipped: {reason}" for matrix in matrices for reason in matrix.skipped]
    lines = list(dict.fromkeys([*lines, *(text for m in matrices for text in m.warnings)]))
    if rest := lines[_MAX_REASONS:]:
        lines[_MAX_REASONS:] = [f"And {len(rest):,} more."]
    return "\n".join([f"{cells} to build, verify and time.", *lines])


def verdict(results: Sequence[SweepResult]) -> tuple[str, str]:
    found = [row.measurement for result in results for row in result.rows]
    cells = count(sum(len(result.matrix.cells) for result in results), "cell")
    failed = sum(each.status != "ok" for each in found)
    if not all(result.complete for result in results):
        ending = f", of which {failed:,} failed." if failed else "."
        return "warning", f"Stopped after {len(found):,} of {cells}{ending}"
    if failed:
        return "bad", f"✗ {failed:,} of {cells} failed."
    if not all(each.verified for each in found):
        return "warning", f"{cells} timed, but not verified."
    if warnings := sum(len(result.warnings) for result in results):
        return "warning", f"{cells} verified and timed, with {count(warnings, 'warning')}."
    return "good", f"✓ {cells} verified and timed."


def sheet_of(result: SweepResult) -> Sheet:
    columns = table.columns(result)
    status = columns[len(result.matrix.axes)]

    def entry(column: table.Column, row: Row) -> Entry:
        text, value = column.text(row), column.value(row)
        tone = _STATUS_TONES.get(text, "bad") if column is status else None
        return Entry(text, None if isinstance(value, str) else value, tone)

    quantity, values = table.bars(result)
    bars = [_bar(name, value, row) for (name, value), row in zip(values, result.rows, strict=True)]
    failures = list(_failures(result.rows, [bar.label for bar in bars]))
    warnings = [Remark("warning", text) for text in result.warnings]
    marks = " ✗" * bool(failures) + " ⚠" * bool(warnings)
    return Sheet(
        title=(table.title(result) or "Custom matrix") + marks,
        headings=[Heading(each.heading, each.number_format is not None) for each in columns],
        rows=[[entry(column, row) for column in columns] for row in result.rows],
        quantity=quantity,
        bars=bars,
        remarks=failures + warnings,
        notes=table.legend(result),
        simulated=bool(result.origins[0]["simulated"]) if result.origins else None,
        failed=bool(failures),
    )


def _bar(name: str, value: float | None, row: Row) -> Bar:
    number = "" if value is None else f"{value:,.2f}".removesuffix(".00")
    return Bar(name, value, f"{number} {table.status(row).removeprefix('ok')}".strip())


def _failures(rows: Sequence[Row], labels: Sequence[str]) -> Iterator[Remark]:
    """One remark for each cause: a typing error tends to break every cell alike."""
    causes: dict[tuple[str, str | None, int | None], list[str]] = {}
    for row, name in zip(rows, labels, strict=True):
        if error := row.measurement.error:
            causes.setdefault((error["message"], error["file"], error["line"]), []).append(name)
    for (message, file, line), names in causes.items():
        title = "; ".join(names[:_MAX_CELLS_NAMED])
        if rest := names[_MAX_CELLS_NAMED:]:
            title += f" and {len(rest):,} more"
        yield Remark("bad", f"✗ {title}", message, Path(file) if file else None, line)
