"""Bounds on the rank of a whole key, from the scores of its parts, by convolving histograms.

Keys are tried in the order of the sum of their parts' scores. Counting those that come no later
than the true one takes whole-numbered scores. Rounding them all down can only lose such keys, and
rounding them up can only gain some, so the two counts enclose the rank.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ibexlab.traces.samples import Floats

MOST_KEY_BITS = 1000
"""A double counts no further."""
_ROUNDING = 1e-9  # far above the relative error of a division, or of all the sums of counts
_EXACT_COUNTS = 2.0**53


def log_likelihoods(correlations: Floats, traces: int) -> Floats:
    """Of a guess, if its best point is a linear function of its prediction, with normal noise."""
    return -traces / 2 * np.log1p(-np.minimum(correlations**2, 1 - 1e-12))


def rank_bounds(scores: Floats, truth: Sequence[int], bins: int = 2048) -> tuple[float, float]:
    """The least and the most that the rank can be. It counts from 1, and ties count against it.

    `scores` go by part and guess, and higher is better. More `bins` give closer bounds.
    """
    leads = scores - scores[range(len(truth)), list(truth), None]
    if not (best := leads.max(axis=1).sum()):
        ties = float(math.prod((leads == 0).sum(axis=1).tolist()))
        return _widened(ties, ties)
    steps = (leads / best).clip(-2) * bins  # nothing makes up for a part that is further behind
    slack = np.abs(steps) * _ROUNDING
    lower, upper = (
        each.astype(np.int64) for each in (np.floor(steps - slack), np.ceil(steps + slack))
    )
    return _widened(_sums_not_below_zero(lower), _sums_not_below_zero(upper))


def _widened(low: float, high: float) -> tuple[float, float]:
    return (low, high) if high < _EXACT_COUNTS else (low * (1 - _ROUNDING), high * (1 + _ROUNDING))


def _sums_not_below_zero(steps: NDArray[np.int64]) -> float:
    """In how many ways one entry of each row can be chosen so."""
    tops = steps.max(axis=1)
    room, counts = int(tops.sum()) + 1, np.ones(1)
    for behind in tops[:, None] - steps:
        # Not by FFT, whose error would drown the small counts.
        counts = np.convolve(counts, np.bincount(behind[behind < room]))[:room]
    return float(counts.sum())
