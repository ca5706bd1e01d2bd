"""The bounds on a whole key's rank, against counting every key and against SCALib."""

import functools

import numpy as np
import pytest

from ibexlab.traces.analysis.key_rank import rank_bounds


@pytest.mark.parametrize("bins", [1, 7, 2048])
def test_the_bounds_enclose_the_rank_of_every_small_key(bins):
    rng = np.random.default_rng(bins)
    for case in range(200):
        parts, guesses = rng.integers(1, 5), rng.integers(2, 12)
        # Whole numbers make many ties, which count against the key.
        scores = rng.integers(0, 10**6 if case % 2 else 4, (parts, guesses)).astype(float)
        truth = rng.integers(0, guesses, parts)
        every = functools.reduce(np.add.outer, scores)
        rank = (every >= every[tuple(truth)]).sum()
        low, high = rank_bounds(scores, truth, bins)
        assert 1 <= low <= rank <= high <= every.size
        assert bins < 2048 or not case % 2 or high <= 1.1 * low + 1


@pytest.mark.parametrize("advantage", [0, 1.5, 3, 20])
def test_they_agree_with_scalibs_on_128_bits(advantage):
    peer = pytest.importorskip("scalib.postprocessing")
    rng = np.random.default_rng(1)
    scores, truth = rng.standard_normal((16, 256)), rng.integers(0, 256, 16)
    scores[range(16), truth] += advantage
    low, high = rank_bounds(scores, truth)
    costs = scores.max(axis=1, keepdims=True) - scores
    least, _, most = peer.rank_accuracy(costs, truth, acc_bit=1, max_nb_bin=1 << 14)
    assert least <= low <= high <= min(most, 1.5 * low)
    assert most <= 2 * least or advantage == 1.5  # there its own bounds stay 17 bits apart
