"""What is kept, and what the library says of it once its campaign or its sources have changed."""

import contextlib
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import ibexlab as api
from calling import ibexlab
from campaigns import LEAK_IN_CYCLE_20
from ibexlab import InputError, Progress, library, traces
from ibexlab.base import limits
from ibexlab.base.presentation import Tone
from ibexlab.library import store
from ibexlab.traces.captured import review
from kept import AWKWARD, LONGER, TWO_CLASSES, captured, execute, interrupted, newest, swept, timed

MAIN = Path(__file__).resolve().parents[2] / "main.py"
SAMPLE = Path(__file__).with_name("library_schema_1.sql")
"""Written by the first release that had a library. Never make it again."""


def cells(table):
    return [list(map(str, row)) for row in [table.headings, *table.rows]]


def test_each_kind_comes_back_as_it_was_measured():
    capture = traces.capture_traces("masking", "c", TWO_CLASSES, traces.CaptureOptions(200, 1))
    results = {
        "campaign": capture,
        "ttest": traces.t_test(capture.campaign, order=2),
        "snr": traces.analyze(capture.campaign, "snr", leakage="weight"),
        "timing": api.time("timing-leaks", api.TimingPlan(40, jobs=1)),
        "sweep": api.sweep("masking", api.Plan({"VERSION": ["leaking", "repaired"]}))[0],
    }
    entries = library.entries()
    assert [each.kind for each in entries] == ["sweep", "timing", "campaign", "snr", "ttest"]
    for entry in entries:
        result, stored = results[entry.kind], library.load(entry.id)
        assert (stored.verdict, stored.verdict.tone) == (result.verdict, result.verdict.tone)
        assert (entry.verdict, entry.current) == (result.verdict.headline, True)
        assert set(result.remarks()) <= set(stored.remarks())
        assert list(stored.settings()) == list(result.settings())
        assert (stored.simulated, len(dict(stored.origin)["image hash"]) > 8) == (True, True)
        for title, table in result.tables().items():
            assert cells(stored.tables()[title]) == cells(table)
        assert stored.figures().keys() == result.figures().keys() != set()
        for title, figure in result.figures().items():
            for ours, theirs in zip(stored.figures()[title].series, figure.series, strict=True):
                np.testing.assert_array_equal([ours.x, ours.y], [theirs.x, theirs.y])
    assert entries[-1].settings == "200 traces, order 2, simulated"
    assert entries[-1].campaign.id == entries[2].id


def test_the_command_line_lists_finds_notes_and_removes():
    assert "empty" in ibexlab("library")[1]
    assert not store.DATABASE.path.exists()
    ibexlab("capture", "masking", "--plan", "fixed-vs-random", "--traces", 200, "--out", "c")
    _, analysis, _ = ibexlab("analyze", "c", "ttest", "--json")
    ibexlab("time", "timing-leaks", "--runs", 40, "--set", "VERSION=repaired")
    assert ibexlab("library", 3, "--note", AWKWARD)[0] == 0

    status, text, _ = ibexlab("library")
    assert (status, AWKWARD in text, "ttest of #1" in text) == (0, True, True)
    (found,) = ibexlab("library", "--find", "REPAIRED 漢", "--json")[1]["entries"]
    assert (found["id"], found["note"], found["experiment"]) == (3, AWKWARD, "timing-leaks")
    assert ibexlab("library", 2, "--json")[1]["verdict"] == analysis["verdict"]
    assert ibexlab("library", 2, 1, "--remove", "--json")[1] == {"removed": [2, 1]}
    assert ([each.id for each in library.entries()], traces.Campaign("c").rows) == ([3], 200)
    for wrong in "1", "0", "--remove", "3 --remove --note x", "3 --moved-to c", "3 --find x":
        assert ibexlab("library", *wrong.split())[0] == 2
    assert library.get(3).note == AWKWARD


def test_the_same_result_is_kept_once_and_none_while_paused():
    library.set_note((first := timed()).id, "mine")
    again = timed()
    assert (again.id, again.note, again.summary.time > first.summary.time) == (1, "mine", True)
    with library.paused():
        timed(runs=41)
    assert (len(library.entries()), timed(runs=41).id) == (1, 2)


def test_a_sweep_that_ends_in_an_error_keeps_its_cells(monkeypatch):
    upload = api.Target.upload

    def unplugged_at_the_second_cell(target, program, **options):
        if program.description.parameters["VERSION"] == "repaired":
            raise api.TargetError("The cable is out.")
        upload(target, program, **options)

    monkeypatch.setattr(api.Target, "upload", unplugged_at_the_second_cell)
    plan, notes = api.Plan({"VERSION": ["leaking", "repaired"]}), []
    with pytest.raises(api.TargetError):
        api.sweep("masking", plan, api.SweepOptions("model", jobs=1), Progress(None, notes.append))
    assert newest().verdict == "Incomplete, after an error. Stopped after 1 of 2 cells."
    assert "The cable is out." in library.load(1).remarks()[0]
    assert cells(library.load(1).tables()["Sweep"])[1][:2] == ["leaking", "ok"]
    assert "entry 1 of the library" in notes[-1]


def test_a_timing_session_that_ends_in_an_error_keeps_its_runs():
    folder = api.create_experiment("mine", "timing-leaks").path
    reference = "def reference(i, _): return bytes(1 // any(i['secret']))"
    (folder / "reference.py").write_text(reference)
    status, _, said = ibexlab("time", folder, "--runs", 40, "--jobs", 1)
    assert (status, "entry 1 of the library" in said) == (2, True)
    assert newest().verdict.startswith("Incomplete, after an error. ")
    stored = library.load(1)
    assert any("ZeroDivisionError" in each for each in stored.remarks())
    assert sum(stored.figures()["operation"].series[0].y) == 2


def test_a_campaign_that_is_gone_shows_no_verdict_until_it_is_found():
    entry = captured("c")
    said = traces.t_test(traces.Campaign("c")).verdict.headline
    Path("c").rename("moved")
    other = captured("c", seed=1)  # another campaign takes its place
    for id in 1, 2:
        gone, stored = library.get(id), library.load(id)
        assert (gone.current, gone.to_json()["state"]) == (False, "missing")
        assert gone.verdict.headline == stored.verdict.headline
        assert "moved or deleted" in stored.verdict
        assert {each.tone for each in stored.remarks()} == {Tone.QUIET}
    with pytest.raises(InputError, match="does not hold the campaign"):
        library.relocate(1, "c")

    assert ibexlab("library", 2, "--moved-to", "moved")[0] == 0
    assert (library.get(1).verdict, library.get(2).verdict) == (entry.verdict, said)
    Path("moved").rename("further")
    traces.signal_to_noise(traces.Campaign("further"))
    assert library.get(2).folder == Path("further").resolve() == newest().campaign.folder
    assert dict(library.load(1).settings())["campaign"] == str(Path("further").resolve())

    shutil.copytree("further", "copy")
    review(Path("copy"), lambda _: None, Progress())
    assert (newest().folder.name, library.get(1).folder.name) == ("copy", "further")
    shutil.rmtree("c/traces")
    assert library.get(other.id).missing


def test_a_campaign_that_has_lost_a_file_shows_no_verdict_until_it_is_restored():
    said = captured("c").verdict
    traces.t_test(traces.Campaign("c"))
    for name in "traces/c/0/0", "marks/c/0", "lengths/zarr.json":
        content = (file := Path("c", name)).read_bytes()
        for spoil in file.unlink, file.touch:
            spoil()
            assert {each.verdict.headline for each in library.entries()} == {
                "The campaign is damaged."
            }
            assert (name in library.load(2).verdict, library.get(1).current) == (True, False)
        file.write_bytes(content)
    assert library.get(1).verdict == said


def test_an_analysis_is_out_of_date_once_its_campaign_has_grown():
    library.set_note(captured("c").id, "mine")
    traces.t_test(traces.Campaign("c"))
    grown = traces.resume_capture("c", traces.CaptureOptions(300, 1))
    campaign, analysis = library.entries()
    assert (campaign.verdict, campaign.note) == (grown.verdict.headline, "mine")
    assert analysis.verdict.headline == "Out of date: the campaign now has 300 traces."
    assert library.load(2).remarks()[0].headline == "When it had 200 traces:"

    with library.paused():  # as on another computer
        traces.resume_capture("c", traces.CaptureOptions(310, 1))
    assert library.get(1).verdict.headline == "310 traces, with no verdict of their own."


def test_an_edit_of_the_sources_is_noticed(make_experiment):
    folder = make_experiment(LEAK_IN_CYCLE_20)
    api.time(folder, api.TimingPlan(8, jobs=1))
    api.sweep(folder, api.Plan())

    def warned():
        return [any("have changed" in each for each in library.load(n).remarks()) for n in (1, 2)]

    assert warned() == [False, False]
    for name in "main.S", "experiment.toml", "reference.py":
        text = (folder / name).read_text()
        (folder / name).write_text(text + "\n")
        assert warned() == [True, True], name
        (folder / name).write_text(text)


def test_an_edit_of_an_own_module_or_of_an_examples_file_is_noticed():
    folder = api.create_experiment("mine", "extension").path
    manifest = (folder / "experiment.toml").read_text()
    (folder / "in.hex").write_text(example := "00112233 44556677")
    (folder / "experiment.toml").write_text(manifest.replace(example, "@in.hex"))
    api.time(folder, api.TimingPlan(8, jobs=1))
    api.sweep(folder, api.Plan(), api.SweepOptions(target="model"))
    for name in None, "xmine.sv", "in.hex":
        file = folder / (name or "unused.txt")
        text = file.read_text() if name else ""
        file.write_text(text + "\n")
        for entry in 1, 2:
            assert any("have changed" in each for each in library.load(entry).remarks()) == bool(
                name
            )
        file.write_text(text)


def test_no_command_builds_from_a_campaigns_folder_that_is_gone(make_experiment):
    entry = captured("c", 20, of=make_experiment(LEAK_IN_CYCLE_20))
    assert "/c/sources/" in entry.commands[0]
    Path("c").rename("d")
    assert library.get(entry.id).commands == []


def test_an_edit_of_a_manifests_attack_or_of_its_helper_is_noticed():
    captured("c", 40, traces.CapturePlan(), "aes")
    Path("mine").mkdir()
    texts = {
        "experiment.toml": 'attacks.own = { attack = "attack.py:value", parts = 1, guesses = 4 }',
        "attack.py": "from helper import value",
        "helper.py": "def value(rows, part, guess):\n    return rows['data'][:, guess]",
    }
    for name, text in texts.items():
        Path("mine", name).write_text(text)
    traces.correlate(traces.Campaign("c"), attack="mine:own")
    for name, text in texts.items():
        for ending in "\n", "":
            Path("mine", name).write_text(text + ending)
            remarks = library.load(newest().id).remarks()
            assert any("have changed" in each for each in remarks) == bool(ending), name


def test_a_campaign_of_one_class_and_an_import_have_figures_before_they_are_opened():
    entry = captured("c", 30, traces.CapturePlan())
    samples = traces.load_traces(traces.Campaign("c"))["traces"]
    np.savez("t.npz", traces=samples, which=np.arange(30) % 2)
    traces.import_traces("t.npz", "d", fixed="which")
    for each in entry, newest():
        (mean,) = library.load(each.id).figures()["Mean"].series
        np.testing.assert_allclose(mean.y, samples.mean(axis=0), rtol=1e-5)
    review(Path("d"), lambda _: None, Progress())
    assert "t-curve" in library.load(newest().id).figures()


@pytest.mark.slow
def test_a_killed_capture_is_offered_but_not_while_it_runs():
    words = "capture", "masking", "--traces", "50000000", "--jobs", "1", "--out", "c"
    process = subprocess.Popen([sys.executable, MAIN, *words], stderr=subprocess.DEVNULL)
    try:
        while not any(each.state.rows for each in library.entries()):
            assert process.poll() is None
            time.sleep(0.05)
        process.send_signal(signal.SIGSTOP)
        assert newest().verdict.startswith("Being captured")
        assert (library.interrupted(), newest().resume_command) == ([], None)
    finally:
        process.kill()
        process.wait()
    (entry,) = library.interrupted()
    rows = traces.Campaign("c").rows
    assert entry.verdict == f"Interrupted after {rows:,} of 50,000,000 traces."
    assert f"To resume #1: {entry.resume_command}" in ibexlab("library")[1]
    assert ibexlab(*entry.resume_command.split()[1:], "--traces", rows + 5)[0] == 0
    assert (library.interrupted(), newest().verdict) == ([], f"Captured {rows + 5:,} traces.")


def test_an_offer_is_declined_for_good():
    entry = interrupted("c")
    assert [each.id for each in library.interrupted()] == [entry.id]
    ibexlab("library", entry.id, "--stop-offering")
    review(Path("c"), lambda _: None, Progress())
    assert (library.interrupted(), bool(newest().resume_command)) == ([], True)


@pytest.mark.slow
@pytest.mark.parametrize("trouble", ["no folder", "later", "full", "bug"])
def test_a_library_that_cannot_be_written_costs_only_a_note(trouble, monkeypatch):
    commands = [
        "time timing-leaks --runs 20 --json",
        "sweep masking --json",
        "capture masking --plan fixed-vs-random --traces 100 --jobs 1 --out c --json",
        "analyze c ttest --json",
    ]
    expected = [ibexlab(*each.split())[:2] for each in commands]
    shutil.rmtree("c")
    execute("DELETE FROM entries")
    if trouble == "no folder":
        Path("file").touch()
        monkeypatch.setenv("IBEXLAB_DATA", "file/data")
    elif trouble == "later":
        execute(f"PRAGMA user_version = {store.SCHEMA_VERSION + 1}")
    elif trouble == "full":
        monkeypatch.setattr(limits, "LIBRARY_ENTRIES", replace(limits.LIBRARY_ENTRIES, most=0))
    else:
        monkeypatch.setattr(store, "_insert", None)
        monkeypatch.setattr("ibexlab.base.log.report_bug", lambda _: api.IbexLabError("A fault."))
    for command, (status, report) in zip(commands, expected, strict=True):
        ended, found, notes = ibexlab(*command.split())
        assert (ended, "This result is not in the library." in notes) == (status, True)
        assert found | {"setup": None} == report | {"setup": None}  # which estimates seconds


def test_several_can_keep_results_at_once():
    campaign = traces.Campaign(captured("c", **LONGER).folder)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: traces.signal_to_noise(campaign, samples=(0, n)), range(1, 5)))
    assert sorted(each.kind for each in library.entries()) == ["campaign", *["snr"] * 4]


@pytest.mark.parametrize("column", ["summary", "description"])
@pytest.mark.parametrize("junk", [b"\xff\xfe", "[]", '{"time": 1}', "[" * 100_000], ids=len)
def test_a_damaged_entry_spoils_no_other(column, junk):
    load_sample()
    execute(f"UPDATE entries SET {column} = ? WHERE id = 3", junk)
    assert (len(library.entries()), ibexlab("library", 4)[0]) == (4, 0)
    status, _, error = ibexlab("library", 3)
    assert (status, "Entry 3 is damaged" in error) == (2, True)
    library.remove(3)
    assert len(library.entries()) == 3


def test_a_long_line_is_thinned_and_keeps_its_peak():
    samples = np.zeros((2, 3 * limits.KEPT_POINTS.most), np.float32)
    samples[:, 12_345] = 7
    np.savez("t.npz", traces=samples)
    review(traces.import_traces("t.npz", "c").campaign.folder, lambda _: None, Progress())
    stored = library.load(newest().id)
    (line,) = stored.figures()["Mean"].series
    assert (len(line.x) <= limits.KEPT_POINTS.most, max(line.y)) == (True, 7)
    assert any("less detail" in each for each in stored.remarks())


def test_a_folder_whose_name_is_no_unicode():
    folder = os.fsdecode(b"caf\xe9")
    entry = captured(folder, 20)
    assert (entry.folder.name, entry.current) == (folder, True)
    assert ibexlab("report", entry.id, "--out", "r.html")[0] == ibexlab("library", 1)[0] == 0


def load_sample():
    store.DATABASE.path.parent.mkdir(parents=True, exist_ok=True)
    with contextlib.closing(sqlite3.connect(store.DATABASE.path)) as database:
        database.executescript(SAMPLE.read_text())


def test_a_library_of_schema_1_still_opens():
    load_sample()
    sweep, timing, campaign, analysis = library.entries()
    assert (sweep.verdict, sweep.note) == ("2 cells verified and timed.", "Before the rewrite")
    assert timing.commands == ["ibexlab time timing-leaks --runs 40"]
    assert (campaign.missing, analysis.campaign.id, analysis.kind) == (True, 1, "ttest")
    assert sum(library.load(timing.id).figures()["operation"].series[0].y) == 40
    assert len(library.report([1, 3, 4], "r.html")) == 4
    assert swept("leaking").id == 5


def test_a_plain_run_does_without_the_library():
    script = "import sys, runpy\ntry: runpy.run_path(sys.argv.pop(1), run_name='__main__')\n"
    script += "finally: print([name for name in sys.modules if 'ibexlab.library' in name])"
    done = subprocess.run(
        [sys.executable, "-c", script, MAIN, "run", "masking"], capture_output=True
    )
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, b"[]")
