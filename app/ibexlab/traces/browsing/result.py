"""What `browse` shows."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ibexlab.base.figure import Axis, Bands, Figure, Series
from ibexlab.base.presentation import Message, Table, Text, Tone, count, hex_text, number
from ibexlab.traces.analysis.prepare import PreparedRows
from ibexlab.traces.browsing.summaries import Mean, Spectrum
from ibexlab.traces.browsing.troubles import LISTED, Troubles
from ibexlab.traces.plan import RANDOM
from ibexlab.traces.result import CampaignResult, line_of, sample_figure
from ibexlab.traces.samples import Samples

TRACES, MEANS, SPECTRUM = "Traces", "Means", "Spectrum"
ROWS, WENT_WRONG = "Rows", "Went wrong"

_BYTES_SHOWN = 64
_DEEPEST = 1e-8  # of the highest amplitude; below it is only the rounding of float32


@dataclass(frozen=True)
class BrowsedRow:
    number: int
    first_sample: int
    trace: Samples = field(repr=False)
    length: int
    """Of the stored trace."""
    fixed: bool | None
    """None where there are no classes."""
    cycles: int | None
    troubles: list[str]
    inputs: dict[str, bytes]
    outputs: dict[str, bytes]

    def to_json(self) -> dict[str, Any]:
        return {
            "row": self.number,
            "samples": self.length,
            "fixed": self.fixed,
            "cycles": self.cycles,
            "troubles": self.troubles,
            "inputs": {name: value.hex() for name, value in self.inputs.items()},
            "outputs": {name: value.hex() for name, value in self.outputs.items()},
            "first_sample": self.first_sample,
            "trace": self.trace.tolist(),
        }


@dataclass(frozen=True)
class Browsed(CampaignResult):
    rows_printed = 20

    rows: Sequence[BrowsedRow]
    troubles: Troubles
    bands: Bands | None = field(repr=False)
    prepared: PreparedRows = field(repr=False)
    samples: range
    """Those of the means and of the spectrum."""
    means: dict[str, Mean] = field(repr=False)
    spectrum: Spectrum | None = field(repr=False)

    @property
    def warnings(self) -> list[str]:
        return [*super().warnings, *self.prepared.warnings()]

    @property
    def verdict(self) -> Message:
        troubles = self.troubles
        shown = f"Row {self.rows[0].number:,}" if len(self.rows) == 1 else f"{len(self.rows)} rows"
        found = ", ".join(f"{rows:,} {kind}" for kind, rows in troubles.counts.items())
        parts = [f"Went wrong: {found}." if found else "No row is marked as wrong."]
        parts += [f"Not recorded: {', '.join(troubles.unknown)}."] * bool(troubles.unknown)
        tone = Tone.WARNING if found or self.warnings else Tone.PLAIN
        return Message(
            tone, f"{shown} of {self.campaign.rows:,}.", " ".join([*parts, self.subject])
        )

    def remarks(self) -> Iterator[Message]:
        yield from super().remarks()
        if self.bands and self.troubles.counts:
            yield Message(
                Tone.PLAIN, "The bands are the fixed input's. A row may take another path."
            )
        if max(self.troubles.counts.values(), default=0) > LISTED:
            yield Message(Tone.PLAIN, f"Of each kind of wrong row, the first {LISTED} are listed.")

    def settings(self) -> list[tuple[str, str]]:
        return [*super().settings(), *self.prepared.settings()]

    def tables(self) -> dict[str, Table]:
        campaign, first = self.campaign, self.rows[0]
        # Only the columns that say something, to leave the room to the fields.
        classes, troubles = campaign.attributes.kind != RANDOM, bool(self.troubles.counts)
        headings = ["row", *["class"] * classes, *["samples", "went wrong"] * troubles]
        headings += [*first.inputs, *first.outputs]
        cells = [
            [
                number(row.number),
                *["fixed" if row.fixed else "other"] * classes,
                *[number(row.length), Text(", ".join(row.troubles), Tone.BAD)] * troubles,
                *(hex_text(value, most=_BYTES_SHOWN) for value in row.inputs.values()),
                *(hex_text(value, most=_BYTES_SHOWN) for value in row.outputs.values()),
            ]
            for row in self.rows
        ]
        wrong = [[number(row), ", ".join(kinds)] for row, kinds in self.troubles.by_row().items()]
        tables = {ROWS: Table(headings, cells), WENT_WRONG: Table(["row", "what"], wrong)}
        return {title: table for title, table in tables.items() if table.rows}

    def figures(self) -> dict[str, Figure]:
        lines = [line_of(f"row {row.number}", row.trace, row.first_sample) for row in self.rows]
        caption = lines[0].name if len(lines) == 1 else count(len(lines), "row")
        figures = {TRACES: self._over_samples("traces", lines, caption)}
        if means := self.means:
            lines = [line_of(name, mean.values, self.samples.start) for name, mean in means.items()]
            traces = count(sum(mean.traces for mean in means.values()), "trace")
            figures[MEANS] = self._over_samples("means", lines, f"means of the first {traces}")
        if self.spectrum:
            figures[SPECTRUM] = self._spectrum_figure(self.spectrum, figures[TRACES].y)
        return self.annotated(figures)

    @property
    def _steps(self) -> str:
        steps = self.prepared.steps
        return ", aligned" * steps.align + f", smoothed over {steps.smooth}" * (steps.smooth > 1)

    def _over_samples(self, name: str, lines: list[Series], caption: str) -> Figure:
        figure = sample_figure(self.campaign, "", lines[0], caption + self._steps)
        name = f"{self.campaign.folder.name}-{name}"
        hint = "The bands are functions: point at the trace for a name" * bool(self.bands)
        return replace(figure, name=name, series=lines, bands=self.bands, hint=hint, overlay=True)

    def _spectrum_figure(self, spectrum: Spectrum, power: Axis) -> Figure:
        x, scale = Axis("Frequency", "periods in 1,000 samples", whole=False), 1000.0
        if clock := self.campaign.attributes.clock:
            x, scale = replace(x, unit="MHz"), clock.hz / clock.cycles_per_sample / 1e6
        floor = _DEEPEST * (spectrum.amplitudes.max() or 1)
        decibels = 20 * np.log10(np.maximum(spectrum.amplitudes, floor))
        line = Series("spectrum", spectrum.frequencies * scale, decibels)
        y = Axis(f"{power.title} amplitude", "dB", whole=False)
        caption = f"spectrum of the first {count(spectrum.traces, 'trace')}{self._steps}"
        return Figure(f"{self.campaign.folder.name}-spectrum", x, y, [line], caption)

    def to_json(self) -> dict[str, Any]:
        troubles, spectrum = self.troubles, self.spectrum
        return {
            "traces": self.campaign.rows,
            "rows": [row.to_json() for row in self.rows],
            "went_wrong": {
                kind: {"count": rows, "first_rows": troubles.first_rows[kind]}
                for kind, rows in troubles.counts.items()
            },
            "not_recorded": troubles.unknown,
            "samples": [self.samples.start, self.samples.stop],
            "means": {
                name: {"traces": mean.traces, "values": mean.values.tolist()}
                for name, mean in self.means.items()
            },
            "spectrum": spectrum
            and {
                "traces": spectrum.traces,
                "periods_per_sample": spectrum.frequencies.tolist(),
                "amplitudes": spectrum.amplitudes.tolist(),
            },
            **super().to_json(),
            **({"preparation": self.prepared.to_json()} if self.prepared.steps else {}),
        }
