"""A capture or a synthesis goes on while the user works on something else."""

import contextlib
import sys
import threading
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest
from PySide6.QtWidgets import QMessageBox, QWidget

from calling import ibexlab
from gui.audit import faults
from gui.driver import INVERT, PATIENCE_MS, column_of
from ibexlab.base import paths
from ibexlab.base.progress import Question
from ibexlab.gui.model.job import Job
from ibexlab.gui.model.state import Background
from ibexlab.gui.pages.traces.work import TRACES_PAGE
from ibexlab.gui.panels.area import AREA_TAB
from ibexlab.gui.panels.question import QuestionDialog
from ibexlab.measure.session import Session
from ibexlab.traces import bench
from ibexlab.traces.capture import CaptureOptions, capture
from ibexlab.traces.plan import CapturePlan
from ibexlab.traces.scopes import Scope, ScopeError, Waveform
from ibexlab.traces.store import Campaign

Answer = QMessageBox.StandardButton
MODULE = paths.RUNTIME.parent / "starters" / "extension" / "xmine.sv"
FILES = {
    "main.c": INVERT,
    "experiment.toml": 'reference = "ref.py:answer"\ninputs.input.example = "0f10"',
    "ref.py": "def answer(inputs, _):\n    return bytes(255 - byte for byte in inputs['input'])\n",
}


def start_capture(user, folder):
    page = user.turn_to("Traces")
    user.fill(page.form.traces, "5000000")
    user.fill(page.form.boxes["out"], str(folder))
    user.click(user.window.header.run)
    user.wait(lambda: user.state.idle, PATIENCE_MS)
    assert user.state.error is None and TRACES_PAGE in user.state.ongoing
    user.wait(lambda: page.campaign.result)
    return page


def run_beside(user):
    user.turn_to("Run")
    user.click(user.window.header.run)
    user.wait(lambda: user.state.idle, PATIENCE_MS)


def grows(user, page):
    rows = page.campaign.campaign.rows
    user.wait(lambda: page.campaign.campaign.rows > rows)


def line_of(user, place=TRACES_PAGE):
    return user.window.background.lines[place]


@contextlib.contextmanager
def widgets_touched_by_other_threads():
    """Each call of a widget's method, ours or Qt's, in a thread that starts meanwhile."""
    touched = []

    def watch(frame, event, function):
        if event == "c_call":
            owner = getattr(function, "__self__", None)
        else:
            in_gui = event == "call" and "/gui/" in frame.f_code.co_filename
            owner = frame.f_locals.get("self") if in_gui else None
        if issubclass(type(owner), QWidget):
            touched.append((type(owner).__name__, frame.f_code.co_name))

    threading.setprofile(watch)
    try:
        yield touched
    finally:
        threading.setprofile(None)


def test_the_watch_on_threads_sees_a_widget_that_is_touched(qtbot):
    qtbot.addWidget(widget := QWidget())
    with widgets_touched_by_other_threads() as touched:
        (thread := threading.Thread(target=lambda: widget.objectName())).start()
        thread.join()
    assert touched


@pytest.mark.slow
def test_a_capture_keeps_its_program_through_edits_and_another_experiment(
    launch, make_experiment, tmp_path
):
    original, folder = make_experiment(FILES, "original"), make_experiment(FILES)
    user = launch(folder)
    user.turn_to("Traces").form.boxes["jobs"].setText("1")
    with widgets_touched_by_other_threads() as touched:
        page = start_capture(user, tmp_path / "campaign")
        assert user.window.header.run.text().endswith("Stop")
        assert not (page.preview_button.isEnabled() or page.campaign.links.isEnabled())

        (folder / "ref.py").write_text("def answer(inputs, _):\n    return inputs['input']\n")
        user.editor.setPlainText(INVERT.replace("~", ""))
        user.editor.document().setModified(True)
        run_beside(user)
        assert user.page.result.output.hex() == "0f10" and user.page.result.match
        grows(user, page)

        assert user.window.opener.open(paths.EXPERIMENTS / "present")
        run_beside(user)
        assert user.page.result.provenance.experiment == "present" and user.page.result.match
        grows(user, page)
        for each in user.window.page_area.pages:
            user.turn_to(each.title)
            assert line_of(user).stop.isVisible() and line_of(user).bar.isVisible()
        user.see(" of 5,000,000")
        user.turn_to("Run")
        assert faults(user.window) == []

        user.follow_link("Show")
        assert page.campaign.isVisible()
        user.see("goes on with the program that it started with")
        user.do(line_of(user).stop)
    assert touched == [] and not user.window.background.isVisible()

    campaign = Campaign(tmp_path / "campaign")
    assert campaign.faults == 0 and f"Stopped: {campaign.rows:,} of" in user.shown()
    rows = np.arange(campaign.rows)
    twin = "--plan", "fixed-vs-random", "--traces", len(rows), "--out", tmp_path / "twin"
    ibexlab("capture", original, *twin, "--jobs", "1")
    for name in "traces", "outputs/output":
        expected = Campaign(tmp_path / "twin").values(name, rows)
        assert np.array_equal(campaign.values(name, rows), expected)


def test_an_edit_during_the_pilot_traces_is_not_passed_off_as_the_program(
    make_experiment, tmp_path
):
    folder = make_experiment(FILES)
    edit = CaptureOptions(4, on_setup=lambda _: (folder / "main.c").write_text("\n" + INVERT))
    with Session(folder) as session:
        done = capture(session, tmp_path / "campaign", CapturePlan(), edit)
    assert any("edited after the program was built" in remark for remark in done.remarks())


class Noisy(Scope):
    """Stands in for an instrument, and can be unplugged."""

    plugged = True

    def __init__(self, *_):
        self._generator = np.random.default_rng(0)

    def configure(self, span):
        self.span = span

    def settings(self):
        return {}

    def arm(self):
        if not Noisy.plugged:
            raise ScopeError("The scope is gone.", "Plug it in.")

    def read(self):
        samples = self._generator.random(self.span.end_cycle, np.float32)
        return Waveform(samples, 0.0, 1 / self.span.clock_hz, samples > 1)

    def close(self):
        pass


@pytest.mark.slow
def test_a_held_board_is_refused_with_the_reason_and_a_failure_stays_in_view(
    launch, make_experiment, monkeypatch, tmp_path
):
    monkeypatch.setattr(bench, "open_scope", Noisy)
    monkeypatch.setattr(bench, "FIRST_PAUSE_SECONDS", 0.001)
    user = launch(make_experiment(FILES))
    panel = user.window.show_connection()
    panel.tabs.setCurrentIndex(3)
    user.click(panel.emulation.start)
    user.wait(lambda: user.state.idle, PATIENCE_MS)
    user.follow_link("Connect to it")
    user.wait(lambda: user.state.idle, PATIENCE_MS)
    board, form = user.state.address, user.turn_to("Traces").form
    assert board.startswith("serial:") and user.state.identity
    user.wait(form.board.count)
    user.pick(form.scope, "rigol")
    page = start_capture(user, tmp_path / "campaign")
    assert f"using {board} and the scope rigol" in user.shown()

    reason = f"The capture of mon expérience is using {board}."
    panel.bitstreams.file.setText("chip.bit")
    assert reason in panel.status.title.text()
    held = panel.connect_button, panel.disconnect_button, panel.check.start, panel.bitstreams.load
    assert not any(each.isEnabled() for each in (*held, form.instrument.find_button))
    assert [stage.value for stage, s in user.window.header.stages.items() if s.isEnabled()] == [
        "Compile"
    ]
    panel.close()
    for title in "Sweep", "Run":
        user.turn_to(title).go()
        assert user.state.idle and user.state.error.cause == reason
    user.follow_link("Use the simulator")
    user.wait(lambda: user.state.idle, PATIENCE_MS)
    run_beside(user)
    assert user.page.result.provenance.target == "sim"
    user.window.workbench.connect_to(board)
    assert (user.state.address, user.state.error.cause) == ("sim", reason)
    grows(user, page)

    monkeypatch.setattr(Noisy, "plugged", False)
    user.wait(lambda: TRACES_PAGE not in user.state.ongoing)
    run_beside(user)
    assert "mon expérience has failed" in user.shown() and "The scope is gone" in user.shown()
    assert Campaign(tmp_path / "campaign").faults == 0

    user.window.workbench.connect_to(board)  # which is free again
    user.wait(lambda: user.state.idle, PATIENCE_MS)
    run_beside(user)
    assert user.page.result.provenance.target == board and user.page.result.match
    user.follow_link("Dismiss")
    assert "has failed" not in user.shown()
    (emulated,) = user.window.background.lines.values()
    user.click(emulated.stop)
    user.wait(lambda: user.state.at_rest and user.state.address == "sim")


@pytest.mark.slow
def test_quitting_asks_first_and_cancel_leaves_the_capture_running(
    launch, make_experiment, tmp_path
):
    def answer(*answers):
        def press(box):
            asked.append(box.text())
            if answers[1:]:
                box.finished.connect(lambda: answer(*answers[1:]))
            user.click(box.button(answers[0]))

        user.on_dialog(press)

    user, asked = launch(folder := make_experiment(FILES)), []
    user.turn_to("Traces").form.boxes["jobs"].setText("1")
    page = start_capture(user, tmp_path / "campaign")
    assert user.window.preferences.settings(folder)["Traces"]["Jobs"] == "1", "before any crash"
    user.append("// mine")
    for answers in [Answer.Cancel], [Answer.Yes, Answer.Cancel]:
        answer(*answers)
        user.choose("Quit")
        grows(user, page)
        assert not user.state.ongoing[TRACES_PAGE].stopping
    assert "the capture of mon expérience" in asked[0] and "main.c" in asked[-1]

    answer(Answer.Yes, Answer.Discard)
    user.choose("Quit")
    user.wait(user.window.isHidden, PATIENCE_MS)
    assert Campaign(tmp_path / "campaign").rows == page.campaign.campaign.rows > 0
    assert (folder / "main.c").read_text() == INVERT


@pytest.fixture
def yosys(monkeypatch):
    """Takes as long as the test likes, where the real one takes minutes."""

    def synthesize(sources, family, progress):
        while not done.wait(0.01):
            progress.check()
        size = int(sources.digest(), 16) % 1000 + 1000
        cells = {"$_NAND_": size} if family.then else {"LUT4": size, "FDRE": size // 2}
        return SimpleNamespace(cells=Counter(cells))

    done = threading.Event()
    monkeypatch.setattr("ibexlab.gateware.area.synthesize", synthesize)
    yield done
    done.set()


@pytest.mark.slow
def test_a_synthesis_ends_out_of_sight_and_says_so(launch, make_experiment, yosys):
    own = '\nown_extensions.xmine.module = "xmine.sv"'
    more = {"experiment.toml": FILES["experiment.toml"] + own, "xmine.sv": MODULE.read_text()}
    user = launch(folder := make_experiment(FILES | more))
    user.choose("Area…")
    panel = user.window.connection
    user.fill(panel.area.form.boxes["core"], "ibex+zbkb")
    user.click(panel.area.start)
    user.wait(lambda: AREA_TAB in user.state.ongoing)
    assert not panel.area.start.isEnabled()
    panel.close()
    run_beside(user)
    assert user.page.result.match and AREA_TAB in user.state.ongoing

    yosys.set()
    user.wait(lambda: "The synthesis for area has ended." in user.shown(), PATIENCE_MS)
    user.follow_link("Show")
    user.wait(lambda: not user.state.background)
    assert panel.area.command_line() == "ibexlab area --core ibex+zbkb"
    table, printed = panel.area.view.tables["Area"], ibexlab("area", "--core", "ibex+zbkb")[1]
    assert table.isVisible() and column_of(table, "core") == ["ibex", "ibex+zbkb"]
    assert all(cell in printed for cell in column_of(table, "gate equivalents"))
    assert faults(panel) == []

    user.fill(panel.area.form.boxes["core"], "ibex+xmine")
    user.do(panel.area.start)
    assert "ibex+xmine" in column_of(table, "core") and not panel.area.outdated.isVisible()
    (folder / "xmine.sv").write_text(MODULE.read_text().replace("^", "|"))
    user.wait(panel.area.outdated.isVisible)


def test_jobs_that_overlap_print_and_ask_each_for_itself(launch):
    def asking(name):
        def work(context):
            context.detach()
            answer = context.progress.ask(Question(name, secret=True))
            sys.stdout.write(f"{name} {answer}\n")

        workbench.submit(Job(name, work, background=Background(name, f"job {name}")))
        user.wait(lambda: name in dialogs())

    def dialogs():
        found = user.window.findChildren(QuestionDialog)
        return {each.question.text: each for each in found if each.isVisible()}

    user, output = launch(), sys.stdout
    workbench = user.window.workbench
    for name in "abc":
        asking(name)
    workbench.stop("b")
    assert set(dialogs()) == {"a", "c"}
    for name in "ac":  # the first to start is not the last to end
        dialogs()[name].secret.setText(f"for {name}")
        dialogs()[name].accept()
        user.wait(lambda name=name: name not in user.state.ongoing)
    log = user.window.messages.log
    assert all(line in log.toPlainText() for line in ("a for a", "c for c", "Job b: Stopped."))
    assert sys.stdout is output and user.state.at_rest
