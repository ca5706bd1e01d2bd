"""The rehearsal scope, and the preview on it."""

import numpy as np
import pytest
from scipy import signal

from calling import ibexlab
from ibexlab import traces
from ibexlab.base.errors import InputError, TargetError
from ibexlab.traces.scopes import MissedTriggerError, Span, open_scope

CLEAN = {"jitter": 0, "missed": 0, "noise": 0}


def plan(end_cycle=300, **options):
    return traces.CapturePlan(scope="demo", scope_options=options, end_cycle=end_cycle)


def record(flips, seed=0, **options):
    scope = open_scope("demo", {name: str(value) for name, value in options.items()})
    scope.configure(Span(50_000_000, 0, len(flips)))
    scope.arm()
    scope.feed(np.array(flips), 0, [seed])
    return scope.read()


@pytest.mark.parametrize(("per_cycle", "megahertz"), [(1, 40), (4, 40), (5, 3)])
def test_a_record_is_the_quantised_low_pass_of_the_flips(per_cycle, megahertz):
    flips = np.random.default_rng(0).integers(0, 250, 200)
    taken = record(flips, **CLEAN, gain=20, samples_per_cycle=per_cycle, bandwidth=megahertz)
    fine = flips.repeat(2 * per_cycle)
    seconds = np.arange(len(fine)) / (2 * per_cycle * 50e6)
    low_pass = [1], [1 / (2e6 * np.pi * megahertz), 1]
    expected = (signal.lsim(low_pass, fine, seconds, interp=False)[1][1::2] - 32) * 0.005
    assert np.abs(taken.samples - expected.clip(-0.5, 127 / 256)).max() < 0.51 / 256
    assert np.array_equal(taken.samples * 256, np.rint(taken.samples * 256))
    assert taken.clipped[expected > 0.5].all() and not taken.clipped[expected < 0.49].any()
    assert 0 < taken.clipped.sum() < len(expected)


@pytest.mark.slow
def test_jitter_has_its_stated_size_and_grows_off_the_middle_of_the_edge():
    def edges(**options):
        step = [0] * 100 + [64] * 100
        shots = (record(step, seed, missed=0, noise=0, **options) for seed in range(400))
        return np.array([np.argmax(shot.samples > 0) / 4 for shot in shots])

    assert edges(jitter=2).std() == pytest.approx(2, rel=0.1)
    assert edges(jitter=2).mean() == pytest.approx(100, abs=0.5)
    assert edges(jitter=2, level=0.48).std() == pytest.approx(4, rel=0.1)
    with pytest.raises(MissedTriggerError):
        record([1] * 10, level=3.4)


@pytest.mark.slow
def test_a_resumed_campaign_has_the_rows_of_an_unbroken_one(tmp_path):
    flaky, rows = plan(missed=0.3), np.arange(40)
    whole = traces.capture_traces("aes", tmp_path / "a", flaky, traces.CaptureOptions(40)).campaign
    traces.capture_traces("aes", tmp_path / "b", flaky, traces.CaptureOptions(17))
    resumed = traces.resume_capture(tmp_path / "b", traces.CaptureOptions(40)).campaign
    for name in "traces", "retries":
        assert np.array_equal(whole.values(name, rows), resumed.values(name, rows))
    assert 5 < whole.values("retries", rows).sum() < 40
    other = traces.capture_traces("aes", tmp_path / "c", flaky, traces.CaptureOptions(2), seed=1)
    assert not np.array_equal(
        whole.values("traces", rows[:2]), other.campaign.values("traces", rows[:2])
    )


def test_each_row_is_of_its_own_input_and_all_is_marked_as_simulated(tmp_path):
    options = CLEAN | {"missed": 0.3, "bandwidth": 1000, "samples_per_cycle": 1, "gain": 16}
    probed, few = traces.CapturePlan(noise=0, end_cycle=300), traces.CaptureOptions(10)
    flips = traces.capture_traces("aes", tmp_path / "p", probed, few).campaign
    done = traces.capture_traces("aes", tmp_path / "d", plan(**options), few)
    ours, theirs = (each.values("traces", np.arange(10)) for each in (done.campaign, flips))
    assert np.abs(ours - (theirs - 32) * 0.0005 * 10**0.8).max() < 0.51 / 256

    report = done.to_json()
    assert report["simulated"] and "rehearsal scope" in report["notice"]
    assert "Simulated traces" in done.verdict
    assert all("Simulated" in figure.y.title for figure in done.figures().values())
    assert ibexlab("export", tmp_path / "d", file := tmp_path / "d.trs", "--json")[1]["simulated"]
    assert b"rehearsal scope" in file.read_bytes()


def test_the_preview_measures_jitter_clipping_and_misses():
    seen = traces.preview_traces("aes", plan(jitter=2, missed=0.25), shots=300)
    assert seen.jitter == pytest.approx(2, rel=0.15)
    assert (seen.clipped, len(seen.shots)) == (0, 300) and 50 < seen.missed < 100
    steady = traces.preview_traces("aes", plan(jitter=0, missed=0))
    assert steady.jitter == 0 and not steady.remarks()
    assert traces.preview_traces("aes", plan(gain=30, missed=0)).clipped == 32
    drowned = traces.preview_traces("aes", plan(noise=1000, gain=-20))
    assert drowned.jitter is None and "flat" in drowned.remarks()[0]
    assert traces.preview_traces("aes", shots=4).jitter == 0


@pytest.mark.parametrize("start", [-20, 16, 60])
def test_the_gain_is_found_from_anywhere(start):
    seen = traces.preview_traces("aes", plan(gain=start), auto_gain=True)
    assert not seen.clipped and 0.65 < seen.peak < 0.9
    assert float(seen.plan.scope_options["gain"]) == seen.gain


def test_no_gain_is_made_up(plug_in):
    with pytest.raises(TargetError, match="no trigger"):
        traces.preview_traces("aes", plan(level=5), auto_gain=True)
    with pytest.raises(InputError, match="cannot be set from here"):
        traces.preview_traces("aes", plug_in().plan(), auto_gain=True)


@pytest.mark.slow
def test_the_command_saves_its_figure_and_the_gain(tmp_path):
    files = "--chart", tmp_path / "p.svg", "--save-setup", tmp_path / "s.toml"
    status, report, _ = ibexlab(
        "preview", "aes", "--scope", "demo", "--auto-gain", *files, "--json"
    )
    assert (status, report["simulated"], report["shots"]) == (0, True, 32)
    assert "Simulated" in (tmp_path / "p.svg").read_text()
    saved = traces.SavedSetup.load(tmp_path / "s.toml")
    assert float(saved.plan.scope_options["gain"]) == report["gain"]
    dead = "--setup", tmp_path / "s.toml", "--scope-option", "level=-1"
    status, report, _ = ibexlab("preview", "aes", *dead, "--json")
    assert (status, report["missed"], report["jitter"]) == (1, 32, None)
