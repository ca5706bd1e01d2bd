"""What the API's `sweep` returns."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import Any

from ibexlab.base.figure import Figure
from ibexlab.base.presentation import Block, Message, Result, Text, Tone
from ibexlab.measure.sweep import export
from ibexlab.measure.sweep.joint_chart import joint_chart, several_experiments
from ibexlab.measure.sweep.result import SweepResult, verdict_on
from ibexlab.measure.sweep.table import Value

JOINT_TITLE = "All against area"


class Sweeps(Result, list[SweepResult]):
    """A result for each plan. A notebook shows their tables and their chart."""

    @property
    def ok(self) -> bool:
        return all(result.ok for result in self)

    @property
    def verdict(self) -> Message:
        return verdict_on(self)

    def remarks(self) -> Iterator[Message]:
        return (remark for result in self for remark in result.remarks())

    def figures(self) -> dict[str, Figure]:
        """With several sweeps, each title starts with the name of its sweep."""
        joint = joint_chart(self)
        return ({JOINT_TITLE: joint} if joint else {}) | {
            f"{self.prefix(result)}{result.matrix.plan.name or number}: " * (len(self) > 1)
            + title: figure
            for number, result in enumerate(self, 1)
            for title, figure in result.figures().items()
        }

    def prefix(self, result: SweepResult) -> str:
        """What goes before the title of a result: its experiment, if there are several.

        Args:
            result: One of these sweeps.
        """
        return f"{result.matrix.experiment}, " * several_experiments(self)

    def records(self) -> list[dict[str, Value]]:
        """A dictionary a cell, with the columns of the CSV export, as pandas.DataFrame takes it."""
        headings, rows = export.flat_table(self)
        names: list[str] = []
        for name in headings:
            while name in names:  # a parameter may have the name of a later column
                name += "_"
            names.append(name)
        return [dict(zip(names, row, strict=True)) for row in rows]

    def export(self, file: str | os.PathLike[str]) -> None:
        """Save the tables, or their charts.

        Args:
            file: Its suffix names the format: .csv, .md, .tex, .json, .svg, .pdf or .png.
        """
        export.export(self, file)

    def to_json(self) -> dict[str, Any]:
        return export.as_json(self)

    def present(self) -> Iterator[Block]:
        for result in self:
            if several_experiments(self):
                yield Text(result.matrix.experiment, Tone.STRONG)
            yield from result.present()
        if len(self) > 1:
            yield self.verdict
