"""Making the samples of many traces at once. hw/probe/samples.cpp does the probe's arithmetic.

Traces may differ in length, so until they are `padded` they lie one after the other in one array.
"""

from __future__ import annotations

import ctypes
import functools
from collections.abc import Mapping, Sequence
from ctypes import c_char_p, c_double, c_size_t, c_uint64
from pathlib import Path
from typing import Any

import numpy as np
from numpy.ctypeslib import ndpointer
from numpy.typing import NDArray

from ibexlab.base import cache, paths
from ibexlab.base.progress import Progress
from ibexlab.base.tools import HOST_CXX, output_of
from ibexlab.targets.native import Signatures, load
from ibexlab.traces.plan import SIGNALS

Samples = NDArray[np.float32]
Power = NDArray[np.float64]
Lengths = NDArray[np.int64]

_SOURCE = paths.HARDWARE / "probe" / "samples.cpp"
_LIBRARY = "library.so"
_FLAGS = "-std=c++17", "-O3", "-ffp-contract=off", "-fno-math-errno", "-fPIC", "-shared"
_DOUBLES, _INTEGERS = (ndpointer(kind, flags="C_CONTIGUOUS") for kind in (np.float64, np.int64))
_SIGNATURES: Signatures = {
    "weigh": (None, [c_char_p, c_size_t, _DOUBLES, _DOUBLES, _INTEGERS]),
    "add_noise": (None, [_DOUBLES, _INTEGERS, _INTEGERS, c_size_t, c_uint64, c_double]),
}
_SIZE_BYTES = 8  # before each run's counts


@functools.cache
def _library() -> ctypes.CDLL:
    def build_into(folder: Path) -> None:
        output_of([HOST_CXX.find(), *_FLAGS, _SOURCE, "-o", folder / _LIBRARY])

    key = [HOST_CXX.fingerprint(), cache.digest_files([_SOURCE]), *_FLAGS]
    return load(cache.entry("probes", key, build_into, Progress()) / _LIBRARY, _SIGNATURES)


def weighted(observed: bytes, runs: int, weights: Mapping[str, float]) -> tuple[Power, Lengths]:
    """The power in each cycle, from what the probe has `observed` in exactly that many runs."""
    power = np.empty((len(observed) - _SIZE_BYTES * runs) // len(SIGNALS))
    lengths = np.empty(runs, np.int64)
    by_signal = np.array([weights.get(name, 1) for name in SIGNALS], np.float64)
    _library().weigh(observed, runs, by_signal, power, lengths)
    return power, lengths


def add_noise(
    power: Power, lengths: Lengths, rows: Sequence[int], deviation: float, seed: int, streams: int
) -> None:
    """Gaussian noise, which follows from the seed, the row and the version of the streams."""
    if streams == 1:
        for row, trace in zip(rows, np.split(power, lengths.cumsum()[:-1]), strict=True):
            rng = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=[row]))
            trace += deviation * rng.standard_normal(len(trace))
    else:
        _library().add_noise(power, lengths, np.array(rows, np.int64), len(rows), seed, deviation)


def decimated(samples: NDArray[Any], lengths: Lengths, factor: int) -> tuple[Samples, Lengths]:
    """The mean of each `factor` samples of each trace; its last may be of fewer."""
    if factor == 1 or not len(samples):
        return samples.astype(np.float32), lengths
    kept = -(-lengths // factor)
    offsets = lengths.cumsum() - lengths - factor * (kept.cumsum() - kept)
    starts = offsets.repeat(kept) + factor * np.arange(kept.sum())
    sums = np.add.reduceat(samples, starts, dtype=np.float64)
    return np.asarray(sums / np.diff(starts, append=len(samples)), np.float32), kept


def padded(values: NDArray[Any], lengths: NDArray[Any]) -> NDArray[Any]:
    """A row for each of `lengths`, filled up with zeros."""
    width = int(lengths.max(initial=0))
    if len(values) == len(lengths) * width:
        return values.reshape(len(lengths), width)
    rows = np.zeros((len(lengths), width), values.dtype)
    rows[np.arange(width) < lengths[:, None]] = values
    return rows


def stacked(parts: Sequence[NDArray[Any]]) -> NDArray[Any]:
    """The rows of all `parts`, filled up with zeros to the widest."""
    if len(parts) == 1:
        return parts[0]
    if len({part.shape[1:] for part in parts}) > 1:
        width = max(part.shape[1] for part in parts)
        parts = [np.pad(part, ((0, 0), (0, width - part.shape[1]))) for part in parts]
    return np.concatenate(parts)
