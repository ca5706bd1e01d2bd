"""Sweeps as CSV, Markdown, LaTeX, JSON and charts. Names stay text in all of them."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ibexlab.base import charts, files, typesetting
from ibexlab.base.arguments import as_path
from ibexlab.base.errors import InputError
from ibexlab.base.figure import BLANK
from ibexlab.measure.sweep import table
from ibexlab.measure.sweep.columns import EVERY, GROUPS
from ibexlab.measure.sweep.joint_chart import joint_chart, several_experiments
from ibexlab.measure.sweep.result import SweepResult, verdict_on

JSON_FORMAT = 1

_Writer = Callable[[Sequence[SweepResult], Path], None]

_PROVENANCE = (
    "source_hash",
    "image_hash",
    "compiler",
    "c_library",
    "design_hash",
    "target",
    "simulated",
    "simulator",
    "seed",
    "rng",
    "version",
    "engine",
)


def as_json(results: Sequence[SweepResult]) -> dict[str, Any]:
    return {
        "format": JSON_FORMAT,
        "verdict": verdict_on(results),
        "rows": [
            {"sweep": result.matrix.plan.name, "experiment": result.matrix.experiment}
            | row.to_json()
            for result in results
            for row in result.rows
        ],
        "fastest": [each.to_json() for result in results for each in result.fastest],
        "skipped": [reason for result in results for reason in result.matrix.skipped],
        "warnings": list(dict.fromkeys(text for result in results for text in result.warnings)),
        "complete": all(result.complete for result in results),
    }


def flat_table(results: Sequence[SweepResult]) -> tuple[list[str], list[list[table.Value]]]:
    """The headings and rows of all sweeps together. A value that a row lacks is None."""
    rows = [row for result in results for row in _csv_rows(result)]
    keys = sorted(dict.fromkeys(key for values in rows for key in values), key=lambda key: key[0])
    return [heading for _, heading in keys], [[values.get(key) for key in keys] for values in rows]


def _csv_rows(result: SweepResult) -> Iterator[dict[tuple[int, str], table.Value]]:
    """Values by group of columns and heading: a parameter may have the name of another column."""
    name = result.matrix.plan.name
    usual = table.columns(result, [*GROUPS["usual"], "area"])
    counts, headings = usual[len(result.matrix.axes) :], {column.heading for column in usual}
    further = [each for each in table.columns(result, EVERY) if each.heading not in headings]
    of_cells = {text for row in result.rows for text in row.measurement.warnings}
    of_sweep = [text for text in result.warnings if text not in of_cells]
    for row in result.rows:
        found, origin = row.measurement, row.measurement.provenance or {}
        costs = found.energy_model["costs_fj"] if found.energy_model else {}
        groups: list[Mapping[str, table.Value]] = [
            {"sweep": name} if name else {},
            row.cell.coordinates,
            {column.heading: column.value(row) for column in counts},
            {
                "input (B)": found.input_bytes,
                "measured window": found.window,
                "all flags": " ".join(origin.get("flags", ())),
                **{key: origin.get(key) for key in _PROVENANCE},
                "error": found.error["message"] if found.error else None,
                "given": ", ".join(f"{name}={found.inputs[name]}" for name in found.given),
                "compared runs": found.compared_runs,
                "compared bytes": found.compared_bytes,
                "warnings": " ".join([*found.warnings, *of_sweep]),
            },
            # Last, so that the columns of the first release stay where they were.
            {column.heading: column.value(row) for column in further},
            {f"{cost} cost (fJ)": value for cost, value in costs.items()},
            {"experiment": result.matrix.experiment},
        ]
        yield {(index, key): group[key] for index, group in enumerate(groups) for key in group}


def _captioned(results: Sequence[SweepResult]) -> Iterator[typesetting.Captioned]:
    for result in results:
        (shown,) = result.tables().values()
        experiment = result.matrix.experiment * several_experiments(results)
        title = ", ".join(filter(None, [experiment, table.title(result)]))
        yield typesetting.Captioned(title, shown, table.footnotes(result))


def as_markdown(results: Sequence[SweepResult]) -> str:
    return typesetting.as_markdown(_captioned(results))


def as_latex(results: Sequence[SweepResult]) -> str:
    return typesetting.as_latex(_captioned(results))


def _write_csv(results: Sequence[SweepResult], path: Path) -> None:
    """One table for all sweeps, with full precision and each row's origin."""
    headings, rows = flat_table(results)
    with files.writing_csv(path) as write_row:
        write_row(headings)
        for row in rows:
            write_row(row)


def _write_chart(results: Sequence[SweepResult], path: Path) -> None:
    """Where no cell has a count, the chart is empty and says why."""
    figures = [figure for result in results for figure in result.figures().values()]
    if joint := joint_chart(results):
        figures = [joint]
    notes = [remark for result in results for remark in result.remarks()]
    charts.save(figures or [replace(BLANK, title=verdict_on(results), notes=notes)], path)


def _as_text(text_of: Callable[[Sequence[SweepResult]], str]) -> _Writer:
    return lambda results, path: files.write_bytes(path, text_of(results).encode(errors="replace"))


FORMATS: dict[str, _Writer] = {
    ".csv": _write_csv,
    ".md": _as_text(as_markdown),
    ".tex": _as_text(as_latex),
    ".json": _as_text(lambda results: json.dumps(as_json(results), indent=2) + "\n"),
    **dict.fromkeys(charts.FORMATS, _write_chart),
}


def check_destination(path: Path) -> None:
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"Cannot export to {path.name}.", f"End it in {', '.join(FORMATS)}.")
    files.require_writable(path)


def export(results: Sequence[SweepResult], file: str | os.PathLike[str]) -> None:
    """Write the format that the suffix names."""
    path = as_path("file", file)
    check_destination(path)
    FORMATS[path.suffix.lower()](results, path)
