"""Exports, read back by the libraries that their users have; and the public names."""

import json
import resource
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from campaigns import (
    LEAK_IN_CYCLE_20,
    UNEQUAL,
    answer,
    column,
    read_hdf5,
    read_npz,
    read_trs,
    record,
    record_once,
    refusal,
)
from ibexlab import Progress
from ibexlab.traces import Campaign, export_traces

ROOT = Path(__file__).resolve().parents[2]


READERS = {"é.npz": read_npz, "é.h5": read_hdf5, "é.trs": read_trs}


@pytest.fixture(scope="module")
def unequal(tmp_path_factory, simulator):
    inputs = tmp_path_factory.mktemp("inputs") / "inputs.txt"
    inputs.write_text("00aabbcc\n01aabbcc\nfeaabbcc\n")
    return record_once(tmp_path_factory, simulator, UNEQUAL, None, inputs_file=inputs)


@pytest.mark.parametrize(("name", "read"), READERS.items())
def test_traces_keep_their_true_lengths(unequal, tmp_path, name, read):
    campaign, summary = Campaign(unequal), answer("export", unequal, tmp_path / name)
    assert (summary["traces"], summary["samples"]) == (3, 101)

    arrays, notice, settings = read(tmp_path / name)
    assert arrays["lengths"].tolist() == [100, 101, 100]
    assert (arrays["traces"][:, -1] != 0).tolist() == [False, True, False]
    assert arrays["data"][:, 0].tolist() == [0, 1, 0xFE]
    for exported, stored in {"result": "outputs/result", "traces": "", "run_seeds": ""}.items():
        np.testing.assert_array_equal(arrays[exported], column(campaign, stored or exported))
    assert notice.startswith("Simulated and uncalibrated")
    assert json.loads(settings)["plan"]["noise"] == 4


def test_a_stopped_campaign_exports_the_rows_that_it_has(session_of, tmp_path):
    done = []

    def stop_early(step):
        if step.title.startswith("Capturing") and step.done > 1:
            done.append(step.done)
            progress.cancel()

    progress = Progress(stop_early)
    campaign = record(session_of(LEAK_IN_CYCLE_20, progress=progress), tmp_path / "c", 100)
    for name, read in READERS.items():
        assert [export_traces(campaign, tmp_path / name)] == done < [campaign.details["planned"]]
        assert read(tmp_path / name)[0]["traces"].shape == (*done, 40)


@pytest.mark.slow
def test_rows_stay_together_across_chunks(session_of, tmp_path):
    campaign = record(session_of(LEAK_IN_CYCLE_20), tmp_path / "c", 1100)
    for name, read in READERS.items():
        export_traces(campaign, tmp_path / name)
        arrays = read(tmp_path / name)[0]
        assert arrays["rows"].tolist() == list(range(1100))
        np.testing.assert_array_equal(arrays["traces"], column(campaign, "traces"))
        np.testing.assert_array_equal(arrays["data"], column(campaign, "inputs/data"))
    assert "Cannot export" in refusal("export", campaign.folder, tmp_path / "c.csv")
    assert "no folder" in refusal("export", campaign.folder, tmp_path / "none" / "c.h5")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["c.h5", "c.trs"])
def test_an_export_that_fails_leaves_the_old_file(session_of, tmp_path, name):
    campaign = record(session_of(UNEQUAL), tmp_path / "c", 100)
    (tmp_path / name).write_text("old")
    ended = subprocess.run(
        [sys.executable, ROOT / "main.py", "export", campaign.folder, tmp_path / name],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000)),
        capture_output=True,
        text=True,
    )
    assert (ended.returncode, (tmp_path / name).read_text()) == (2, "old")
    assert "has room" in ended.stderr
    assert not list(tmp_path.glob(".*"))


@pytest.mark.slow
def test_numpy_loads_only_when_traces_are_used():
    code = """import sys, ibexlab.cli, ibexlab.traces
from ibexlab.traces import plan
assert "numpy" not in sys.modules
from ibexlab.traces import *
assert t_test and "numpy" in sys.modules"""
    subprocess.run([sys.executable, "-c", code], check=True, cwd=ROOT / "app")
