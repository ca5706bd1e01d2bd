"""Finding how far each trace lies from the mean trace, in whole samples."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import fft

from ibexlab.traces.samples import Floats, Samples

Shifts = NDArray[np.int16]
"""By row. A trace whose shift is 3 shows at sample 13 what the mean shows at sample 10."""

_MOST_ROUNDS = 8
_EQUALLY_GOOD = 1e-4  # of a correlation, which is computed in single precision


def shifted(traces: Samples, shifts: NDArray[Any], samples: range) -> Samples:
    """Those samples of each trace after its shift. They must all exist."""
    windows = sliding_window_view(traces, len(samples), axis=1)
    return np.asarray(windows[np.arange(len(traces)), samples.start + shifts.astype(np.int64)])


def correlations_by_shift(traces: Samples, pattern: Samples) -> Floats:
    """Pearson's of each trace with `pattern`, at each place where that fits into it."""
    width, length = traces.shape[1], len(pattern)
    traces = traces - traces.mean(axis=1, keepdims=True)
    pattern = pattern - pattern.mean()
    size = fft.next_fast_len(width, real=True)
    spectra = fft.rfft(traces, size) * fft.rfft(pattern, size).conj()
    products = fft.irfft(spectra, size)[:, : width - length + 1]
    sums, squares = _sliding_sums(traces, length), _sliding_sums(traces**2, length)
    scale = np.sqrt(np.maximum(squares - sums**2 / length, 0)) * np.linalg.norm(pattern)
    return np.asarray(np.divide(products, scale, out=np.zeros_like(scale), where=scale > 0))


def shifts_of(correlations: Floats) -> Shifts:
    """Where each trace's `correlations_by_shift` are highest, counted from their middle."""
    places = correlations.shape[1]
    # A flat or periodic trace fits in many places, and then moves as little as it can.
    best = correlations >= correlations.max(axis=1, keepdims=True) - _EQUALLY_GOOD
    distances = np.where(best, np.abs(np.arange(places) - places // 2), places)
    return np.asarray(distances.argmin(axis=1) - places // 2, np.int16)


def best_shifts(traces: Samples, pattern: Samples) -> Shifts:
    """The traces are longer than the pattern by the largest shift on either side."""
    return shifts_of(correlations_by_shift(traces, pattern))


def _sliding_sums(values: Samples, length: int) -> Floats:
    """Of each `length` neighbours: the first sum, and then what enters less what leaves."""
    first = values[:, :length].sum(axis=1, keepdims=True, dtype=np.float64)
    return np.hstack([first, values[:, length:] - values[:, :-length]]).cumsum(axis=1)


def sharp_mean(traces: Samples, reach: int) -> Samples:
    """The mean of the traces once they are aligned to it, without `reach` samples at either end.

    Jitter blurs the plain mean, and a single trace may be a bad one. So both are tried as a start.
    """
    middle = range(reach, traces.shape[1] - reach)
    unmoved = traces[:, middle.start : middle.stop]
    plain = unmoved.mean(axis=0)
    typical = unmoved[np.argsort(((unmoved - plain) ** 2).sum(axis=1))[len(traces) // 2]]
    found: list[Samples] = []
    for pattern in plain, typical:
        before = None
        for _ in range(_MOST_ROUNDS):
            shifts = best_shifts(traces, pattern)
            # The middle trace stays where it is, so that a sample keeps its cycle.
            shifts = (shifts - round(float(np.median(shifts)))).clip(-reach, reach)
            pattern = shifted(traces, shifts, middle).mean(axis=0)
            if before is not None and (shifts == before).all():
                break
            before = shifts
        found.append(pattern)
    return max(found, key=lambda pattern: float(pattern.var()))
