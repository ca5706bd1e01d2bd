"""Where the traces follow a value that is known: that of a PROACT_NOTE."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ibexlab.base.figure import Figure, Series
from ibexlab.base.presentation import Message, Table, number
from ibexlab.traces.analysis.notes import NoteChoice
from ibexlab.traces.analysis.result import AnalysisResult
from ibexlab.traces.analysis.scores import GuessScores
from ibexlab.traces.result import sample_figure
from ibexlab.traces.samples import Floats


@dataclass(frozen=True)
class NoteCorrelation(AnalysisResult):
    found: GuessScores = field(repr=False)
    """Each pass of the note is a part, with one guess."""
    note: NoteChoice
    leakage: str

    @property
    def correlations(self) -> Floats:
        """For each pass the strongest, with its sign."""
        return (self.found.final * self.found.signs)[:, 0]

    @property
    def ceiling(self) -> float:
        """What noise alone exceeds anywhere in one campaign of twenty."""
        return self.found.ceiling(len(self.note.indices))

    @property
    def verdict(self) -> Message:
        order = "second-order " * (self.found.points.order == 2)
        what = f"The {order}correlation with the note {self.note.name}"
        return self.say_peak(what, self.found.final.max(), self.ceiling)

    @property
    def warnings(self) -> list[str]:
        blind = [self.note.title(index) for index, r, _ in self._peaks() if not r]
        said = f"These do not vary, so their correlation means nothing: {', '.join(blind)}."
        return [said] * bool(blind) + super().warnings

    def settings(self) -> list[tuple[str, str]]:
        return [*super().settings(), ("leakage", self.leakage)]

    def _peaks(self) -> list[tuple[int, float, list[int]]]:
        peaks = enumerate(zip(self.note.indices, self.correlations.tolist(), strict=True))
        return [(index, r, self.found.samples_of(part, 0)) for part, (index, r) in peaks]

    def tables(self) -> dict[str, Table]:
        peaks = self._peaks()
        rows = [[self.note.title(index), number(r, "+.3f")] for index, r, _ in peaks]
        return {"Peaks": self.sample_table(["note", "r"], rows, [peak[2] for peak in peaks])}

    def figures(self) -> dict[str, Figure]:
        line = Series("correlation", np.array(self.found.times), self.found.curves.max(axis=(0, 1)))
        caption = f"with the {self.leakage} of {self.note.name}"
        figure = sample_figure(self.campaign, "|r|", line, caption, self.ceiling)
        return self.annotated({"Correlation": figure})

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {
            "field": f"note:{self.note.name}",
            "leakage": self.leakage,
            "order": self.found.points.order,
            "max_correlation": float(self.found.final.max()),
            "ceiling": self.ceiling,
            "peaks": [
                {"index": index, "correlation": r} | self.place_json(*samples)
                for index, r, samples in self._peaks()
            ],
        }
