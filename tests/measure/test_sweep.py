"""Sweeps of a program whose cycle count is known by construction."""

import json
import os
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

import ibexlab as api
from calling import ibexlab
from ibexlab import open_experiment
from ibexlab.base import paths
from ibexlab.base.progress import Progress
from ibexlab.measure import history
from ibexlab.measure.sweep import engine, table
from ibexlab.measure.sweep.engine import SweepOptions, sweep_together
from ibexlab.measure.sweep.plan import Plan

MANIFEST = """
reference = "r.py"
windows = ["setup", "work"]
main_window = "work"
block_bytes = 4
max_cycles = 100_000
inputs.input = { max_size = 16, example = "0102" }
parameters.NOPS.values = [8, 10, 16]
parameters.FAULT.values = ["none", "build", "wrong", "rare", "trap", "loop", "open", "reject"]
parameters.IDLE.values = [0, 1]
forbid = [{ when = { NOPS = 16, IDLE = 1 }, reason = "Not together." }]
sweeps.all = { set.NOPS = [8, 10], baseline.NOPS = 8 }
"""
SOURCE = r"""
#define NOP_TIMES(n) __asm__ volatile(".rept %0\n nop\n .endr" ::"i"(n))
#ifndef MORE
#define MORE 0
#endif
int main(void) {
    Trigger(1); NOP_TIMES(3); Trigger(0);
    Trigger(1); NOP_TIMES(NOPS + MORE); Trigger(0);
    for (size_t i = 0; i < proact_input_length(); i++) PROACT_OUT[i] = PROACT_IN[i];
#if FAULT_BUILD
#error broken
#elif FAULT_WRONG
    PROACT_OUT[1]++;
#elif FAULT_RARE
    PROACT_OUT[15]++;
#elif FAULT_TRAP
    __builtin_trap();
#elif FAULT_LOOP
    for (;;) {}
#elif FAULT_OPEN
    Trigger(1);
#elif FAULT_REJECT
    return 1;
#endif
}
"""
REFERENCE = "def reference(inputs, parameters): return inputs['input']\n"
FILES = {"experiment.toml": MANIFEST, "main.c": SOURCE, "r.py": REFERENCE}
COUNTS = ("cycles", "measured_cycles", "cycles_per_block", "cycles_per_byte", "change_percent")


@pytest.fixture
def folder(make_experiment):
    return make_experiment(FILES)


def sweep(folder, arguments):
    return ibexlab("sweep", folder, *arguments.split(), "--json")[:2]


def swept(folder, plan, progress=None, on_update=None):
    experiments, options = [open_experiment(folder)], SweepOptions(jobs=1)
    return sweep_together(experiments, lambda _: [plan], options, progress or Progress(), on_update)


def column(report, key):
    return [row[key] for row in report["rows"]]


def same_images(report):
    return [warning for warning in report["warnings"] if "same image" in warning]


def test_a_failing_cell_has_no_timing_and_does_not_stop_the_rest(folder):
    status, report = sweep(folder, "--set FAULT=* --baseline FAULT=none")
    assert status == 1
    statuses = ["ok", "error", "mismatch", "mismatch", "trap", "timeout", "unmeasured", "failed"]
    assert column(report, "status") == statuses
    good, *bad = report["rows"]
    assert [good[key] for key in COUNTS] == [11, 8, 8, 4, 0]
    for row in bad:
        assert [row[key] for key in COUNTS] == [None] * 5
        assert (row["windows"], row["verified"]) == ([], False)
    assert (bad[0]["error"]["line"], "offset 15" in bad[2]["error"]["message"]) == (11, True)


def test_the_baseline_is_the_cell_that_is_otherwise_the_same(folder):
    status, report = sweep(folder, "--name all --length 0,5,17 --flags=-O1 --flags=-DMORE=2")
    assert status == 0
    assert column(report, "measured_cycles") == [8, 8, 10, 10, 10, 10, 12, 12]
    assert column(report, "change_percent") == [0, 0, 0, 0, 25, 25, 20, 20]
    assert column(report, "cycles_per_block")[:2] == [None, 4]
    assert column(report, "cycles_per_byte")[:2] == [None, 1.6]
    assert ["17" in reason for reason in report["skipped"]] == [True]
    assert (report["format"], report["complete"], same_images(report)) == (1, True, [])
    origin = report["rows"][2]["provenance"]
    assert origin["flags"][-1] == "-DMORE=2"
    assert all(origin[key] for key in ("source_hash", "image_hash", "compiler", "design_hash"))
    assert history.recent() == []


def test_another_window_has_no_cost_per_byte_but_has_a_chart(folder):
    plan = Plan(lengths=[2, 4], window="setup")
    (result,) = swept(folder, plan)
    assert [row.measurement.cycles_per_byte for row in result.rows] == [None, None]
    assert table.bars(result) == ("cycles, setup", [("length=2", 3), ("length=4", 3)])


def test_a_bar_names_the_core_that_its_cell_ran_on():
    plan = Plan({"IMPL": ["opt2", "zkn"]}, cores=["ibex"])
    (result,) = api.sweep("aes", plan, SweepOptions("model"))
    assert result.figures()["Cycles"].x.categories == ["IMPL=opt2", "IMPL=zkn (ran on ibex+zkne)"]


def test_a_parameter_that_does_nothing_is_warned_of(folder):
    _, report = sweep(folder, "--set IDLE=0,1 --set NOPS=8,16")
    (warning,) = same_images(report)
    assert warning.startswith("IDLE=0 and 1 build the same image")
    assert (len(report["rows"]), "Not together" in report["skipped"][0]) == (3, True)


def test_without_a_reference_a_cell_is_marked(make_experiment):
    folder = make_experiment(FILES | {"experiment.toml": MANIFEST.replace("reference", "#")})
    status, text, _ = ibexlab("sweep", folder)
    assert (status, "unverified" in text, "no reference" in text) == (0, True, True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--set NOPS=9", "Allowed: 8, 10, 16"),
        ("--set NOP=8", "Did you mean NOPS"),
        ("--set NOPS=16 --set IDLE=1", "no valid cell"),
        ("--name al", "Did you mean all"),
        ("--length 1k", "not a length"),
        ("--length 16,1,024", "parts two lengths in 1,024"),
        ("--length 4 --input 00", "given input"),
        ("--baseline NOPS=10", "not a cell"),
        ("--window wrok", "Did you mean work"),
        ("--core z80", "z80"),
        ("--jobs 0", "jobs cannot be 0"),
        ("--input 0", "half a byte"),
        ("--out table.xlsx", "End it in"),
        ("--out /no/such/folder/table.csv", "no folder"),
    ],
)
def test_a_mistake_is_refused_before_the_work(folder, arguments, message):
    status, report = sweep(folder, arguments)
    assert status == 2
    assert message in report["error"]["message"]


def test_a_sweep_in_which_nothing_ran_is_bad_input(folder):
    assert sweep(folder, "--set FAULT=build")[0] == 2
    assert sweep(folder, "--field key=00")[0] == 2


def test_an_option_that_named_cells_would_override_is_refused():
    status, report = sweep("aes", "--name table9 --set face0=1")
    assert (status, "sets face0 itself" in report["error"]["message"]) == (2, True)


@pytest.fixture
def measured(monkeypatch):
    """The NOPS of each cell that is really run."""
    cells, original = [], engine.measure_cell

    def spy(session, *rest):
        found = original(session, *rest)
        cells.append(session.configuration.parameters["NOPS"])
        return found

    monkeypatch.setattr(engine, "measure_cell", spy)
    return cells


def stop_after_the_first_cell(folder, monkeypatch):
    progress, save = Progress(), history.save_cell
    with monkeypatch.context() as patch:
        patch.setattr(history, "save_cell", lambda *cell: (save(*cell), progress.cancel()))
        (result,) = swept(folder, Plan({"NOPS": [8, 10]}), progress)
    assert (len(result.rows), result.ok) == (1, False)


@pytest.mark.parametrize(
    ("edits", "options", "run_again", "cycles"),
    [
        ({}, "", ["10"], [11, 13]),
        ({}, "--restart", ["8", "10"], [11, 13]),
        ({}, "--seed 1", ["8", "10"], [11, 13]),
        ({}, "--input 0103", ["8", "10"], [11, 13]),
        ({"main.c": SOURCE.replace("(3)", "(4)")}, "", ["8", "10"], [12, 14]),
        ({"model/end.txt": "!"}, "", ["8", "10"], [None, None]),
        ({"r.py": REFERENCE.replace("]", "][:9]")}, "", ["8", "10"], [None, None]),
    ],
)
def test_only_what_has_not_changed_is_resumed(
    make_experiment, monkeypatch, measured, edits, options, run_again, cycles
):
    reads_a_file = " + Path(__file__).with_name('model').joinpath('end.txt').read_bytes()"
    reference = "from pathlib import Path\n" + REFERENCE.rstrip() + reads_a_file
    folder = make_experiment(FILES | {"r.py": reference, "model/end.txt": ""})
    stop_after_the_first_cell(folder, monkeypatch)
    measured.clear()
    make_experiment(edits)
    _, report = sweep(folder, f"--set NOPS=8,10 --jobs 1 {options}")
    assert (measured, column(report, "cycles")) == (run_again, cycles)


def test_an_edit_to_the_hosts_variant_is_not_resumed_over(make_experiment, monkeypatch):
    manifest = 'reference = "host:V=b"\nsources = "{V}.c"\nparameters.V.values = ["a", "b"]\n'
    manifest += "inputs.input.size = 1\nparameters.NOPS.values = [8, 10]"
    source = "int main(void) { Trigger(1); PROACT_OUT[0] = NOPS; Trigger(0); }"
    folder = make_experiment({"experiment.toml": manifest, "a.c": source, "b.c": source})
    stop_after_the_first_cell(folder, monkeypatch)
    make_experiment({"b.c": source.replace("NOPS", "10")})
    assert column(sweep(folder, "--set NOPS=8,10")[1], "status") == ["mismatch", "ok"]


def test_a_stop_in_a_later_experiment_does_not_cost_the_earlier_ones(make_experiment, measured):
    both = [open_experiment(make_experiment(FILES, name)) for name in "ab"]
    plans = {"a": [Plan({"NOPS": [8]})], "b": [Plan({"NOPS": [10]})]}

    def run(progress):
        return sweep_together(both, lambda each: plans[each.name], SweepOptions(jobs=1), progress)

    stopping = Progress(lambda step: step.done and stopping.cancel())
    assert [result.complete for result in run(stopping)] == [True, False]
    assert (run(Progress()).ok, measured) == (True, ["8", "10"])


def test_a_saved_cell_that_is_damaged_is_measured_again(folder, monkeypatch):
    stop_after_the_first_cell(folder, monkeypatch)
    with closing(sqlite3.connect(history.database_path())) as database, database:
        database.execute("UPDATE pending_cells SET details = '{'")
    assert swept(folder, Plan({"NOPS": [8]})).ok


def saved_cells():
    with closing(sqlite3.connect(history.database_path())) as database:
        return database.execute("SELECT count(*) FROM pending_cells").fetchone()[0]


@pytest.mark.slow
@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT], ids=["kill", "ctrl-c"])
def test_a_sweep_resumes_after_a_signal(make_experiment, tmp_path, measured, stop):
    gate = tmp_path / "gate"
    waits = f"""import pathlib, time
def reference(inputs, parameters):
    gate = pathlib.Path({str(gate)!r})
    if parameters["NOPS"] == "10":
        gate.with_suffix(".reached").touch()
        while not gate.exists():
            time.sleep(0.01)
    return inputs["input"]
"""
    folder, out = make_experiment(FILES | {"r.py": waits}), tmp_path / "out.csv"
    options = ["--set", "NOPS=*", "--jobs", "1", "--out", out, "--json"]
    command = [sys.executable, "-m", "ibexlab", "sweep", folder, *options]
    environment = os.environ | {"PYTHONPATH": str(paths.EXPERIMENTS.parent / "app")}
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as process:
        try:
            while process.poll() is None and not gate.with_suffix(".reached").exists():
                time.sleep(0.02)
            process.send_signal(stop)
            gate.touch()
            output = process.communicate(timeout=120)[0]
        finally:
            process.kill()
    if stop == signal.SIGINT:
        assert (process.returncode, json.loads(output)["complete"]) == (130, False)
    assert (saved_cells() > 0, out.exists()) == (True, False)

    status, report, _ = ibexlab("sweep", folder, *options)
    assert (status, column(report, "cycles")) == (0, [11, 13, 19])
    assert "8" not in measured
    assert (saved_cells(), len(out.read_text().splitlines())) == (0, 4)


def test_a_damaged_history_costs_one_note(folder):
    history.database_path().parent.mkdir(parents=True)
    history.database_path().write_text("not a database " * 99)
    status, _, notes = ibexlab("sweep", folder, "--name", "all")
    assert (status, notes.count("cannot be resumed")) == (0, 1)


def test_a_mistake_in_one_cells_part_of_the_manifest_stops_no_other(make_experiment):
    case = '[[case]]\nwhen = { NOPS = 10 }\ninputs.input.example = "0g"\n'
    folder = make_experiment(FILES | {"experiment.toml": MANIFEST + case})
    report = sweep(folder, "--set NOPS=8,10,16")[1]
    assert column(report, "status") == ["ok", "error", "ok"]
    assert column(report, "measured_cycles") == [8, None, 16]
    assert "'g' is not a hex digit" in report["rows"][1]["error"]["message"]


def test_a_source_that_is_edited_during_a_sweep_is_named(folder):
    def edit(_):
        (folder / "main.c").write_text(SOURCE + "\n")

    def warnings(on_update):
        (result,) = swept(folder, Plan({"NOPS": [8, 10]}), on_update=on_update)
        return [warning for warning in result.warnings if "changed" in warning]

    assert not warnings(None)
    assert "main.c was changed during the sweep" in warnings(edit)[0]


def test_a_window_may_be_given_by_its_number(folder):
    (row,) = sweep(folder, "--window 2")[1]["rows"]
    assert (row["window"], row["measured_cycles"], row["cycles_per_byte"]) == ("work", 8, 4)
    assert column(sweep(folder, "--window 3")[1], "status") == ["unmeasured"]


def test_the_legend_names_only_columns_that_are_there(folder):
    assert "Per block and per byte are of work." in ibexlab("sweep", folder)[1]
    assert "Cycles, simulated.\n" in ibexlab("sweep", folder, "--window", "setup")[1]


def test_a_mistake_in_every_cell_is_told_once_and_replaces_no_export(folder, tmp_path):
    paper = tmp_path / "paper.tex"
    paper.write_text("the good table")
    axes = ["--set", "FAULT=build", "--set", "NOPS=8,10"]
    status, text, _ = ibexlab("sweep", folder, *axes, "--out", paper)
    assert (status, text.count("#error broken"), paper.read_text()) == (2, 1, "the good table")
