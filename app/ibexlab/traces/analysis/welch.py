"""Welch's t-test between the fixed and the random class, of first and second order.

A value above the threshold shows that the classes differ. One below it shows only that these
traces did not tell them apart.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, stdtrit

from ibexlab.traces.samples import Floats
from ibexlab.traces.store import Batch

BASE_THRESHOLD = 4.5
LARGEST_T = 1e6
"""Stands for infinity: without noise, two classes can each be constant, and differ."""
FEWEST_TRACES = 3
"""Of each class."""


def threshold(points: int, traces: int) -> float:
    """The |t| that any of `points` exceeds by chance as rarely as a single one exceeds 4.5.

    `traces` is the size of the smaller class, which gives Student's degrees of freedom.
    """
    students = -stdtrit(traces - 1, ndtr(-BASE_THRESHOLD) / max(points, 1))
    # Our variances divide by n, which makes our t larger than Student's.
    return min(float(students) * math.sqrt(traces / (traces - 1)), LARGEST_T / 2)


@dataclass(frozen=True)
class Curve:
    t: Floats
    """Fixed less random: by sample, or by pair of samples. Zero where nothing is tested."""
    points: int
    traces: tuple[int, int]
    """Of the fixed and of the random class."""
    threshold: float
    varying: int
    """The points at which any two traces differ in what is compared. At no other can t rise."""

    @property
    def max_t(self) -> float:
        return float(np.abs(self.t).max(initial=0))


def _welch(means: Floats, variances: Floats, counts: Any) -> tuple[Floats, NDArray[np.bool_]]:
    """t, and where anything varies.

    Each argument has the fixed class first. Variances are of the population, as in SCALib.
    """
    difference = means[0] - means[1]
    spread = np.sqrt((np.maximum(variances, 0) / np.maximum(counts, 1)).sum(axis=0))
    with np.errstate(divide="ignore", invalid="ignore"):
        t = np.where(difference == 0, 0, difference / spread)
    return np.clip(t, -LARGEST_T, LARGEST_T), (difference != 0) | (spread > 0)


def t_of_bits(ones: NDArray[np.int64], traces: tuple[int, int]) -> Floats:
    """t of values that are 0 or 1, from how many of each class's `traces` have a 1."""
    counts = np.array(traces)[:, None]
    means = ones / counts
    return _welch(means, means * (1 - means), counts)[0]


class TTest:
    """Sample by sample. Order 1 compares the means, and order 2 the variances."""

    def __init__(self, order: int) -> None:
        self._order = order
        self._traces = [0, 0]
        # By class and sample. Sums are of the distance to the class's first trace, which keeps
        # them small and makes a constant sample's exactly zero.
        self._origins = np.zeros((2, 0))
        self._sums = np.zeros((2 * order + 1, 2, 0))  # of the powers from 0 up

    def add(self, batch: Batch) -> None:
        width = batch.traces.shape[1]
        if (more := width - self._origins.shape[1]) > 0:
            self._origins = np.pad(self._origins, ((0, 0), (0, more)))
            self._sums = np.pad(self._sums, ((0, 0), (0, 0), (0, more)))
        for group, chosen in enumerate([batch.fixed, ~batch.fixed]):
            if chosen.any():
                self._add_class(group, batch.traces[chosen], batch.lengths[chosen])

    def add_values(self, values: NDArray[Any], fixed: NDArray[np.bool_]) -> None:
        """Other numbers than a trace's: each of a row's `values` takes the place of a sample."""
        flat = values.reshape(len(fixed), -1).astype(np.float32)
        self.add(Batch(np.arange(len(flat)), flat, np.full(len(flat), flat.shape[1]), fixed))

    def _add_class(self, group: int, traces: NDArray[np.float32], lengths: Any) -> None:
        width = traces.shape[1]
        sums, origin = self._sums[:, group, :width], self._origins[group, :width]
        np.copyto(origin, traces[lengths.argmax()], where=sums[0] == 0)
        values = traces - origin
        if lengths.min() < width:
            present = np.arange(width) < lengths[:, None]
            values *= present
            sums[0] += present.sum(axis=0)
        else:
            sums[0] += len(traces)
        sums[1] += values.sum(axis=0)
        if self._order == 1:
            sums[2] += np.einsum("ij,ij->j", values, values)
        else:
            squares = values * values
            sums[2] += squares.sum(axis=0)
            sums[3] += np.einsum("ij,ij->j", squares, values)
            sums[4] += np.einsum("ij,ij->j", squares, squares)
        self._traces[group] += len(traces)

    @property
    def traces(self) -> tuple[int, int]:
        return self._traces[0], self._traces[1]

    def mean(self) -> Floats:
        """Of both classes together."""
        counts = self._sums[0]
        totals = (self._sums[1] + counts * self._origins).sum(axis=0)
        return np.asarray(totals / np.maximum(counts.sum(axis=0), 1))

    def curve(self) -> Curve | None:
        """None until both classes have a few traces."""
        counts = self._sums[0]
        # Where traces differ in length, the samples that few of them have are left out.
        enough = np.maximum(np.array(self._traces)[:, None] / 2, FEWEST_TRACES)
        tested = (counts >= enough).all(axis=0)
        if not tested.any():
            return None
        _, mean, square, *higher = self._sums / np.maximum(counts, 1)
        variance = square - mean**2
        if self._order == 1:
            t, varies = _welch(mean + self._origins, variance, counts)
        else:
            fourth = higher[1] - 4 * mean * higher[0] + 6 * mean**2 * square - 3 * mean**4
            t, varies = _welch(variance, fourth - variance**2, counts)
        points, fewest = int(tested.sum()), int(counts[:, tested].min())
        varying = int((varies & tested).sum())
        return Curve(t * tested, points, self.traces, threshold(points, fewest), varying)


class PairTest:
    """Second order on every pair of samples: compares the means of their centred products."""

    def __init__(self, width: int) -> None:
        self._counts = np.zeros(2)
        self._origins = np.zeros((2, width))
        self._sums = np.zeros((2, width))
        self._products = np.zeros((3, 2, width, width))  # sums of x y, of x² y and of x² y²

    def add(self, batch: Batch) -> None:
        whole = batch.lengths == self._sums.shape[1]
        for group, chosen in enumerate([batch.fixed & whole, ~batch.fixed & whole]):
            if not chosen.any():
                continue
            if not self._counts[group]:
                self._origins[group] = batch.traces[chosen][0]
            values = batch.traces[chosen] - self._origins[group]
            squares = values * values
            self._counts[group] += len(values)
            self._sums[group] += values.sum(axis=0)
            for sums, (left, right) in zip(
                self._products[:, group],
                [(values, values), (squares, values), (squares, squares)],
                strict=True,
            ):
                sums += left.T @ right

    @property
    def traces(self) -> tuple[int, int]:
        return int(self._counts[0]), int(self._counts[1])

    def curve(self) -> Curve | None:
        """t is a matrix, filled on and above its diagonal."""
        if self._counts.min() < FEWEST_TRACES:
            return None
        counts = self._counts[:, None, None]
        xy, xxy, xxyy = self._products / counts
        xyy = xxy.transpose(0, 2, 1)
        x = (self._sums / self._counts[:, None])[:, :, None]
        xx = np.einsum("gii->gi", xy)[:, :, None]
        y, yy = x.transpose(0, 2, 1), xx.transpose(0, 2, 1)

        covariance = xy - x * y
        mean_square = xxyy - 2 * (y * xxy + x * xyy) + y**2 * xx + x**2 * yy + 4 * x * y * xy
        mean_square -= 3 * x**2 * y**2
        t, varies = _welch(covariance, mean_square - covariance**2, counts)
        t, varies = np.triu(t), np.triu(varies)
        points = len(t) * (len(t) + 1) // 2
        return Curve(t, points, self.traces, threshold(points, min(self.traces)), int(varies.sum()))
