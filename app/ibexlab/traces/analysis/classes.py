"""Traces summed by the value of a byte: all that SNR and CPA need, however many there are."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import fdtri

from ibexlab.traces.analysis.ciphers.aes import SBOX
from ibexlab.traces.analysis.leakage_model import WEIGHT, Leakage
from ibexlab.traces.samples import Floats

_SAMPLES_AT_ONCE = 128  # so that they stay in the processor's cache for all the variables


class ClassSums:
    def __init__(self, variables: int, width: int) -> None:
        self.traces = 0
        self._origin = np.zeros(width)  # the first trace; sums are of the distance to it
        self._counts = np.zeros((variables, 256))
        self._sums = np.zeros((variables, 256, width))
        self._squares = np.zeros(width)

    def add(self, traces: NDArray[np.float32], labels: NDArray[np.uint8]) -> None:
        """`labels` has a row a trace, and a column a variable. Thousands at once are quickest."""
        if not self.traces:
            self._origin[:] = traces[0]
        variables = len(self._counts)
        classes = (labels + 256 * np.arange(variables)).ravel()
        self.traces += len(traces)
        self._counts += np.bincount(classes, minlength=256 * variables).reshape(variables, 256)
        # A row for each class of each variable, with a 1 for each trace that is in it.
        places = classes, np.arange(len(traces)).repeat(variables)
        members = csr_array((np.ones(len(classes)), places), (256 * variables, len(traces)))
        for start in range(0, len(self._origin), _SAMPLES_AT_ONCE):
            part = slice(start, start + _SAMPLES_AT_ONCE)
            values = traces[:, part] - self._origin[part]
            self._squares[part] += np.einsum("ij,ij->j", values, values)
            self._sums[:, :, part] += (members @ values).reshape(variables, 256, -1)

    @property
    def classes(self) -> int:
        """How many values the most varied byte has taken."""
        return int((self._counts > 0).sum(axis=1).max())

    def seen(self, variable: int) -> NDArray[np.bool_]:
        """Which values it has taken."""
        return np.asarray(self._counts[variable] > 0)

    @property
    def constant_variables(self) -> list[int]:
        return np.flatnonzero((self._counts > 0).sum(axis=1) < 2).tolist()

    @property
    def varying_samples(self) -> int:
        return int(np.count_nonzero(self._squares))

    def _total_and_variation(self) -> tuple[Floats, Floats]:
        total = self._sums[0].sum(axis=0)
        return total, np.maximum(self._squares - total**2 / self.traces, 0)

    def snr(self) -> Floats:
        """By variable and sample: the variance of the classes' means over that within them."""
        total, variation = self._total_and_variation()
        shares = 1 / np.maximum(self._counts, 1)
        between = (
            np.einsum("vc,vcs,vcs->vs", shares, self._sums, self._sums) - total**2 / self.traces
        )
        # Without noise the ratio is infinite; this caps it at about a billion.
        within = np.maximum(variation - between, 1e-9 * variation)
        return ratio(np.maximum(between, 0), within)

    def snr_of_noise(self, chance: float) -> tuple[float, float]:
        """What noise alone gives at one point: on average, and with that chance or less."""
        between, within = self.classes - 1, self.traces - self.classes
        # F's upper quantile is the inverse of this lower one, which keeps a tiny chance exact.
        return between / within, between / within / float(fdtri(within, between, chance))

    def correlations(self, variable: int, model: Floats) -> Floats:
        """Pearson's, by guess and sample. `model` has a row a guess, and a column a class."""
        counts = self._counts[variable]
        centred = model - (model @ counts / self.traces)[:, None]  # exactly 0 for a constant byte
        scale = np.sqrt(np.outer(centred**2 @ counts, self._total_and_variation()[1]))
        return ratio(centred @ self._sums[variable], scale)


def ratio(numerator: Floats, denominator: Floats) -> Floats:
    """Zero where nothing varies."""
    quotient = np.zeros_like(denominator)
    np.divide(numerator, denominator, where=denominator > 0, out=quotient)
    return quotient


def aes_first_round_model(leakage: Leakage | None = None) -> Floats:
    """What leaks of the S-box's output, by default its weight: by key byte and plaintext byte."""
    leaked = (leakage or Leakage(WEIGHT))(SBOX).astype(np.float64)
    return leaked[np.bitwise_xor.outer(np.arange(256), np.arange(256))]
