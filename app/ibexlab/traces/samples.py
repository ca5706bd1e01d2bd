"""Making the samples of many traces at once. hw/probe/samples.cpp does the probe's arithmetic.

Traces may differ in length, so until they are `padded` they lie one after the other in one array.
"""

from __future__ import annotations

import ctypes
import functools
import struct
from collections.abc import Iterator, Sequence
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
from ibexlab.traces.plan import CORE_SIGNALS, SIGNALS, CapturePlan

Samples = NDArray[np.float32]
Floats = NDArray[np.float64]
Lengths = NDArray[np.int64]

_SOURCE = paths.HARDWARE / "probe" / "samples.cpp"
_LIBRARY = "library.so"
_FLAGS = "-std=c++17", "-O3", "-ffp-contract=off", "-fno-math-errno", "-fPIC", "-shared"
_FLOATS, _DOUBLES, _INTEGERS = (ndpointer(kind, flags="C") for kind in ("f4", "f8", "i8"))
_ROWS = c_char_p, _INTEGERS, _INTEGERS, _INTEGERS, c_size_t
_SIGNATURES: Signatures = {
    "make_samples": (None, [*_ROWS, _DOUBLES, c_double, c_uint64, c_size_t, _FLOATS])
}
_SIZE = struct.Struct("<Q")
CYCLE = np.dtype([(name, "u1" if name in CORE_SIGNALS else "<u2") for name in SIGNALS])
"""How the probe notes the flips of one cycle."""


@functools.cache
def _library() -> ctypes.CDLL:
    def build_into(folder: Path) -> None:
        output_of([HOST_CXX.find(), *_FLAGS, _SOURCE, "-o", folder / _LIBRARY])

    key = [HOST_CXX.fingerprint(), cache.digest_files([_SOURCE]), *_FLAGS]
    return load(cache.entry("probes", key, build_into, Progress()) / _LIBRARY, _SIGNATURES)


class Flips:
    """What the probe has `observed`: for each run a size in bytes, and then that many counts."""

    def __init__(self, observed: bytes) -> None:
        offsets, sizes, position = [], [], 0
        while position < len(observed):
            (size,) = _SIZE.unpack_from(observed, position)
            offsets.append(position + _SIZE.size)
            sizes.append(size)
            position += _SIZE.size + size
        self._observed, self._offsets = observed, np.array(offsets, np.int64)
        self._cycles = np.array(sizes, np.int64) // CYCLE.itemsize

    def __iter__(self) -> Iterator[NDArray[np.uint16]]:
        """How many bits flipped in each run: a row a cycle, a column a signal."""
        for offset, cycles in zip(self._offsets, self._cycles, strict=True):
            counts = np.frombuffer(self._observed, CYCLE, cycles, offset)
            yield np.stack([counts[name] for name in SIGNALS], axis=1)

    def samples(
        self, plan: CapturePlan, rows: Sequence[int], seed: int, streams: int
    ) -> tuple[Samples, Lengths]:
        """The traces of the runs, which are those `rows`, with the noise of those `streams`."""
        assert len(rows) == len(self._cycles), "the probe has seen each run once"
        weights = np.array([plan.weights.get(name, 1) for name in SIGNALS], np.float64)
        lengths = -(-self._cycles // plan.decimate)
        if streams == 1:
            traces = [
                decimated(
                    _power_of_version_1(counts, weights, plan.noise, seed, row), plan.decimate
                )
                for row, counts in zip(rows, self, strict=True)
            ]
            return np.concatenate(traces), lengths
        samples = np.empty(lengths.sum(), np.float32)
        runs = self._observed, self._offsets, self._cycles, np.array(rows, np.int64), len(rows)
        _library().make_samples(*runs, weights, plan.noise, seed, plan.decimate, samples)
        return samples, lengths


def _power_of_version_1(
    counts: NDArray[np.uint16], weights: NDArray[np.float64], noise: float, seed: int, row: int
) -> NDArray[np.float64]:
    power = np.zeros(len(counts))
    # Signal by signal and not by BLAS, whose rounding differs between computers.
    for weight, column in zip(weights, counts.T.astype(np.float64), strict=True):
        power += weight * column
    rng = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=[row]))
    return power + noise * rng.standard_normal(len(power))


def decimated(samples: NDArray[Any], factor: int) -> Samples:
    """The mean of each `factor` samples; the last may be of fewer."""
    if factor == 1 or not len(samples):
        return samples.astype(np.float32)
    starts = np.arange(0, len(samples), factor)
    sums = np.add.reduceat(samples, starts, dtype=np.float64)
    return np.asarray(sums / np.diff(starts, append=len(samples)), np.float32)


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
