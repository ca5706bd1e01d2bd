"""How soon the window is up, shows an edit's result, and ever answers. It needs a display."""

import itertools
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from measuring import ROOT, report
from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QTextCursor, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QPlainTextEdit

from ibexlab import create_experiment
from ibexlab.gui import application
from ibexlab.gui.window import MainWindow

Script = Iterator[Callable[[], object]]
"""What a user does. Each `yield` lets the window run until its condition holds."""

TICK_MS = 2
EDITS = 9
PREVIEW_SECONDS = 5
HAND_SECONDS = 0.1  # between two things that a quick user does
LINGER_SECONDS = 0.5  # for what is drawn, or looked up, after a job has ended
STALL_MS, FIRST_PLOT_MS = 150, 400  # pyqtgraph is imported once, on the window's thread
MILLION_CYCLES = """int main(void) {
    Trigger(1);
    for (volatile int n = 0; n < 150000; n++) PROACT_OUT[0] = PROACT_IN[0];
    Trigger(0);
}"""


def seconds_to_first_paint() -> float:
    """Qt's own log says when it has handed the first picture to the display."""
    environment = {
        **os.environ,
        "QT_LOGGING_RULES": "qt.widgets.painting.debug=true",
        "QT_FORCE_STDERR_LOGGING": "1",
    }
    started = time.perf_counter()
    with subprocess.Popen([ROOT / "ibexlab"], env=environment, stderr=subprocess.PIPE) as window:
        assert window.stderr is not None
        next(line for line in window.stderr if b"Flushing" in line)
        seconds = time.perf_counter() - started
        window.terminate()
        window.communicate()
    return seconds


def turn_to(window: MainWindow, title: str) -> Any:
    area = window.page_area
    area.show_page(next(page for page in area.pages if page.title == title))
    return area.current


def pause(seconds: float) -> Script:
    end = time.perf_counter() + seconds
    yield lambda: time.perf_counter() > end


def press(window: MainWindow, button: Any = None) -> Script:
    yield from pause(HAND_SECONDS)
    yield lambda: window.workbench.state.ready
    (button or window.header.run).click()
    assert not window.workbench.state.idle, "the button has started nothing"
    yield lambda: window.workbench.state.at_rest
    if error := window.workbench.state.error:
        raise error


def run(window: MainWindow) -> Script:
    yield from press(window)


def verify(window: MainWindow) -> Script:
    turn_to(window, "Verify").form.boxes["random"].setText("20000")
    yield from press(window)


def sweep(window: MainWindow) -> Script:
    choice = turn_to(window, "Sweep").choice
    choice.setCurrentIndex(choice.findText("table9", Qt.MatchFlag.MatchStartsWith))
    yield from press(window)


def profile(window: MainWindow) -> Script:
    turn_to(window, "Profile")
    yield from press(window)


def timing(window: MainWindow) -> Script:
    turn_to(window, "Timing").form.boxes["runs"].setText("30000")
    yield from press(window)


def capture(window: MainWindow) -> Script:
    form = turn_to(window, "Traces").form
    form.traces.setText("20000")
    form.boxes["out"].setText(str(Path("campaign").resolve()))
    yield from press(window)


def analyse(window: MainWindow) -> Script:
    """Open what `capture` has left, and give it every analysis."""
    page = turn_to(window, "Traces")
    page.take_file(Path("campaign").resolve())
    yield lambda: window.workbench.state.idle
    campaign = page.campaign
    for index in range(campaign.analysis.count()):
        campaign.analysis.setCurrentIndex(index)
        yield from press(window, campaign.analyse)
        if pairs := campaign.form.boxes.get("pairs"):
            pairs.setChecked(True)
            campaign.form.boxes["samples"].setText(":400")
            yield from press(window, campaign.analyse)


def long_traces(window: MainWindow) -> Script:
    (folder := Path("long").resolve()).mkdir(exist_ok=True)
    (folder / "main.c").write_text(MILLION_CYCLES)
    window.workbench.open(folder)
    yield from pause(HAND_SECONDS)
    page = turn_to(window, "Traces")
    page.form.traces.setText("24")
    page.form.boxes["cycles"].setText(":1000000")
    yield from press(window)
    assert len(page.campaign.view.plot.figure.series[0].x) == 1_000_000


SCRIPTS = {
    run: "building the model and aes",
    verify: "verifying 20,000 inputs",
    sweep: "a sweep of aes",
    profile: "a profile",
    timing: "30,000 timed runs",
    capture: "capturing 20,000 traces",
    analyse: "opening and analysing them",
    long_traces: "24 traces of a million samples",
}


def stalls(script: Callable[[MainWindow], Script], experiment: str = "aes") -> tuple[float, float]:
    """Times between two ticks of a fast timer, while the real window obeys `script`.

    They are the one in which the first plot was made, or 0, and the longest of all others.
    """
    ticks: list[tuple[float, bool]] = []

    def now() -> tuple[float, bool]:
        return time.perf_counter(), "pyqtgraph" in sys.modules

    def session() -> Script:
        (window,) = (w for w in QApplication.topLevelWidgets() if isinstance(w, MainWindow))
        yield lambda: window.editors.editor
        ticks[:] = [now()]
        yield from script(window)
        yield from pause(LINGER_SECONDS)
        timer.stop()
        window.close()

    def tick() -> None:
        nonlocal condition
        ticks.append(now())
        try:
            if condition():
                condition = next(steps, bool)
        except Exception as error:  # noqa: BLE001 - the window would only show it, and wait
            print(repr(error), file=sys.stderr)
            QApplication.exit(1)

    steps = session()
    condition: Callable[[], object] = QApplication.topLevelWidgets
    timer = QTimer(QApplication(["ibexlab"]), interval=TICK_MS, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(tick)
    timer.start()
    if status := application.run(experiment):
        sys.exit(status)
    gaps = [(end - start, had != has) for (start, had), (end, has) in itertools.pairwise(ticks)]
    return sum(gap for gap, first in gaps if first), max(gap for gap, first in gaps if not first)


def edit_to_result() -> float:
    """From Run on the C starter, with an edit that is not yet saved, to the painted result."""
    durations = []

    def edit_and_run(window: MainWindow) -> Script:
        yield from press(window)
        for _ in range(EDITS):
            editor, word = window.editors.editor, random.randbytes(8).hex()
            assert editor is not None and editor.find('printf("')
            editor.moveCursor(QTextCursor.MoveOperation.Right)
            QTest.keyClicks(editor, word)
            editor.moveCursor(QTextCursor.MoveOperation.Start)
            yield from pause(HAND_SECONDS)
            started = time.perf_counter()
            window.header.run.click()
            assert not window.workbench.state.idle, "the button has started nothing"
            yield lambda: window.workbench.state.idle
            window.repaint()
            durations.append(time.perf_counter() - started)
            shown = (box.toPlainText() for box in window.page_area.findChildren(QPlainTextEdit))
            assert any(word in text for text in shown), "the edited program's log is not on show"

    source = create_experiment("edited").path / "main.c"
    source.write_text(source.read_text().replace("PROACT_NOTE", "// "))  # notes.py has its cost
    stalls(edit_and_run, str(source.parent))
    return statistics.median(durations)


def preview_rate() -> float:
    """Painted frames a second, each with a new shot of aes on the rehearsal scope."""
    painted: list[tuple[float, object]] = []

    def watch(window: MainWindow) -> Script:
        window.resize(1280, 720)
        page = turn_to(window, "Traces")
        yield page.form.board.count
        page.form.scope.setCurrentText("demo")
        yield lambda: window.workbench.state.ready
        page.preview_button.click()
        yield lambda: page.preview.seen and len(page.preview.seen.shots) == 32

        class Counter(QObject):
            def eventFilter(self, _area: QObject, event: QEvent) -> bool:  # noqa: N802
                seen = page.preview.seen
                if event.type() == QEvent.Type.Paint and not (painted and painted[-1][1] is seen):
                    painted.append((time.perf_counter(), seen))
                return False

        page.preview.plot.canvas.view.viewport().installEventFilter(Counter(window))
        yield from pause(PREVIEW_SECONDS)
        page.preview_button.click()
        yield lambda: window.workbench.state.idle

    stalls(watch)
    return (len(painted) - 1) / (painted[-1][0] - painted[0][0])


def slowest_redraw() -> float:
    """Of a million noisy samples: the wheel zooms all the way in and out, with drags between."""
    slowest = []

    def beside_the_window(_window: MainWindow) -> Script:
        slowest.append(zoom_and_drag())
        yield lambda: True

    stalls(beside_the_window)
    return slowest[0]


def zoom_and_drag() -> float:
    import numpy as np

    from ibexlab.base.figure import SAMPLES, Axis, Clock, Figure, Series
    from ibexlab.gui.plots.plot import Plot

    noise = np.random.default_rng(0).normal(size=1_000_000).astype(np.float32)
    line = Series("trace", np.arange(len(noise)), noise)
    plot = Plot("Trace", lambda *_: None)
    figure = Figure("trace", SAMPLES, Axis("", "mV", False), [line], clock=Clock(0, 0.25, 50e6))
    plot.show_figures({"Trace": figure})
    plot.resize(1280, 720)
    plot.show()
    QTest.qWaitForWindowExposed(plot)
    QTest.qWait(200)
    assert plot.canvas is not None
    area, box = plot.canvas.view.viewport(), plot.canvas.box
    centre, left = area.rect().center(), Qt.MouseButton.LeftButton
    durations = []

    def redraw(gesture: Callable[..., object], *arguments: object) -> None:
        QTest.qWait(15)  # pyqtgraph skips movements of the mouse that come faster
        before, started = box.viewRange()[0], time.perf_counter()
        gesture(*arguments)
        QApplication.processEvents()
        QApplication.processEvents()  # the paint that the first round has asked for
        durations.append(time.perf_counter() - started)
        assert box.viewRange()[0] != before, "the plot has not moved"

    for notches in [2] * 16 + [-2] * 15:
        where = QPointF(centre), QPointF(area.mapToGlobal(centre))
        keys = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
        turn = QPoint(), QPoint(0, 120 * notches)
        wheel = QWheelEvent(*where, *turn, *keys, Qt.ScrollPhase.NoScrollPhase, False)
        redraw(QApplication.sendEvent, area, wheel)
        QTest.mousePress(area, left, pos=centre)
        redraw(QTest.mouseMove, area, centre + QPoint(10 * notches, 0))
        QTest.mouseRelease(area, left, pos=centre + QPoint(10 * notches, 0))
    plot.close()
    return max(durations)


def afresh(name: str) -> list[float]:
    """In a process of its own, so that what is imported on first use counts. In milliseconds."""
    os.environ["XDG_CONFIG_HOME"] = str(Path(f"settings for {name}").resolve())
    # The others keep the usual cache, in which a sweep finds the RTL: that is slow to build.
    empty_cache = {"IBEXLAB_CACHE": str(Path("cache").resolve())} if name == "run" else {}
    printed = subprocess.check_output(
        [sys.executable, __file__, name], env=os.environ | empty_cache
    )
    return [1000 * float(seconds) for seconds in printed.split()]


def main() -> None:
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or every start would compile its Python
    os.environ["PYTHONPATH"] = str(ROOT / "app")
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for variable in "IBEXLAB_DATA", "XDG_CONFIG_HOME":
            os.environ[variable] = str(Path(scratch, variable))
        seconds = statistics.median(seconds_to_first_paint() for _ in range(5))
        report("From ./ibexlab to the painted window", seconds, "s", at_most=2)
        report("Edit to result, window", afresh("edit")[0] / 1000, "s", at_most=0.25)
        for script, what in SCRIPTS.items():
            first_plot, longest = afresh(script.__name__)
            report(f"Longest stall: {what}", longest, "ms", at_most=STALL_MS)
            if first_plot:
                report(f"First plot: {what}", first_plot, "ms", at_most=FIRST_PLOT_MS)
        report("Slowest redraw of a million samples", afresh("redraw")[0], "ms", at_most=50)
        report("The live preview", afresh("preview")[0] / 1000, "frames/s", at_least=10)


if __name__ == "__main__":
    if len(sys.argv) == 1:
        main()
    elif sys.argv[1] == "redraw":
        print(slowest_redraw())
    elif sys.argv[1] == "preview":
        print(preview_rate())
    elif sys.argv[1] == "edit":
        print(edit_to_result())
    else:
        print(*stalls(next(each for each in SCRIPTS if each.__name__ == sys.argv[1])))
