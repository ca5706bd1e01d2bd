"""The signal-to-noise ratio of a field's bytes, or of a note's values."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from ibexlab.base.figure import Figure
from ibexlab.base.presentation import Message, Table, number
from ibexlab.base.progress import Progress
from ibexlab.traces.analysis.classes import ClassSums
from ibexlab.traces.analysis.labels import By, Labels, labels_of, require_variety
from ibexlab.traces.analysis.leakage_model import VALUE, Leakage, LeakageName
from ibexlab.traces.analysis.notes import names_a_note
from ibexlab.traces.analysis.points import Points
from ibexlab.traces.analysis.prepare import Align, DropOutliers, MaxShift, Preparation, Smooth
from ibexlab.traces.analysis.result import (
    CEILING_CHANCE,
    WHOLE,
    AnalysisResult,
    SampleRange,
    prepared_samples,
)
from ibexlab.traces.keeping import kept_as
from ibexlab.traces.result import line_of, sample_figure
from ibexlab.traces.samples import Floats
from ibexlab.traces.store import Campaign

_FEWEST_SPARE_TRACES = 5  # beyond one a class; with fewer, hardly any leak could reach the ceiling


@dataclass(frozen=True)
class SignalToNoise(AnalysisResult):
    labels: Labels
    leakage: str
    snr: Floats
    """By byte and sample."""
    floor: float
    """What noise alone gives, on average, with this many traces."""
    ceiling: float
    """What noise alone exceeds anywhere in one campaign of twenty."""

    @property
    def field(self) -> str:
        return self.labels.source

    @property
    def offsets(self) -> range:
        """Of the bytes in the field. For a note, the labels are only counted."""
        first = self.labels.places[0]["byte"]
        return range(first, first + len(self.snr))

    def settings(self) -> list[tuple[str, str]]:
        return super().settings() + [("leakage", self.leakage)] * (self.leakage != VALUE)

    @property
    def verdict(self) -> Message:
        return self.say_peak(f"The SNR of {self.field}", self.snr.max(), self.ceiling)

    def _peaks(self) -> list[tuple[int, float, int]]:
        """Each label's number, its highest SNR, and the sample that has it."""
        curves = enumerate(self.snr)
        return [(at, float(curve.max()), self.samples[curve.argmax()]) for at, curve in curves]

    def tables(self) -> dict[str, Table]:
        peaks = self._peaks()
        rows = [[self.labels.titles[at], number(snr, ".3f")] for at, snr, _ in peaks]
        return {"Peaks": self.sample_table(["byte", "SNR"], rows, [peak[2:] for peak in peaks])}

    def figures(self) -> dict[str, Figure]:
        line = line_of("snr", self.snr.max(axis=0), self.samples.start)
        caption = f"the highest of any byte · noise alone averages {self.floor:.3f}"
        figure = sample_figure(self.campaign, "SNR", line, caption, self.ceiling)
        return self.annotated({"SNR": figure})

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {
            "field": self.field,
            "leakage": self.leakage,
            "max_snr": float(self.snr.max()),
            "floor": self.floor,
            "ceiling": self.ceiling,
            "peaks": [
                self.labels.places[at] | {"snr": v} | self.place_json(s)
                for at, v, s in self._peaks()
            ],
        }


@kept_as("snr")
def signal_to_noise(
    campaign: Campaign,
    *,
    by: By = None,
    leakage: LeakageName = None,
    samples: SampleRange = WHOLE,
    align: Align = False,
    max_shift: MaxShift = None,
    smooth: Smooth = 1,
    drop_outliers: DropOutliers = None,
    progress: Progress | None = None,
) -> SignalToNoise:
    """How much of each sample's variance the value of each byte explains.

    Args:
        campaign: The traces. Those of the fixed class are left out.
        by: An input or output, a range of it, or "note:NAME". By default the primary input's first
            16 bytes.
        leakage: What of it makes a class: "value" (the default), "weight" or "bit:N".
        samples: The range (start, end) to analyse, without its end. By default all.
        align: Shift each trace to where it matches the mean trace.
        max_shift: How far, in samples. By default a tenth of a trace, and at most 100.
        smooth: Take a moving average of so many samples.
        drop_outliers: Leave out traces that lie so many standard deviations too far from the mean.
        progress: Gets the steps of the work, and can cancel it.
    """
    leaks = Leakage(leakage or VALUE)
    steps = Preparation(align, max_shift, smooth, drop_outliers)
    rows, chosen = prepared_samples(campaign, samples, steps, progress)
    points, parts, varying = Points(rows, chosen, progress), [], 0
    with labels_of(campaign, by, leaks, progress) as labels:
        for some in points.passes(256 * len(labels.titles)):
            sums = ClassSums(len(labels.titles), len(some))
            for traces, numbers in points.stream(some, "Summing"):
                sums.add(traces, labels.read(numbers))
            fewest = sums.classes + _FEWEST_SPARE_TRACES
            require_variety(labels.source, sums.traces, fewest, varies=sums.classes > 1)
            varying += sums.varying_samples
            parts.append(sums.snr())
    points.require_variation(varying)
    snr, cautions = np.hstack(parts), list(labels.warnings)
    names = labels.titles if names_a_note(by) else [str(at["byte"]) for at in labels.places]
    if constant := ", ".join(names[index] for index in sums.constant_variables):
        cautions.insert(0, f"The bytes {constant} do not vary, so their SNR means nothing.")
    noise = sums.snr_of_noise(CEILING_CHANCE / snr.size)
    basis = campaign, chosen, sums.traces, labels, leaks.name
    return SignalToNoise(*basis, snr, *noise, cautions=cautions, prepared=rows)
