"""The commands of an entry give its result again, from another folder."""

import html
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

import ibexlab as api
from calling import ibexlab
from campaigns import LEAK_IN_CYCLE_20, assert_same_rows
from ibexlab import Plan, SweepOptions, TimingPlan, library, traces
from kept import AWKWARD, LONGER, TWO_CLASSES, captured, interrupted, newest

TESTS = Path(__file__).resolve().parents[1]
ATTACK = "def guess(rows, part, guess): return rows['data'][:, part] ^ guess"


def repeat(entry):
    """The JSON of its last command."""
    commands = entry.commands
    assert commands
    Path("elsewhere").mkdir()
    os.chdir("elsewhere")
    reports = [ibexlab(*shlex.split(line)[1:], "--json")[1] for line in commands]
    assert reports[-1].get("status") != "error", reports[-1]
    return reports[-1]


def as_json(result):
    return json.loads(json.dumps(result.to_json()))


@pytest.mark.parametrize(
    ("plan", "options"),
    [
        ({"vary": "secret[0:2]", "fields": {"data": Path("data.hex")}}, {"seed": 7}),
        ({"input": bytes(range(16))}, {"parameters": {"example": "POWER"}, "flags": "-O1 -DA=' '"}),
        ({"inputs_file": "inputs.txt"}, {"core": "ibex+zbkb", "max_cycles": 9999, "rng": "zero"}),
    ],
)
def test_timing(plan, options):
    Path("data.hex").write_text("5a" * 16)
    Path("inputs.txt").write_text("\n".join(f"{n:032x}" for n in range(30)))
    timing = api.time("timing-leaks", TimingPlan(runs=20, jobs=1, **plan), **options)
    Path("data.hex").unlink()
    assert repeat(newest()) == as_json(timing)


@pytest.mark.parametrize(
    "words",
    [
        "masking --set VERSION=* --flags= --flags=-Os --baseline VERSION=leaking --input @in.hex",
        "masking --also timing-leaks --seed 3 --columns usual,counters --out table.csv",
        "./named --name both --flags=-DB",
        "./named --name * --rng zero",
    ],
)
def test_sweeps(words):
    Path("in.hex").write_text("01020304")
    api.create_experiment("named", "masking")
    with Path("named/experiment.toml").open("a") as manifest:
        manifest.write('[sweeps.both]\ncells = [{VERSION = "leaking"}, {VERSION = "repaired"}]\n')
        manifest.write('[sweeps.one]\nset.VERSION = ["repaired"]\n')
    _, report, _ = ibexlab("sweep", *words.split(), "--json")
    assert repeat(newest()) == report
    assert not list(Path().iterdir())


def test_what_only_python_can_ask_for_has_no_command():
    api.sweep("masking", Plan(cells=[{"VERSION": "repaired"}]), SweepOptions(jobs=1))
    assert (newest().kind, newest().commands) == ("sweep", [])
    campaign = traces.Campaign(captured("c", plan=None).folder)
    traces.correlate(campaign, attack=lambda rows, _, guess: rows["secret"][:, 0] ^ guess, parts=1)
    assert (newest().kind, newest().commands) == ("cpa", [])
    library.report(newest().id, "r.html")
    assert "No command is known" in Path("r.html").read_text()


@pytest.mark.parametrize(
    "plan",
    [
        {"noise": 0.125, "weights": {"load": 2.5}, "vary": "secret[0:1]", "input": "0a" * 16},
        {"kind": "fixed-vs-fixed", "first_cycle": 1, "end_cycle": 5, "decimate": 2},
        {"inputs_file": "inputs.txt"},
        {"scope": "demo", "scope_options": {"gain": "20"}},
    ],
    ids=lambda plan: next(iter(plan)),
)
def test_campaigns(plan):
    Path("inputs.txt").write_text("01" * 16 + "\n" + "02" * 16)
    entry = captured("c", 20, traces.CapturePlan(**plan), seed=5, rng="zero", **LONGER)
    Path("inputs.txt").unlink()
    assert_same_rows(repeat(entry)["path"], entry.folder)


@pytest.mark.slow
def test_a_function_is_captured_again():
    plan = traces.CapturePlan(function="aes_encrypt_block")
    traces.capture_traces(
        "aes", "c", plan, traces.CaptureOptions(4, 1), parameters={"IMPL": "opt0"}
    )
    entry = newest()
    assert_same_rows(repeat(entry)["path"], entry.folder)


def test_a_stopped_campaign_gives_the_rows_that_it_has():
    entry = interrupted("c")
    assert_same_rows(repeat(entry)["path"], entry.folder)


@pytest.mark.parametrize("since", ["nothing", "grown", "deleted"])
def test_analyses(since):
    Path("attack.py").write_text(ATTACK)
    campaign = traces.Campaign(captured("c", plan=None, **LONGER).folder)
    found = traces.correlate(campaign, attack="attack.py:guess", parts=2, samples=(1, 9), smooth=2)
    if since == "grown":
        traces.resume_capture("c", traces.CaptureOptions(250, 1))
    elif since == "deleted":
        shutil.rmtree("c")
    report = repeat(library.get(2))
    for key in "guesses", "traces", "samples", "preparation":
        assert report[key] == as_json(found)[key]
    for part, before in zip(report["bytes"], as_json(found)["bytes"], strict=True):
        assert (part["correlation"], part["sample"]) == (before["correlation"], before["sample"])


def test_an_import():
    samples = np.random.default_rng(1).normal(size=(30, 8)).astype(np.float32)
    np.savez("t.npz", power=samples, which=np.arange(30) % 2)
    traces.import_traces("t.npz", "c", traces_from="power", fixed="which")
    again = traces.load_traces(traces.Campaign(repeat(newest())["path"]))
    np.testing.assert_array_equal(again["traces"], samples)
    np.testing.assert_array_equal(again["fixed"], np.arange(30) % 2)


def test_a_campaign_of_the_first_release_is_listed_without_a_command_to_capture_it():
    zipfile.ZipFile(TESTS / "traces/format-1.zip").extractall("old")
    folder = next(Path("old").rglob("instructions.json")).parent
    traces.signal_to_noise(traces.Campaign(folder), leakage="bit:0")
    campaign, analysis = library.entries()
    assert (campaign.commands, campaign.missing, analysis.current) == ([], False, True)


@pytest.mark.slow
def test_the_commands_in_a_report_work_in_a_shell_whatever_the_names(make_experiment, tmp_path):
    folder = make_experiment(LEAK_IN_CYCLE_20, AWKWARD)
    traces.capture_traces(folder, f"c {AWKWARD}", TWO_CLASSES, traces.CaptureOptions(100, 1))
    test = traces.t_test(traces.Campaign(f"c {AWKWARD}"))
    (folder / "main.S").write_text("edited since")
    Path(f"c {AWKWARD}").rename(f"d {AWKWARD}")
    library.relocate(1, f"d {AWKWARD}")
    library.report(1, "r.html")

    blocks = re.findall("<pre>(.*?)</pre>", Path("r.html").read_text(), re.DOTALL)
    program = shlex.join([sys.executable, str(TESTS.parent / "main.py")])
    script = "\n".join([f'ibexlab() {{ {program} "$@"; }}', *map(html.unescape, blocks)])
    done = subprocess.run(["sh", "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.count(test.verdict.headline) == 2, done.stderr
    assert_same_rows(tmp_path / "repeat-1", f"d {AWKWARD}")
