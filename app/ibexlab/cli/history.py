"""`ibexlab history`."""

from __future__ import annotations

from datetime import datetime
from typing import Annotated

import typer

from ibexlab.base import limits
from ibexlab.base.options import IntegerOption
from ibexlab.base.presentation import Table, number
from ibexlab.cli.command import Report, command
from ibexlab.experiment.experiment import open_experiment
from ibexlab.experiment.parameters import describe
from ibexlab.measure.history import Entry, recent

_HEADINGS = (
    "time",
    "experiment",
    "parameters",
    "target",
    "engine",
    "image",
    "status",
    "cycles",
    "code (B)",
)


@command
def history(
    experiment: Annotated[str | None, typer.Argument(metavar="[EXP]")] = None,
    limit: Annotated[int, IntegerOption("How many runs to show.", limit=limits.SHOWN_ROWS)] = 20,
) -> Report:
    entries = recent(open_experiment(experiment).path if experiment else None, limit)
    return Report(
        {"runs": [entry.to_json() for entry in entries]},
        lambda: [Table(_HEADINGS, list(map(_row, entries))) if entries else "No runs yet."],
    )


def _row(entry: Entry) -> list[object]:
    run, origin = entry.details, entry.details["provenance"]
    return [
        f"{datetime.fromisoformat(entry.time).astimezone():%Y-%m-%d %H:%M:%S}",
        origin["experiment"],
        describe(origin["parameters"]),
        origin["target"],
        origin.get("engine") or "",
        origin["image_hash"][:8],
        entry.status,
        number(run["cycles"]),
        number(run["code_bytes"]),
    ]
