"""How like each other a few traces are: whether they share a pattern, and how far it is shifted."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ibexlab.traces.analysis.alignment import Shifts, correlations_by_shift, shifts_of
from ibexlab.traces.samples import Samples

FLAT = "The signal is flat: the traces share no pattern. Check the probe and the gain."

_FEWEST_SAMPLES, _MOST_SAMPLES = 8, 1 << 14
_NOISE_MEMORY_SAMPLES = 32


class Likeness(NamedTuple):
    flat: bool
    """Whether the traces have no more in common than noise has. The lags then mean nothing."""
    lags: Shifts
    """For each trace after the first: the shift, in samples, at which it is most like that."""


def likeness_of(some: Sequence[Samples]) -> Likeness | None:
    """None if they are too few or too short to tell."""
    if len(some) < 2 or (width := min(_MOST_SAMPLES, *map(len, some))) < _FEWEST_SAMPLES:
        return None
    traces = np.array([trace[:width] for trace in some], np.float32)
    traces -= traces.mean(axis=1, keepdims=True)
    found = correlations_by_shift(np.pad(traces[1:], ((0, 0), (width // 2,) * 2)), traces[0])
    # Two records of noise alone, of n independent samples, reach about 4 / sqrt(n) at some shift.
    by_chance = min(0.5, 4.5 / np.sqrt(_independent_samples(traces)))
    return Likeness(bool(np.median(found.max(axis=1)) < by_chance), shifts_of(found))


def _independent_samples(centred: Samples) -> float:
    """Fewer than a trace has if the scope samples faster than its input changes (Bartlett)."""
    width = len(centred[0])
    variance, *covariances = (
        float(np.einsum("ij,ij->", centred[:, lag:], centred[:, : width - lag]))
        for lag in range(min(width, _NOISE_MEMORY_SAMPLES))
    )
    return width / (1 + 2 * sum((each / (variance or 1)) ** 2 for each in covariances))
