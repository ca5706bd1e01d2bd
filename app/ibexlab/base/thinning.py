"""Which of a long line's points matter at the size of a pixel."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

Points = NDArray[Any]


def between(x: Points, low: float, high: float) -> slice:
    """The points from `low` to `high`."""
    if x.dtype.kind in "iu":  # or NumPy would turn all of x into floats, to compare it
        low, high = math.ceil(low), math.floor(high)
    return slice(int(x.searchsorted(low)), int(x.searchsorted(high, "right")))


def envelope(x: Points, y: Points, low: float, high: float, columns: int) -> tuple[Points, Points]:
    """What is in view, and one point to either side. Where many points share a column of pixels,
    their lowest and their highest stand for them, so that a spike of one sample survives.
    """
    inside = between(x, low, high)
    shown = slice(max(inside.start - 1, 0), inside.stop + 1)
    x, y = x[shown], y[shown]
    if len(x) <= 2 * columns:
        return x, y
    # Counted from the line's start, so that the columns do not flicker while it is dragged.
    size = math.ceil(len(x) / columns)
    starts = np.arange(-(shown.start % size), len(x), size).clip(0)
    extremes = np.column_stack([np.fmin.reduceat(y, starts), np.fmax.reduceat(y, starts)])
    extremes[1::2] = extremes[1::2, ::-1]  # up one column and down the next: half the ink
    middles = (starts + np.append(starts[1:], len(x)) - 1) // 2
    return x[middles].repeat(2), extremes.ravel()


def meant(x: Points, y: Points, at: tuple[float, float], reach: float) -> int:
    """The point that a pointer is taken to mean: the peak on its side, or else the nearest."""
    near = between(x, at[0] - reach, at[0] + reach)
    if len(heights := y[near]):
        above = at[1] >= np.median(heights)
        return int(near.start + (heights.argmax() if above else heights.argmin()))
    neighbours = {max(near.start - 1, 0), min(near.start, len(x) - 1)}
    return min(neighbours, key=lambda index: abs(x[index] - at[0]))
