"""A campaign loses nothing: through faults, kills, full disks, edits and other writers."""

import contextlib
import json
import resource
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
import zarr

from campaigns import (
    LEAK_IN_CYCLE_20,
    LEAKING_LINE,
    answer,
    assembly,
    assert_same_rows,
    checked,
    column,
    contents,
    record,
    refusal,
)
from ibexlab import InputError, Progress, Session
from ibexlab.traces import Campaign, CaptureOptions, Mark, resume_capture, t_test
from ibexlab.traces.samples import Flips
from ibexlab.traces.writer import Writer

MAIN = Path(__file__).resolve().parents[2] / "main.py"
FORMAT_1 = Path(__file__).with_name("format-1.zip")
ROWS, FEW_ROWS = 50_000, 5000

# By the first byte's lowest three bits. 0, 6 and 7 are good.
FAULTY = checked("""
    andi a2, a1, 7
    li a3, 1; bne a2, a3, 1f; sw zero, 0(a0)
1:  li a3, 2; bne a2, a3, 1f; li a0, 5; ret
1:  li a3, 3; bne a2, a3, 1f; ebreak
1:  li a3, 4; 2: beq a2, a3, 2b
    li a3, 5; bne a2, a3, 1f; li a0, 0; ret
1:""")
MARKS = [Mark.WRONG_OUTPUT, Mark.FAILED, Mark.TRAP, Mark.TIMEOUT, Mark.NOT_MEASURED]


def test_faults_are_stored_with_their_inputs_and_not_analysed(session_of, tmp_path):
    session = session_of(FAULTY, max_cycles=50_000)
    campaign = record(session, tmp_path / "c", 150, {"max_faults": 99}, kind="fixed-vs-random")
    marks = column(campaign, "marks")
    expected = np.array([0, *MARKS, 0, 0])[column(campaign, "inputs/data")[:, 0] & 7]
    assert marks.tolist() == expected.tolist()
    assert set(marks) == set(Mark)
    assert campaign.faults == np.count_nonzero(marks)
    assert (campaign.folder / "events.log").read_text().count("is marked") == campaign.faults

    assert campaign.samples == campaign.shortest == campaign.details["window_cycles"]
    assert column(campaign, "lengths").max() < 2000, "a hang is not recorded up to the limit"
    found = t_test(campaign, pairs=True).to_json()
    assert (found["traces"], found["left_out"]) == (150 - campaign.faults, campaign.faults)
    assert not any("differ in length" in warning for warning in found["warnings"])
    for options, rows in ([], found["traces"]), (["--with-faults"], 150):
        summary = answer("export", campaign.folder, tmp_path / "c.npz", *options)
        assert np.load(tmp_path / "c.npz")["traces"].shape == (rows, summary["samples"])


def test_faults_in_a_row_stop_the_campaign(make_experiment, tmp_path):
    inputs, out = tmp_path / "inputs.txt", tmp_path / "c"
    inputs.write_text("".join(f"0{n}000000\n" for n in (0, 1, 3, 0, 3, 1, 2, 0, 0)))
    command = ["capture", make_experiment(FAULTY), "--out", out, "--inputs", inputs]
    done = answer(*command, "--max-faults", 3, status=1)
    assert (done["ending"], done["traces"], done["faults"]) == ("faults", 7, 5)
    assert answer(*command, "--resume", status=1)["traces"] == 9


def test_the_limit_of_faults_is_exact_in_the_middle_of_a_block(session_of, tmp_path):
    """Good rows, three wrong ones, and then a hang, whose long trace must leave no mark."""
    (inputs := tmp_path / "inputs.txt").write_text(
        "00000000\n" * 20 + "01000000\n" * 3 + "04000000"
    )
    session = session_of(FAULTY, max_cycles=50_000)
    campaign = record(session, tmp_path / "c", 200, {"max_faults": 3}, inputs_file=inputs)
    assert (campaign.rows, campaign.faults) == (23, 3)
    assert campaign.width(faults=True) == column(campaign, "lengths").max() < 100
    campaign.verify()


@pytest.mark.parametrize(
    ("window", "options", "message"),
    [
        ("li a0, 0; ret", [], "left open"),
        ("sw a0, 0(a0)", [], "known answer fails"),
        ("nop", ["--window", "round"], "no window called"),
        ("nop", ["--cycles", "5:"], "has 1 cycles"),
        ("nop", ["--traces", 0], "traces cannot be 0"),
        ("nop", ["--jobs", 0], "jobs cannot be 0"),
    ],
)
def test_a_bad_start_leaves_nothing(make_experiment, tmp_path, window, options, message):
    experiment = make_experiment(checked(window))
    assert message in refusal("capture", experiment, "--out", tmp_path / "c", *options)
    assert list(tmp_path.iterdir()) == [experiment]


def capturing(out, **options):
    command = [sys.executable, MAIN, "capture", "masking", "--plan", "fixed-vs-random"]
    command += ["--out", out, "--traces", str(ROWS), "--jobs", "1", "--resume", "--json"]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, **options)


def masking(simulator, folder, rows):
    return record(Session("masking", target=simulator), folder, rows, kind="fixed-vs-random").folder


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory, simulator):
    return masking(simulator, tmp_path_factory.mktemp("whole"), ROWS)


@pytest.fixture(scope="module")
def short(tmp_path_factory, simulator):
    return masking(simulator, tmp_path_factory.mktemp("short"), FEW_ROWS)


@pytest.mark.slow
def test_a_campaign_that_is_killed_again_and_again_equals_an_unbroken_one(unbroken, tmp_path):
    out = tmp_path / "c"
    moments = [
        (".ibexlab-*/campaign", 0),  # while the folder is being made
        ("c/events.log", 0),
        ("c/traces/c/1", 0),  # with traces beyond the count
        ("c/marks/c/1", 16_384),  # between two arrays of one save
        ("c/output_lengths/result/c/2", 32_768),  # around the count of rows
    ]
    for pattern, fewest_rows in moments:
        with capturing(out) as process:
            while not any(tmp_path.glob(pattern)):
                assert process.poll() is None
                time.sleep(0.001)
            process.kill()
        assert process.returncode == -signal.SIGKILL
        rows = Campaign(out).rows if out.exists() else 0
        assert fewest_rows <= rows < ROWS
        if rows:
            assert_same_rows(out, unbroken, rows)
    assert answer("capture", "masking", "--out", out, "--resume")["ending"] == "complete"
    assert_same_rows(out, unbroken)
    assert zarr.open_group(out, mode="r")["traces"].shape == (ROWS, 2)


@pytest.mark.slow
def test_a_write_that_fails_loses_no_stored_row(unbroken, simulator, tmp_path):
    masking(simulator, tmp_path, 1500)

    def limit_file_size():  # the traces' chunks fit, but the run seeds' do not
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    with capturing(tmp_path, preexec_fn=limit_file_size) as process:
        message = json.load(process.stdout)["error"]["message"]
    assert process.returncode == 3
    assert "Cannot write the campaign" in message
    assert 1500 <= Campaign(tmp_path).rows < ROWS
    assert_same_rows(tmp_path, unbroken, Campaign(tmp_path).rows)
    resume_capture(tmp_path, target=simulator)
    assert_same_rows(tmp_path, unbroken)


def test_an_interrupt_just_after_the_count_was_written_cuts_nothing(
    short, simulator, tmp_path, monkeypatch
):
    update = zarr.Group.update_attributes

    def interrupted(group, changes):
        update(group, changes)
        if "rows" in changes:
            raise KeyboardInterrupt

    monkeypatch.setattr(zarr.Group, "update_attributes", interrupted)
    with pytest.raises(KeyboardInterrupt):
        masking(simulator, tmp_path, 50)
    assert_same_rows(tmp_path, short, Campaign(tmp_path).rows)


@pytest.mark.slow
def test_a_campaign_goes_on_without_its_experiment_and_in_another_place(make_experiment, tmp_path):
    experiment, inputs = make_experiment(LEAK_IN_CYCLE_20), tmp_path / "inputs.txt"
    inputs.write_text("ffffffff\nfffffff0\nff0fffff\n")
    start = ["capture", experiment, "--plan", "fixed-vs-random", "--seed", 9, "--inputs", inputs]
    answer(*start, "--out", tmp_path / "whole", "--traces", 90)
    answer(*start, "--out", tmp_path / "part", "--traces", 20)
    moved = (tmp_path / "part").rename(tmp_path / "moved")
    inputs.unlink()
    for file in experiment.iterdir():
        file.write_text("spoilt")
    answer("capture", experiment, "--out", moved, "--resume", "--traces", 50)
    shutil.rmtree(experiment)
    answer("capture", experiment, "--out", moved, "--resume", "--traces", 90)
    assert_same_rows(moved, tmp_path / "whole")
    leak = answer("analyze", moved, "ttest", status=1)["leaks"][0]
    assert Path(leak["file"]).read_text().splitlines()[LEAKING_LINE - 1] == "mv a2, a1"
    assert answer("capture", experiment, "--out", moved, "--resume", "--traces", 5)["traces"] == 90


def test_a_campaign_may_lie_in_its_experiment(make_experiment):
    experiment = make_experiment(LEAK_IN_CYCLE_20)
    for name in "first", "second":
        answer("capture", experiment, "--out", experiment / name, "--traces", 3)
    assert len(list((experiment / "second").rglob("main.S"))) == 1
    assert answer("run", experiment)["match"]


def test_an_elf_whose_sources_are_gone_can_be_captured(make_experiment, tmp_path):
    experiment = make_experiment(assembly("mv a2, a1"))
    answer("build", experiment, "--out", tmp_path / "built")
    shutil.rmtree(experiment)
    elf = tmp_path / "built" / "program.elf"
    answer("capture", elf, "--out", tmp_path / "c", "--traces", 3)
    assert answer("capture", elf, "--out", tmp_path / "c", "--traces", 5, "--resume")["traces"] == 5
    assert Campaign(tmp_path / "c").instruction_at(0).text == "mv a2,a1"


SETTINGS = ["--plan", "fixed-vs-random", "--seed", 5, "--rng", "zero", "--noise", 1]
SETTINGS += ["--set", "VERSION=repaired", "--input", "01020304"]


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    folder = tmp_path_factory.mktemp("small")
    answer("capture", "masking", "--out", folder, "--traces", 10, *SETTINGS)
    return folder


@pytest.mark.parametrize(
    "option",
    [
        "--seed=0",
        "--rng=seeded",
        "--plan=random",
        "--noise=4",
        "--set=VERSION=leaking",
        "--input=00000000",
        "--cycles=1:",
        "--decimate=2",
        "--weight=load=2",
        "--flags=-Os",
        "--vary=secret[0:1]",
        "--window=2",
        "--function=main",
        f"--inputs={__file__}",
    ],
    ids=lambda option: option.partition("=")[0],
)
def test_a_resume_refuses_other_settings(small, option):
    assert "begun with" in refusal("capture", "masking", "--out", small, "--resume", option)


def test_a_resume_accepts_the_same_settings_for_the_same_experiment(small):
    same = [*SETTINGS, "--window", "refresh", "--vary", "secret", "--core", "ibex"]
    assert answer("capture", "masking", "--out", small, "--resume", *same)["traces"] == 10
    assert "masking, not aes" in refusal("capture", "aes", "--out", small, "--resume")


def test_nothing_is_overwritten(small, tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text("mine")
    for out in small, tmp_path, notes:
        assert "never overwritten" in refusal("capture", "masking", "--out", out)
    assert "not a campaign" in refusal("capture", "masking", "--out", tmp_path, "--resume")
    assert (list(tmp_path.iterdir()), notes.read_text()) == ([notes], "mine")
    assert Campaign(small).rows == 10


def test_a_second_writer_is_kept_out(small):
    with contextlib.closing(Writer(small)):
        assert "Another capture" in refusal("capture", "masking", "--out", small, "--resume")


def test_a_resume_notices_rows_that_it_would_not_have_made(small, tmp_path, monkeypatch):
    copy = shutil.copytree(small, tmp_path / "c")
    made = Flips.samples
    monkeypatch.setattr(Flips, "samples", lambda *given: made(*given[:-1], 1))
    failure = answer("capture", "masking", "--out", copy, "--resume", "--traces", 20, status=3)
    assert "does not reproduce row 9" in failure["error"]["message"]


def test_stopping_keeps_the_rows(short, simulator, tmp_path):
    masking(simulator, tmp_path, 5)
    progress = Progress(lambda step: step.done >= 40 and progress.cancel())
    done = resume_capture(tmp_path, CaptureOptions(10**9), target=simulator, progress=progress)
    assert done.ending == "stopped"
    assert 40 <= done.campaign.rows < FEW_ROWS
    assert_same_rows(tmp_path, short, done.campaign.rows)


def test_a_campaign_of_format_1_keeps_opening(tmp_path):
    shutil.unpack_archive(FORMAT_1, tmp_path)
    assert contents(tmp_path)["traces"].shape == (40, 2)
    (leak,) = answer("analyze", tmp_path, "ttest", status=1)["leaks"]
    assert (leak["sample"], leak["t"]) == (1, pytest.approx(-14.73, abs=0.01))
    assert "this line leaks" in Path(leak["file"]).read_text().splitlines()[leak["line"] - 1]

    zarr.open_group(tmp_path, mode="r+").attrs["ibexlab_campaign"] = 3
    with pytest.raises(InputError, match="later release"):
        Campaign(tmp_path)
