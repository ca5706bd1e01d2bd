"""A row depends on the seed, its number and the version of the streams, and on nothing else."""

import hashlib
import json
import shutil
import struct
from pathlib import Path

import numpy as np
import pytest
import zarr
from scipy import stats

from campaigns import UNEQUAL, answer, assert_same_rows, column, contents, read_npz, record
from ibexlab import Session
from ibexlab.traces import (
    CaptureOptions,
    CapturePlan,
    layout,
    probe,
    resume_capture,
    samples,
)
from ibexlab.traces.samples import CYCLE, Flips
from ibexlab.traces.schedule import STREAMS

FORMAT_1 = Path(__file__).with_name("format-1.zip")


def probed(runs):
    """Each run has a column for each of the first signals."""
    noted = []
    for run in runs:
        cycles = np.zeros(len(run), CYCLE)
        for name, counts in zip(CYCLE.names, run.T, strict=False):
            cycles[name] = counts
        noted.append(struct.pack("<Q", cycles.nbytes) + cycles.tobytes())
    return Flips(b"".join(noted))


def noise(rows, length, seed=0):
    flips = probed([np.zeros((length, 6), np.uint8)] * len(rows))
    values, _ = flips.samples(CapturePlan(noise=1), rows, seed, STREAMS)
    return values.astype(float).reshape(len(rows), length)


@pytest.mark.parametrize(("seed", "row"), [(0, 0), (7, 12345), ((1 << 63) - 1, 3_999_999_999)])
def test_the_noise_is_box_and_muller_on_numpys_sfc64(seed, row):
    generator = np.random.SFC64()
    start = np.array([seed, row, 0x9E3779B97F4A7C15, 1], np.uint64)
    generator.state = generator.state | {"state": {"state": start}}
    words = generator.random_raw(18 + 50_000)[18:]
    uniform = ((words >> np.uint64(23) | np.uint64(1)) / 2**41).astype(np.float32)
    turn = ((words & np.uint64(0xFFFFFF)) + 0.5) / 2**24 - 0.25
    pairs = np.sqrt(-2 * np.log(uniform.astype(float))) * np.exp(2j * np.pi * turn)
    np.testing.assert_allclose(noise([row], 99_999, seed)[0], pairs.view(float)[:-1], atol=3e-6)


def test_the_noise_is_normal_and_independent_across_samples_rows_and_seeds():
    values = noise(range(20_000), 70)
    assert stats.kstest(values.ravel(), "norm").pvalue > 0.001
    assert abs(stats.kurtosis(values.ravel())) < 0.02
    beside = np.hstack([values[:-1], values[1:], noise(range(19_999), 70, seed=1)])
    for moment in beside, beside**2:
        correlations = np.corrcoef(moment.T) - np.eye(210)
        assert np.abs(correlations).max() < 5.5 / np.sqrt(len(beside))


@pytest.mark.parametrize("flags", [(), ("-O0",), ("-march=native",)], ids=str)
def test_the_noise_is_the_same_to_the_bit_however_it_is_compiled(monkeypatch, flags):
    monkeypatch.setattr(samples, "_FLAGS", samples._FLAGS + flags)
    monkeypatch.setattr(samples, "_library", samples._library.__wrapped__)
    digest = hashlib.sha256(noise(range(100), 1000, seed=5).astype("<f8").tobytes()).hexdigest()
    assert digest[:16] == "87e12c8ea18ea50e"


def test_coins_and_inputs_are_from_shake128(session_of, tmp_path):
    plan = {"kind": "fixed-vs-random", "vary": ["key[1:3]", "data"]}
    campaign = record(session_of(UNEQUAL, seed=9), tmp_path / "c", 40, **plan)
    for row, inputs in enumerate(campaign.inputs_of(np.arange(40))):
        drawn = hashlib.shake_128(struct.pack("<QQ", 9, row)).digest(7)
        assert column(campaign, "fixed")[row] == drawn[0] & 1
        random = {"data": drawn[3:], "key": b"\x0f" + drawn[1:3] + b"\x0f"}
        assert inputs == ({"data": bytes(4), "key": b"\x0f" * 4} if drawn[0] & 1 else random)


@pytest.mark.parametrize("streams", [1, STREAMS])
@pytest.mark.parametrize("factor", [1, 3, 100])
def test_traces_of_any_lengths_are_weighted_and_decimated_each_alone(streams, factor):
    rng = np.random.default_rng(1)
    runs = [
        rng.integers(0, 65, (cycles, 7)) * [1, 1, 1, 1, 1, 1, 9] for cycles in (7, 0, 300, 1, 64, 0)
    ]
    plan = CapturePlan(noise=0, decimate=factor, weights={"operands": 0.1, "instruction": -2})
    values, lengths = probed(runs).samples(plan, range(6), 0, streams)
    powers = [run @ [1, 0.1, 1, 1, 1, -2, 1] for run in runs]
    means = [[p[at : at + factor].mean() for at in range(0, len(p), factor)] for p in powers]
    assert lengths.tolist() == list(map(len, means))
    np.testing.assert_allclose(values, np.concatenate(means), rtol=1e-6, atol=1e-12)


@pytest.mark.slow
def test_neither_engine_nor_jobs_nor_blocks_nor_chunks_change_a_row(
    make_experiment, tmp_path, monkeypatch
):
    experiment = make_experiment(UNEQUAL)
    plan = {"kind": "fixed-vs-random", "decimate": 3, "weights": {"load": 0.1, "result": -0.7}}

    def captured(name, target, jobs=1):
        with Session(experiment, target=target, seed=3) as session:
            return record(session, tmp_path / name, 700, {"jobs": jobs}, **plan).folder

    first = captured("model", "model")
    assert_same_rows(captured("rtl", "rtl"), first)
    monkeypatch.setattr(probe, "_MOST_ROWS_PER_BLOCK", 7)
    monkeypatch.setattr(layout, "_MOST_TRACES_PER_CHUNK", 16)
    monkeypatch.setattr(layout, "_MOST_ROWS_PER_CHUNK", 128)
    assert_same_rows(captured("small", "model"), first)


@pytest.mark.slow
def test_worker_processes_give_the_same_rows(make_experiment, tmp_path, monkeypatch):
    reference = f"""import os, pathlib, time
folder = pathlib.Path({str(tmp_path)!r})
def reference(inputs, parameters):
    (folder / f"{{os.getpid()}}.pid").touch()
    if (folder / "wait").exists() and len(list(folder.glob("*.pid"))) < 2:
        time.sleep(0.01)
    return inputs["data"]"""
    with Session(make_experiment(UNEQUAL | {"reference.py": reference})) as session:
        record(session, tmp_path / "one", 3000)
        record(session, tmp_path / "two", 1)
    (tmp_path / "wait").touch()
    resume_capture(tmp_path / "two", CaptureOptions(3000, jobs=2))
    assert len(list(tmp_path.glob("*.pid"))) == 2
    assert_same_rows(tmp_path / "two", tmp_path / "one")


@pytest.mark.parametrize("target", ["model", "rtl"])
def test_a_campaign_of_the_first_release_resumes_to_the_rows_that_it_gave(tmp_path, target):
    shutil.unpack_archive(FORMAT_1, tmp_path)
    released = contents(tmp_path)
    zarr.open_group(tmp_path, mode="r+").attrs["rows"] = 5
    done = resume_capture(tmp_path, target=target)
    np.testing.assert_equal(contents(tmp_path), released)
    later = ", by the model from row 5" * (target == "model")
    assert dict(done.settings())["target"] == f"simulated on ibex, by the RTL{later}"


@pytest.mark.slow
def test_reports_name_each_engine_that_made_rows(tmp_path):
    start = ["capture", "masking", "--plan", "fixed-vs-random", "--resume", "--traces"]
    assert answer(*start, 90, "--out", tmp_path / "whole")["provenance"]["engine"] == "model"
    for traces, target in (20, "rtl"), (20, "model"), (30, "rtl"), (60, "sim"), (90, "rtl"):
        answer(*start, traces, "--out", tmp_path / "c", "--target", target)
    assert_same_rows(tmp_path / "c", tmp_path / "whole")
    report = answer("analyze", tmp_path / "c", "ttest", status=1)
    assert report["provenance"]["engine"] == "model+rtl"
    by = "by the RTL, by the model from row 30, by the RTL from row 60"
    assert report["settings"]["target"] == f"simulated on ibex, {by}"
    answer("export", tmp_path / "c", tmp_path / "c.npz")
    exported = json.loads(read_npz(tmp_path / "c.npz")[2])
    assert exported["provenance"]["engine"] == "model+rtl"
    assert [one["row"] for one in exported["later_engines"]] == [30, 60]
