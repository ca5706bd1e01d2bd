"""The command that a finding prints opens GDB at its instruction, with its input."""

import shlex
import subprocess
import sys

import pytest

import ibexlab
from calling import ibexlab as call
from debugger.test_gdb import MAIN, SUMS
from ibexlab import traces
from ibexlab.debugger.start import DebugStart
from manual.pages import PAGES
from manual.shell import is_printed

EARLY_EXIT = """int main(void) {
    Trigger(1);
    if (PROACT_IN[0] & MASK)
        PROACT_OUT[0] = proact_random();
    Trigger(0);
    return 0;
}"""


def followed(printed, typed, which=0):
    """What GDB says, when a `debug` command in `printed` is run and `typed` into."""
    commands = [
        line.partition(": ")[2] for line in printed.splitlines() if line.startswith("debug")
    ]
    words = shlex.split(commands[which])
    return subprocess.run(
        [sys.executable, MAIN, *words[words.index("debug") :]],
        input=typed,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=300,
        check=True,
    ).stdout


def test_debug_starts_gdb_at_main_with_commands_that_jump(make_experiment):
    words = [str(make_experiment({"main.c": SUMS})), "--input", "01020304", "--flags=-Og"]
    typed = "goto 99999\nprint total\nwriter 0x0800f800\nprint sum\n"
    said = followed(f"debug: ibexlab debug {shlex.join(words)}", typed)
    opening, _, total, writer, summed, *_ = said.split("(gdb) ")
    assert "breakpoint 1, main ()" in opening
    assert (total, summed) == ("$1 = 10\n", "$2 = 20\n")
    assert "PROACT_OUT[0] = sum" in writer


@pytest.mark.slow
def test_both_timed_runs_are_opened_at_the_branch(make_experiment):
    folder = make_experiment({"main.c": EARLY_EXIT})
    _, printed, _ = call("time", folder, "--input", "00", "--runs", "30", "--flags=-DMASK=4")
    typed = "x/i $pc\nprint *(char *)0x0800f400 & 4\n"
    answers = [followed(printed, typed, which).split("(gdb) ") for which in (0, 1)]
    assert all("beqz" in each[1] or "bnez" in each[1] for each in answers)
    assert {each[2] for each in answers} == {"$1 = 0\n", "$1 = 4\n"}


@pytest.mark.parametrize(("flags", "rebuilt"), [("-Og", True), ("-Og -pass-exit-codes", False)])
def test_a_sample_is_opened_in_a_program_that_needs_no_consent(
    make_experiment, tmp_path, flags, rebuilt
):
    plan, options = traces.CapturePlan(input="01020304"), traces.CaptureOptions(traces=4, jobs=1)
    folder = make_experiment({"main.c": SUMS})
    campaign = traces.capture_traces(folder, tmp_path / "c", plan, options, flags=flags).campaign
    for sample in 0, 17, campaign.samples - 1:
        point = campaign.point_at(sample)
        assert ("flags" in point.options) == rebuilt
        with (
            ibexlab.Session(point.experiment, **point.options) as session,
            session.replayer() as replayer,
        ):
            assert session.program.image_hash == point.image_hash
            stood = DebugStart.at(point).record(session, replayer).moment
        assert stood.pc == campaign.instruction_at(sample).address


@pytest.mark.parametrize(
    ("start", "cause"),
    [
        (DebugStart(window="nowhere"), "no window called"),
        (DebugStart(window=2), "Window 2 of this run has no cycle"),
        (DebugStart(address="0x100001"), "executes no instruction"),
        (ibexlab.RunPoint({"input": b""}, 0, image_hash="other"), "another program"),
    ],
)
def test_a_start_that_the_run_lacks_is_refused(make_experiment, start, cause):
    with pytest.raises(ibexlab.InputError, match=cause):
        ibexlab.debug(make_experiment({"main.c": SUMS}), start)


def test_the_tutorial_finds_its_bug_as_it_says(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "speck").mkdir()
    blocks = list(PAGES["finding-a-bug.md"].blocks())
    for block in blocks:
        if block.file and block.language != "diff":
            (tmp_path / block.file).write_text(block.text)
    shown = "".join(block.text for block in blocks if block.language == "text").split("(gdb) ")[1:]
    commands, answers = zip(*(turn.split("\n", 1) for turn in shown), strict=True)
    said = followed(call("run", "speck")[1], "\n".join([*commands, ""])).split("(gdb) ")
    for expected, answer in zip(answers, said[1:-1], strict=True):
        assert is_printed(expected, answer), answer
