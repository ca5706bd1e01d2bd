"""How like each other a few traces are: whether they share a pattern, and how far it is shifted."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ibexlab.traces.samples import Samples

FLAT = "The signal is flat: the traces share no pattern. Check the probe and the gain."

_FEWEST_SAMPLES, _MOST_SAMPLES = 8, 1 << 14
_NOISE_MEMORY_SAMPLES = 32


class Likeness(NamedTuple):
    flat: bool
    """Whether the traces have no more in common than noise has. The lags then mean nothing."""
    lags: NDArray[np.int64]
    """For each trace after the first: the shift, in samples, at which it is most like that."""


def likeness_of(some: Sequence[Samples]) -> Likeness | None:
    """None if they are too few or too short to tell."""
    if len(some) < 2 or (width := min(_MOST_SAMPLES, *map(len, some))) < _FEWEST_SAMPLES:
        return None
    traces = np.array([trace[:width] for trace in some], np.float64)
    traces -= traces.mean(axis=1, keepdims=True)
    size = 1 << (2 * width - 1).bit_length()
    spectra = np.fft.rfft(traces, size)
    products = np.fft.irfft(spectra[1:] * spectra[0].conj())
    norms = np.linalg.norm(traces, axis=1)
    lags = (products.argmax(axis=1) + size // 2) % size - size // 2
    correlations = products.max(axis=1) / np.maximum(norms[1:] * norms[0], 1e-30)
    # Two records of noise alone, of n independent samples, reach about 4 / sqrt(n) at some lag.
    by_chance = min(0.5, 4.5 / np.sqrt(_independent_samples(spectra, width)))
    return Likeness(bool(np.median(correlations) < by_chance), lags)


def _independent_samples(spectra: NDArray[np.complex128], width: int) -> float:
    """Fewer than a trace has if the scope samples faster than its input changes (Bartlett)."""
    power = np.abs(spectra) ** 2
    covariances = np.fft.irfft(power.mean(axis=0))[: min(width, _NOISE_MEMORY_SAMPLES)]
    correlations = covariances[1:] / max(covariances[0], 1e-30)
    return float(width / (1 + 2 * np.sum(correlations**2)))
