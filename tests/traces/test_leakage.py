"""What the bundled experiments must show, through the command line."""

from pathlib import Path

import numpy as np
import pytest

from calling import ibexlab
from campaigns import LEAK_IN_CYCLE_20, UNEQUAL, answer, assembly, column, record, refusal
from ibexlab import InputError
from ibexlab.traces import Campaign, attack_aes, correlate, signal_to_noise, t_test
from ibexlab.traces.analysis import points

KEY = "2b7e151628aed2a6abf7158809cf4f3c"
TWO_CLASSES = ("--plan", "fixed-vs-random")


def captured(folder, experiment, traces, *options):
    assert answer("capture", experiment, "--out", folder, "--traces", traces, *options)
    return folder


def source_of(leak):
    return Path(leak["file"]).read_text().splitlines()[leak["line"] - 1]


@pytest.fixture(scope="module")
def aes(tmp_path_factory):
    first_round = "--cycles", ":200", "--field", f"key={KEY}"
    return captured(tmp_path_factory.mktemp("aes"), "aes", 2000, *first_round)


@pytest.mark.slow
def test_cpa_recovers_the_whole_key(aes):
    found = answer("analyze", aes, "cpa")
    assert (found["key"], found["true_key"], found["match"]) == (KEY, KEY, True)
    assert [step["traces"] for step in found["ranks"]] == [10, 20, 50, 100, 200, 500, 1000, 2000]
    assert found["ranks"][0]["log2_product"] > 50
    assert found["ranks"][-1]["ranks"] == [1] * 16


def test_a_key_that_is_named_as_the_truth_is_taken_where_the_attack_meets_it(aes):
    plain = answer(
        "analyze", aes, "cpa", "--by", "data[2:4]", "--truth", "key", "--samples", ":150"
    )
    assert (plain["true_key"], plain["match"]) == (KEY[4:8], True)
    last = correlate(Campaign(aes), attack="aes-last-round", truth="key", samples=(0, 1))
    assert last.true_key.hex() == "d014f9a8c9ee2589e13f0cc8b6630ca6"  # FIPS 197, appendix A.1


def test_rows_may_be_asked_for_in_any_order_but_must_exist(aes):
    campaign, rows = Campaign(aes), np.array([3, 1, 5])
    assert (campaign.values("inputs/data", rows) == column(campaign, "inputs/data")[rows]).all()
    for row in -1, campaign.rows:
        with pytest.raises(InputError, match=f"has no row {row:,}"):
            campaign.inputs_of(np.array([row]))


def test_several_passes_give_what_one_does(aes, monkeypatch):
    campaign, options = Campaign(aes), {"by": "data[2:4]", "samples": (5, 150)}
    key, ratios = attack_aes(campaign, **options), signal_to_noise(campaign, **options)
    assert key.key.hex() == KEY[4:8]
    assert ratios.snr.max() > 3 * ratios.floor
    monkeypatch.setattr(points, "_MOST_SUMS", 256 * 2 * 40)
    in_passes = attack_aes(campaign, **options)
    assert in_passes.scores == pytest.approx(key.scores)
    assert (in_passes.peaks == key.peaks).all()
    assert signal_to_noise(campaign, **options).snr == pytest.approx(ratios.snr)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["ttest"], "only random inputs"),
        (["cpa", "--by", "key"], "does not vary"),
        (["snr", "--by", "dta"], "no field"),
        (["snr", "--by", "data[8:20]"], "has 16 bytes"),
        (["snr", "--samples", "9000:"], "holds none"),
        (["snr", "--samples", "x"], "not a range"),
        (["cpa", "--pairs"], "do not go with"),
    ],
)
def test_an_analysis_that_cannot_be_done_says_why(aes, arguments, message):
    assert message in refusal("analyze", aes, *arguments)


@pytest.mark.slow
def test_the_t_test_finds_the_leak_of_aes(tmp_path):
    live = answer("capture", "aes", "--out", tmp_path, "--traces", 300, *TWO_CLASSES)
    found = answer("analyze", tmp_path, "ttest", status=1)
    assert found["max_t"] == abs(found["leaks"][0]["t"]) > 3 * found["threshold"] > 3 * 4.5
    assert (live["max_t"], live["threshold"]) == pytest.approx((found["max_t"], found["threshold"]))
    assert (live["traces"], live["samples"]) == (300, answer("run", "aes")["windows"][1]["cycles"])
    assert tmp_path in Path(found["leaks"][0]["file"]).parents
    assert source_of(found["leaks"][0]).strip()
    # The fixed class is of no use to CPA, which must not claim its traces.
    assert answer("analyze", tmp_path, "cpa")["traces"] == found["classes"]["random"] < 200


def test_cpa_says_which_bytes_it_cannot_know(tmp_path):
    captured(tmp_path, "aes", 20, "--vary", "data[0:14]", "--cycles", ":50")
    assert "14, 15" in answer("analyze", tmp_path, "cpa")["warnings"][0]


def test_fixed_against_fixed_shows_no_leak(tmp_path):
    captured(tmp_path, "aes", 500, "--plan", "fixed-vs-fixed")
    for options in [], ["--order", 2], ["--pairs", "--samples", ":200"]:
        found = answer("analyze", tmp_path, "ttest", *options)
        assert found["max_t"] > 2
        assert not found["leaks"]


@pytest.mark.slow
def test_nor_does_it_on_a_very_long_window(session_of, tmp_path):
    loop = assembly("li a2, 25000\n1: addi a2, a2, -1\nbnez a2, 1b")
    campaign = record(session_of(loop), tmp_path / "c", 30, kind="fixed-vs-fixed")
    found = t_test(campaign)
    assert found.curve.points == campaign.samples >= 100_000
    assert found.curve.max_t > 4.5, "the plain threshold would raise a false alarm"
    assert not found.leaks


def test_unequal_lengths_draw_a_warning(session_of, tmp_path):
    campaign = record(session_of(UNEQUAL), tmp_path / "c", 80, kind="fixed-vs-random")
    assert "differ in length" in t_test(campaign).warnings[0]
    assert sum(t_test(campaign, pairs=True).curve.traces) == 80


@pytest.mark.slow
def test_everything_shown_says_simulated(make_experiment, tmp_path):
    experiment, out = make_experiment(LEAK_IN_CYCLE_20), tmp_path / "c"
    for command in (
        ["capture", experiment, "--out", out, "--traces", 600, *TWO_CLASSES, "--resume"],
        *(["analyze", out, statistic] for statistic in ("ttest", "snr", "cpa")),
        ["export", out, tmp_path / "c.npz"],
    ):
        assert "Simulated and uncalibrated" in " ".join(ibexlab(*command)[1].split())
        assert ibexlab(*command, "--json")[1]["simulated"] is True


def masking(folder, version, traces, *options):
    return captured(
        folder, "masking", traces, "--set", f"VERSION={version}", *TWO_CLASSES, *options
    )


def test_the_masked_gadget_leaks_at_its_line(tmp_path):
    found = answer("analyze", masking(tmp_path, "leaking", 300), "ttest", "--split", status=1)
    (leak,) = found["leaks"]
    assert "this line leaks" in source_of(leak)
    assert min(abs(found["signals"][name]) for name in ("operands", "result")) > 20
    assert max(abs(found["signals"][name]) for name in ("registers", "load", "instruction")) < 4.5


@pytest.mark.parametrize("traces", [5000, pytest.param(100_000, marks=pytest.mark.slow)])
def test_its_repair_leaks_only_at_second_order(tmp_path, traces):
    masking(tmp_path, "repaired", traces)
    assert answer("analyze", tmp_path, "ttest")["traces"] == traces
    found = answer("analyze", tmp_path, "ttest", "--pairs", status=1)
    assert any("share1, share1" in source_of(leak["with"]) for leak in found["leaks"])


def test_the_repair_fails_without_masks(tmp_path):
    masking(tmp_path, "repaired", 200, "--rng", "zero")
    assert answer("analyze", tmp_path, "ttest", status=1)["leaks"]


def test_the_peaks_of_noise_stay_below_the_ceiling_and_those_of_a_leak_do_not(aes):
    campaign = Campaign(aes)
    leak = signal_to_noise(campaign, samples=(0, 150))
    assert leak.snr.max() > leak.ceiling
    assert f"above the {leak.ceiling:.3f}" in leak.verdict
    # The first round knows nothing of the ciphertext.
    noise = signal_to_noise(campaign, by="result", samples=(0, 150))
    assert 1.2 * noise.floor < noise.snr.max() < noise.ceiling < 1.7 * noise.floor
    assert "shows no leak" in noise.verdict
