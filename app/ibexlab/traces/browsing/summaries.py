"""The means and the spectrum of a campaign's first good rows."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ibexlab.base.errors import InputError
from ibexlab.base.progress import Progress
from ibexlab.traces.analysis.fields import Columns
from ibexlab.traces.analysis.leakage_model import WEIGHT, Leakage
from ibexlab.traces.analysis.prepare import PreparedRows
from ibexlab.traces.attributes import lengths_array
from ibexlab.traces.plan import FIXED_VS_FIXED, RANDOM
from ibexlab.traces.samples import Floats
from ibexlab.traces.store import Batch, Campaign

_FEWEST_FOR_A_SPECTRUM = 8


@dataclass(frozen=True)
class Mean:
    traces: int
    values: Floats


@dataclass(frozen=True)
class Spectrum:
    traces: int
    frequencies: NDArray[np.floating]
    """In periods a sample."""
    amplitudes: Floats
    """The root of the traces' mean power. A sine gives its own amplitude."""


def class_means(
    rows: PreparedRows, samples: range, most: int, by: str | None, progress: Progress
) -> dict[str, Mean]:
    """Of the plan's classes; or with `by`, of each Hamming weight of that byte."""
    campaign, kind = rows.campaign, rows.campaign.attributes.kind
    names = {RANDOM: ["all"], FIXED_VS_FIXED: ["other fixed", "fixed"]}.get(
        kind, ["random", "fixed"]
    )
    if byte := _byte(campaign, by) if by else None:
        names = [f"weight {bits}" for bits in range(9)]
    sums, counts = np.zeros((len(names), len(samples))), np.zeros(len(names), np.int64)
    for batch in _first(rows, samples, most, progress):
        classes = batch.fixed.astype(np.int64)
        if byte:  # as in SNR, the fixed class would only skew its weight's mean
            absent = campaign.values(lengths_array(byte.array), batch.rows) < byte.offsets.stop
            weights = Leakage(WEIGHT)(byte.read(campaign, batch.rows))[:, 0].astype(np.int64)
            classes = np.where(batch.fixed | absent, -1, weights)
        for index in range(len(names)):
            sums[index] += batch.traces[classes == index].sum(axis=0, dtype=np.float64)
            counts[index] += np.count_nonzero(classes == index)
    found = zip(names, counts.tolist(), sums, strict=True)
    if means := {name: Mean(n, total / n) for name, n, total in found if n}:
        return means
    raise InputError(f"None of these rows has a random {by}.", "Take more traces.")


def mean_spectrum(rows: PreparedRows, samples: range, most: int, progress: Progress) -> Spectrum:
    """Of each trace less its mean, under Hann's window."""
    if len(samples) < _FEWEST_FOR_A_SPECTRUM:
        cause = f"A spectrum needs at least {_FEWEST_FOR_A_SPECTRUM} samples."
        raise InputError(cause, "Choose a longer range.")
    window, traces = np.hanning(len(samples) + 1)[:-1], 0
    power: Any = 0.0
    for batch in _first(rows, samples, most, progress):
        centred = batch.traces - batch.traces.mean(axis=1, keepdims=True, dtype=np.float64)
        power += (np.abs(np.fft.rfft(centred * window)) ** 2).sum(axis=0)
        traces += len(centred)
    amplitudes = 2 * np.sqrt(power / traces) / window.sum()
    if len(samples) % 2 == 0:
        amplitudes[-1] /= 2  # half the sample rate has no mirror image
    return Spectrum(traces, np.fft.rfftfreq(len(samples))[1:], amplitudes[1:])


def _first(rows: PreparedRows, samples: range, most: int, progress: Progress) -> Iterator[Batch]:
    for batch in rows.batches(samples, progress=progress, title="Averaging"):
        yield Batch(
            batch.rows[:most], batch.traces[:most], batch.lengths[:most], batch.fixed[:most]
        )
        if (most := most - len(batch.rows)) <= 0:
            return


def _byte(campaign: Campaign, by: str) -> Columns:
    if len((byte := Columns.named(campaign, by)).offsets) != 1:
        cause = f"The means go by one byte, and {by} has more."
        raise InputError(cause, f"Name it as in {byte.field}[0].")
    return byte
