"""How well each guess fits: its highest |correlation| at any point, as the traces grow."""

from __future__ import annotations

import itertools
import math

import numpy as np
from scipy.special import stdtrit

from ibexlab.traces.analysis.labels import require_variety
from ibexlab.traces.analysis.models import Predictions, Sums
from ibexlab.traces.analysis.points import Points
from ibexlab.traces.analysis.result import CEILING_CHANCE
from ibexlab.traces.samples import Floats

_FEWEST_TRACES = 10
_MOST_CURVE_VALUES = 1 << 23


class GuessScores:
    """Reads the traces, in as many passes as it takes. `source` names what the model is of."""

    def __init__(self, points: Points, model: Predictions, source: str) -> None:
        self.points = points
        self.by_traces: dict[int, Floats] = {}
        """After 10, 20, 50, 100... traces and after all, each by part and guess."""
        self.peaks = np.zeros(model.shape, np.int64)
        """The points that give the last of those."""
        self.signs = np.zeros(model.shape)
        """Of the correlation there."""
        self.step = math.ceil(math.prod(model.shape) * len(points.span) / _MOST_CURVE_VALUES)
        self.curves = np.zeros((*model.shape, math.ceil(len(points.span) / self.step)), np.float32)
        """By part, guess and time: the highest |correlation| within each `step` samples."""
        varying = 0
        for some in points.passes(model.sums_per_point):
            sums = model.sums(len(some))
            self._add(sums, some)
            varied = [sums.traces > 0 and sums.varies(part) for part in range(model.shape[0])]
            require_variety(source, sums.traces, _FEWEST_TRACES, varies=any(varied))
            varying += sums.varying_samples
        points.require_variation(varying)
        self.traces = sums.traces

    @property
    def final(self) -> Floats:
        return self.by_traces[self.traces]

    @property
    def times(self) -> range:
        """The first sample of each entry of a curve."""
        return self.points.span[:: self.step]

    def samples_of(self, part: int, guess: int) -> list[int]:
        return [int(each[0]) for each in self.points.samples_of(self.peaks[part, [guess]])]

    def ceiling(self, hypotheses: int) -> float:
        """The |correlation| that noise exceeds in one campaign of twenty, with any of so many."""
        freedom = self.traces - 2
        t = -float(stdtrit(freedom, CEILING_CHANCE / 2 / hypotheses / len(self.points)))
        return t / math.sqrt(t**2 + freedom)

    def _add(self, sums: Sums, some: range) -> None:
        checkpoints = (digit * 10**power for power in itertools.count(1) for digit in (1, 2, 5))
        checkpoint = next(checkpoints)
        for traces, rows in self.points.stream(some, "Correlating"):
            while len(traces):
                if sums.traces == checkpoint:
                    self._score(sums)
                    checkpoint = next(checkpoints)
                room = checkpoint - sums.traces
                sums.add(traces[:room], rows[:room])
                traces, rows = traces[room:], rows[room:]
        if sums.traces:
            self._score(sums, some)

    def _score(self, sums: Sums, complete: range | None = None) -> None:
        """`complete` are the points of the sums, once those have all traces."""
        scores = self.by_traces.setdefault(sums.traces, np.zeros(self.peaks.shape))
        for part, best in enumerate(scores):
            strength = np.abs(signed := sums.correlations(part))
            highest = strength.max(axis=1)
            if complete is not None:
                better, peaks = highest >= best, strength.argmax(axis=1)
                self.peaks[part, better] = complete.start + peaks[better]
                self.signs[part, better] = np.sign(signed[better, peaks[better]])
                self._draw(part, strength, complete)
            np.maximum(best, highest, out=best)

    def _draw(self, part: int, strength: Floats, some: range) -> None:
        """A pair counts for both of its samples."""
        curves = self.curves[part]
        for samples in self.points.samples_of(np.array(some)):
            order = samples.argsort(kind="stable")
            times = (samples[order] - self.points.span.start) // self.step
            times, starts = np.unique(times, return_index=True)
            highest = np.maximum.reduceat(strength.take(order, axis=1), starts, axis=1)
            curves[:, times] = np.maximum(curves[:, times], highest)
