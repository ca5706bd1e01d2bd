"""The streaming statistics, against SCALib, SciPy and the formulas in plain NumPy."""

import numpy as np
import pytest
from scipy import stats

from ibexlab.traces.analysis.classes import ClassSums, aes_first_round_model
from ibexlab.traces.analysis.welch import LARGEST_T, PairTest, TTest, threshold
from ibexlab.traces.store import Batch

ROWS, WIDTH = 3072, 12
_rng = np.random.default_rng(1)
FIXED = _rng.random(ROWS) < 0.4
# Every value equally often: SCALib's correlation assumes so.
LABELS = np.transpose([_rng.permutation(ROWS) for _ in range(2)]).astype(np.uint8)
TRACES = _rng.integers(-200, 200, (ROWS, WIDTH), np.int16)
TRACES[FIXED, 1] += 30
TRACES[FIXED, 2] //= 2
TRACES[FIXED, 4] = TRACES[FIXED, 3]
TRACES[:, 5] += LABELS[:, 0]


def fed(test, traces=TRACES, lengths=None):
    lengths = np.full(ROWS, WIDTH) if lengths is None else lengths
    for rows in np.split(np.arange(ROWS), [1, 3, 700, 701]):
        test.add(Batch(rows, traces[rows].astype(np.float32), lengths[rows], FIXED[rows]))
    return test.curve()


def summed():
    sums = ClassSums(2, WIDTH)
    for rows in np.split(np.arange(ROWS), [1, 700]):
        sums.add(TRACES[rows].astype(np.float32), LABELS[rows])
    return sums


def welch(one, other):
    spread = one.var(axis=0) / len(one) + other.var(axis=0) / len(other)
    return (one.mean(axis=0) - other.mean(axis=0)) / np.sqrt(spread)


def centred_classes():
    return [part - part.mean(axis=0) for part in (TRACES[FIXED], TRACES[~FIXED])]


@pytest.mark.parametrize("offset", [0, 8_000_000])
def test_t_is_welchs_whatever_the_offset(offset):
    traces, centred = TRACES.astype(float) + offset, centred_classes()
    np.testing.assert_allclose(fed(TTest(1), traces).t, welch(TRACES[FIXED], TRACES[~FIXED]), 1e-6)
    np.testing.assert_allclose(fed(TTest(2), traces).t, welch(*(c**2 for c in centred)), 1e-6)
    pairs = fed(PairTest(WIDTH), traces)
    products = (c[:, :, None] * c[:, None, :] for c in centred)
    np.testing.assert_allclose(pairs.t, np.triu(welch(*products)), 1e-6)
    assert pairs.points == 78


def test_all_agree_with_scalib():
    metrics, attacks = (pytest.importorskip(f"scalib.{name}") for name in ("metrics", "attacks"))
    peer = metrics.Ttest(2)
    peer.fit_u(TRACES, (~FIXED).astype(np.uint16))
    np.testing.assert_allclose([fed(TTest(1)).t, fed(TTest(2)).t], peer.get_ttest(), 1e-6)

    sums, labels, model = summed(), LABELS.astype(np.uint16, order="C"), aes_first_round_model()
    peer = metrics.SNR(256, use_64bit=True)
    peer.fit_u(TRACES, labels)
    np.testing.assert_allclose(sums.snr(), peer.get_snr(), 1e-6)

    peer = attacks.Cpa(256, attacks.Cpa.Xor, use_64bit=True)
    peer.fit_u(TRACES, labels)
    expected = peer.get_correlation(np.tile(model[0][None, :, None], (2, 1, WIDTH)))
    expected *= np.sqrt((ROWS - 1) / ROWS)  # it mixes the two ways to estimate a variance
    np.testing.assert_allclose([sums.correlations(v, model) for v in (0, 1)], expected, atol=1e-9)


def test_snr_and_correlation_follow_their_definitions():
    sums, model = ClassSums(1, WIDTH), aes_first_round_model()
    traces, labels = TRACES[:700], LABELS[:700, 0]  # classes of unequal size, and some empty
    sums.add(traces.astype(np.float32), labels[:, None])
    means = np.array([traces[labels == label].mean(axis=0) for label in labels])
    np.testing.assert_allclose(sums.snr()[0], means.var(axis=0) / (traces - means).var(axis=0))
    expected = np.corrcoef(model[0x2B, labels], traces.T)[0, 1:]
    np.testing.assert_allclose(sums.correlations(0, model)[0x2B], expected)
    # FIPS 197: the S-box takes 00 to 63, 53 to ed and 52 to 00.
    assert model[0x10, [0x10, 0x43, 0x42]].tolist() == [4, 6, 0]


def test_padding_is_not_taken_for_samples():
    lengths = np.where(np.arange(ROWS) % 4, WIDTH - 1, WIDTH - 3)
    lengths[::100] = WIDTH
    curve = fed(TTest(1), TRACES * (np.arange(WIDTH) < lengths[:, None]), lengths)
    long = lengths >= WIDTH - 1
    assert curve.t[-2] == pytest.approx(welch(TRACES[long & FIXED], TRACES[long & ~FIXED])[-2])
    assert (curve.t[-1], curve.points) == (0, WIDTH - 1)


def test_constant_samples_give_numbers():
    traces = np.full((ROWS, WIDTH), 0.1)
    traces[FIXED, 0] = 0.3
    assert fed(TTest(1), traces).t.tolist() == [LARGEST_T] + [0] * (WIDTH - 1)
    assert not fed(TTest(2), traces).t.any()
    assert not fed(PairTest(WIDTH), traces).t.any()


@pytest.mark.parametrize("points", [1, 1000, 10**7])
@pytest.mark.parametrize("traces", [10, 50, 1000, 10**7])
def test_the_threshold_is_students_with_bonferronis_correction(points, traces):
    students = threshold(points, traces) * np.sqrt((traces - 1) / traces)
    assert points * stats.t.sf(students, traces - 1) == pytest.approx(stats.norm.sf(4.5))
    assert threshold(points, traces) >= 4.5


@pytest.mark.parametrize(
    ("points", "of_release"),
    [(1, (5.09, 4.55, 4.50)), (1000, (7.07, 5.90, 5.80)), (10**6, (9.06, 7.04, 6.86))],
)
def test_the_thresholds_are_those_that_the_first_release_listed(points, of_release):
    found = [threshold(points, traces) for traces in (50, 500, 50_000)]
    assert found == pytest.approx(of_release, abs=0.011)


def test_noise_exceeds_its_ceiling_as_often_as_was_asked():
    rng, sums = np.random.default_rng(2), ClassSums(1, 20_000)
    labels = rng.integers(0, 8, (20, 1), np.uint8)
    sums.add(rng.standard_normal((20, 20_000), np.float32), labels)
    assert (sums.snr() > sums.snr_of_noise(0.05)[1]).mean() == pytest.approx(0.05, abs=0.005)
