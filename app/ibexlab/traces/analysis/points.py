"""What of a trace is compared with a label: each sample, or the centred product of every two."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from ibexlab.base import limits
from ibexlab.base.errors import InputError
from ibexlab.base.options import IntegerOption
from ibexlab.base.progress import Progress
from ibexlab.traces.analysis.fields import RowNumbers
from ibexlab.traces.analysis.prepare import PreparedRows
from ibexlab.traces.samples import Samples

Order = Annotated[
    int,
    IntegerOption(
        "At 2, the t-test compares variances, and CPA takes centred products of two samples.",
        metavar="1|2",
    ),
]

_TRACES_AT_ONCE = 4096
_MOST_VALUES = 1 << 23  # of a block
_MOST_SUMS = 1 << 23  # 64 MB; more points are read in several passes
_MOST_PAIRS_AT_ONCE = _MOST_VALUES // _TRACES_AT_ONCE
_MOST_PAIRS = limits.PAIR_SAMPLES.most * (limits.PAIR_SAMPLES.most + 1) // 2


class Points:
    """The samples themselves, in the rows of the random class."""

    order = 1

    def __init__(self, rows: PreparedRows, samples: range, progress: Progress | None) -> None:
        self.rows, self.progress = rows, progress
        self.span = samples
        """From the first sample that is used to the last."""

    def __len__(self) -> int:
        return len(self.span)

    def samples_of(self, points: NDArray[np.int64]) -> list[NDArray[np.int64]]:
        """One array at first order, and two at second."""
        return [self.span.start + points]

    def passes(self, sums_per_point: int) -> Iterator[range]:
        """As many points at a time as have room for their sums."""
        width = max(1, _MOST_SUMS // sums_per_point)
        width = width if self.order == 1 else min(width, _MOST_PAIRS_AT_ONCE)
        return (range(len(self))[start : start + width] for start in range(0, len(self), width))

    def stream(self, points: range, title: str) -> Iterator[tuple[Samples, RowNumbers]]:
        """The values of those points, in blocks that are large enough to be summed quickly."""
        return self._blocks(self.span[points.start : points.stop], title)

    def require_variation(self, varying: int) -> None:
        if not varying:
            cause = f"No verdict. All traces are the same in these {len(self.span):,} samples."
            raise InputError(cause, "Check that the window and the range hold the work.")

    def _blocks(self, samples: range, title: str) -> Iterator[tuple[Samples, RowNumbers]]:
        traces, rows = [], []
        for batch in self.rows.batches(samples, progress=self.progress, title=title):
            if (random := ~batch.fixed).any():
                traces.append(batch.traces[random])
                rows.append(batch.rows[random])
            if sum(map(len, rows)) >= min(_TRACES_AT_ONCE, _MOST_VALUES / len(samples)):
                yield np.concatenate(traces), np.concatenate(rows)
                traces, rows = [], []
        if rows:
            yield np.concatenate(traces), np.concatenate(rows)


class Products(Points):
    """(x - mean x)(y - mean y), for x in `samples` and y in `partners`, each pair once."""

    order = 2

    def __init__(
        self, rows: PreparedRows, samples: range, partners: range, progress: Progress | None
    ) -> None:
        span = range(min(samples.start, partners.start), max(samples.stop, partners.stop))
        super().__init__(rows, span, progress)
        shared = len(range(max(samples.start, partners.start), min(samples.stop, partners.stop)))
        if (pairs := len(samples) * len(partners) - shared * (shared - 1) // 2) > _MOST_PAIRS:
            remedy = f"Narrow --samples to {limits.PAIR_SAMPLES}, or give two ranges with --with."
            raise InputError(f"{pairs:,} pairs of samples are too many.", remedy)
        x, y = (each.ravel() for each in np.meshgrid(samples, partners, indexing="ij"))
        once = (x <= y) | (x >= partners.stop) | (y < samples.start)
        self._x, self._y = x[once], y[once]
        # The mean takes a pass of its own, so that every product is centred alike.
        total, traces = np.zeros(len(span)), 0
        for block, _ in self._blocks(span, "Taking the mean"):
            total += block.sum(axis=0, dtype=np.float64)
            traces += len(block)
        self._mean = (total / max(traces, 1)).astype(np.float32)

    def __len__(self) -> int:
        return len(self._x)

    def samples_of(self, points: NDArray[np.int64]) -> list[NDArray[np.int64]]:
        return [self._x[points], self._y[points]]

    def stream(self, points: range, title: str) -> Iterator[tuple[Samples, RowNumbers]]:
        x, y = (each - self.span.start for each in self.samples_of(np.array(points)))
        for block, rows in self._blocks(self.span, title):
            centred = block - self._mean
            yield centred.take(x, axis=1) * centred.take(y, axis=1), rows
