"""What all pages share: the result's own words, its life, and what stays off a job's thread."""

import ast
import functools
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import pytest
from PySide6.QtWidgets import QWidget

from gui.driver import INVERT, MAIN, PATIENCE_MS, column_of
from ibexlab.base.options import ChoiceOption, IntegerOption
from ibexlab.base.presentation import Message, Place, Result, Table, Tone, number
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.pages import page_area
from ibexlab.gui.pages.job_page import JobPage
from ibexlab.gui.pages.result_view import ResultView
from ibexlab.gui.widgets.option_form import OptionForm
from serial_boards import Cable, emulated_board

PACKAGE = MAIN.with_name("app") / "ibexlab"
MANIFEST = """\
reference = "reference.py:reference"
inputs.input.example = "0102"
parameters.WRONG.values = [0, 1]
sweeps.both.set.WRONG = [0, 1]
"""
SOURCE = INVERT.replace("~PROACT_IN[i];", "~PROACT_IN[i] + WRONG;")
REFERENCE = "def reference(inputs, _):\n    return bytes(255 - byte for byte in inputs['input'])\n"


@pytest.fixture
def user(launch, make_experiment):
    files = {"experiment.toml": MANIFEST, "main.c": SOURCE, "reference.py": REFERENCE}
    return launch(make_experiment(files))


def turn_to(user, title):
    page = user.turn_to(title)
    if title == "Timing":
        user.fill(page.form.boxes["runs"], "20")
    return page


@pytest.mark.slow
@pytest.mark.parametrize("title", ["Run", "Verify", "Sweep", "Profile", "Timing"])
def test_the_verdict_and_settings_are_those_of_the_terminal(user, title):
    page = turn_to(user, title)
    user.pick(user.page.inputs.options.boxes["rng"], "zero")
    for wrong in "0", "1":
        user.window.workbench.choose({"WRONG": wrong})
        user.run()
        if title == "Profile" and wrong == "1":
            user.pick(page.against, "No comparison")
            user.wait(lambda: "change" not in page.view.content.tables["Causes"].headings)
        assert user.verdict() == user.run_copied_command()["verdict"]
        assert "rng zero" in page.view.settings.text()


@pytest.mark.slow
def test_the_verdict_of_a_comparison_is_that_of_the_terminal(user):
    user.turn_to("Profile")
    for flags in "-O1", "-O0":
        user.fill(user.window.parameters.flags, flags)
        user.run()
    user.see("against the")
    assert user.verdict() == user.run_copied_command()["verdict"]


def modules_of_the_window():
    for file in (PACKAGE / "gui").rglob("*.py"):
        yield file.relative_to(PACKAGE / "gui").as_posix(), ast.parse(file.read_text("utf-8"))


def test_the_window_words_no_verdict():
    def calls(tree):
        return {ast.unparse(node.func) for node in ast.walk(tree) if isinstance(node, ast.Call)}

    def defines(tree):
        return {n.name.strip("_") for n in ast.walk(tree) if isinstance(n, ast.FunctionDef)}

    wording = {
        name
        for name, tree in modules_of_the_window()
        if "Message" in calls(tree)
        or "verdict" in defines(tree)
        or any(call.endswith("verdict.say") for call in calls(tree))
    }
    assert wording == {"model/glossary.py"}  # which renames flags in a given Message


def test_no_widget_reaches_the_work_of_a_page(user, monkeypatch):
    def reachable(value):
        yield value
        if isinstance(value, functools.partial):
            parts = [value.func, *value.args, *value.keywords.values()]
        elif isinstance(value, dict):
            parts = list(value.values())
        else:
            cells = getattr(value, "__closure__", None) or ()
            parts = [cell.cell_contents for cell in cells]
            parts += [value.__self__] if hasattr(value, "__self__") else []
        for part in parts:
            yield from reachable(part)

    jobs = []
    monkeypatch.setattr(Workbench, "submit", lambda _, job, *_callbacks: jobs.append(job))
    for title in "Run", "Verify", "Sweep", "Profile", "Timing":
        user.turn_to(title).go()
    assert len(jobs) == 5
    found = [each for job in jobs for each in reachable(job.work)]
    assert not [each for each in found if isinstance(each, QWidget | Workbench)]


@pytest.mark.slow
def test_a_diagnosis_stays_after_an_edit_and_a_failed_build(launch, make_experiment):
    user = launch(make_experiment({"main.c": "int main(void) { __builtin_trap(); }"}))
    for title in "Run", "Profile":
        user.turn_to(title)
        user.run()
        diagnosis = user.verdict()
        user.append("?")
        assert "Out of date" in user.shown() and user.verdict() == diagnosis
        user.run()
        assert user.state.error and user.verdict() == diagnosis
        user.editor.undo()


def test_verify_without_a_verdict_shows_its_evidence(launch, make_experiment):
    silent = "int main(void) { Trigger(1); Trigger(0); proact_set_output_length(0); return 0; }"
    files = {"experiment.toml": MANIFEST, "main.c": silent}
    user = launch(make_experiment(files | {"reference.py": "def reference(*_): return b''"}))
    page = user.turn_to("Verify")
    user.run()
    assert page.result.no_verdict and user.verdict() == page.result.no_verdict.message
    assert "0 bytes of output" in user.shown()


@pytest.mark.slow
def test_the_runs_before_a_board_dies_are_kept(user, choose_file, tmp_path):
    page = user.turn_to("Timing")
    user.fill(page.form.boxes["runs"], "1000000")
    with emulated_board() as board:
        cable = Cable(board.port)
        user.window.workbench.connect_to(f"serial:{cable.port}")
        user.wait(lambda: user.state.idle, PATIENCE_MS)
        user.click(user.window.header.run)
        user.wait(lambda: page.result, PATIENCE_MS)
        assert not page.view.verdict.isVisible()
        cable.unplug()
        user.wait(lambda: user.state.idle, PATIENCE_MS)
    assert user.state.error
    user.wait(lambda: f"ended early, after {len(page.result.trials):,} runs" in user.shown())
    assert user.verdict() == page.result.verdict and not page.result.ok
    choose_file(runs := tmp_path / "runs.csv")
    user.do(page.export_button)
    assert len(runs.read_text().splitlines()) == 1 + len(page.result.trials)


@pytest.mark.slow
def test_a_run_takes_the_fields_of_a_manifest_that_is_not_saved_yet(user):
    user.fill(user.field(), "0f")
    (user.state.experiment.path / "main.c").write_text("int main(void) { return 0; }")
    user.window.workbench.add_file(user.state.experiment.manifest_path)
    user.editor.setPlainText('inputs.block.example = "00"\ninputs.block.size = 1')
    user.editor.document().setModified(True)
    user.run()
    assert user.state.error is None and user.page.result.inputs == {"block": b"\0"}
    assert "--input" not in user.state.last_command


@dataclass
class Doubled(Result):
    value: int
    source: Path
    thread: threading.Thread

    @property
    def verdict(self):
        return Message(Tone.GOOD, f"It makes {self.value}.", "For more, raise --start.")

    def remarks(self):
        return [
            Message(Tone.WARNING, f"Mind {n}.", places=[Place(self.source, n)])
            for n in (1, 2, 3, 4)
        ]

    def tables(self):
        return {"Steps": Table(["step"], [[number(10)], [number(9)]])}

    def settings(self):
        return [("factor", "two")]


def double(
    source: Path,
    start: Annotated[int, IntegerOption("Where to begin.", label="First value")] = 1,
    unit: Annotated[str, ChoiceOption("Of the value.", choices=("a", "b"))] = "a",
):
    return Doubled(2 * start, source, threading.current_thread())


class DoublePage(JobPage):
    title = verb = "Double"
    command, owners, activity, introduction = "double", (double,), "Doubling", ("Twice", "")

    def __init__(self, workbench):
        super().__init__(workbench)
        self.form = OptionForm(self.options.values())
        self.form.changed.connect(self.redraw)
        self.lay_out(self.form, ResultView(workbench))

    def request(self):
        return self.form.values()

    @staticmethod
    def work(request, context):
        return double(context.state.experiment.path / "main.c", **request)


def test_a_new_page_is_its_options_and_its_work(launch, make_experiment, monkeypatch):
    monkeypatch.setattr(page_area, "PAGES", (*page_area.PAGES, DoublePage))
    user = launch(folder := make_experiment({"main.c": INVERT}))
    page = user.turn_to("Double")
    user.fill(page.form.boxes["start"], "x")
    user.run()
    assert "“First value” takes a whole number" in user.shown()
    user.fill(page.form.boxes["start"], "21")
    user.pick(page.form.boxes["unit"], "b")
    assert page.command_line() == f"ibexlab double '{folder}' --start 21 --unit b"
    user.run()
    assert page.result.thread is not threading.main_thread()
    assert user.verdict() == "It makes 42. For more, raise “First value”."
    assert column_of(page.view.tables["Steps"], "step") == ["10", "9"]
    assert "factor: two" in user.shown() and "Mind 4" not in user.shown()
    user.follow_link("Show 1 more")
    user.follow_link("main.c:4")
    assert user.editor.line == 4
    user.pick(page.form.boxes["unit"], "a")
    assert "“Unit” has changed" in user.shown() and "It makes" not in user.shown()
    user.window.workbench.open("aes")
    assert page.result is None and "Twice" in user.shown()


@pytest.mark.slow
def test_only_a_page_that_plots_makes_its_canvas_before_the_job(launch):
    user = launch("timing-leaks")
    for title, plots in ("Run", False), ("Timing", True):
        page = user.turn_to(title)
        assert page.view.plot.canvas is None
        page.start()
        assert (page.busy, page.view.plot.canvas is not None) == (True, plots)
        user.window.workbench.stop()
        user.wait(lambda: user.state.idle, 60_000)
