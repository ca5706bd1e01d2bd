"""The plot that pages share."""

import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage

from gui.driver import MAIN, pixel_of
from ibexlab.base.figure import SAMPLES, Axis, Clock, Figure, Series
from ibexlab.gui.plots.plot import Plot
from ibexlab.gui.plots.thinning import envelope
from ibexlab.gui.theme import DARK, THEME

MILLION = 1_000_000
Key = Qt.Key


def trace(values, name="trace"):
    """Four samples a cycle, from cycle 100 of a clock of 50 MHz."""
    line = Series(name, np.arange(len(values)), values)
    power = Axis("Power", "mV", whole=False)
    return Figure(name, SAMPLES, power, [line], clock=Clock(100, 0.25, 50e6))


def spikes(heights):
    values = np.zeros(MILLION)
    values[list(heights)] = list(heights.values())
    return {"Trace": trace(values)}


def in_view(plot):
    return plot.canvas.box.viewRange()[0]


@pytest.fixture
def plot(qtbot):
    made = Plot("Trace", lambda _path, write, confirm: (write(), confirm()))
    qtbot.addWidget(made)
    made.resize(800, 400)
    made.show()
    yield made
    THEME.choose("system")


def test_thinning_keeps_a_spike_wherever_it_is_and_within_a_pixel():
    rng = np.random.default_rng(0)
    for _ in range(300):
        length, columns = int(rng.integers(2, 5000)), int(rng.integers(1, 300))
        low, high = sorted(rng.choice(length, 2, replace=False))
        x, y = np.arange(length), rng.uniform(-1, 1, length)
        place, height = rng.choice([low, high, rng.integers(low, high)]), rng.choice([-9, 9])
        y[place] = height
        drawn_x, drawn_y = envelope(x, y, low, high, columns)
        assert len(drawn_x) <= 2 * (columns + 1)
        assert abs(drawn_x[drawn_y == height] - place).min() <= (high - low + 3) / columns


def test_a_spike_among_a_million_samples_is_painted_and_a_click_finds_it(plot, qtbot):
    plot.show_figures(spikes({500_001: 7, MILLION - 1: -7}))
    qtbot.waitUntil(lambda: plot.canvas.box.width() > 600)
    picture = plot.canvas.view.grab().toImage()

    def inked(x, y):
        at = pixel_of(plot, x, y)
        row = [picture.pixelColor(at.x() + beside, at.y()).name() for beside in range(-2, 3)]
        return THEME.colours.info in row

    assert inked(500_001, 5) and inked(MILLION - 1, -5) and not inked(400_000, 5)
    with qtbot.waitSignal(plot.clicked) as click:
        beside = pixel_of(plot, 502_000, 5)
        qtbot.mouseClick(plot.canvas.view.viewport(), Qt.MouseButton.LeftButton, pos=beside)
    assert click.args == [500_001]
    assert plot.readout.text() == "Sample 500,001, cycle 125,100: 7 mV"


def test_the_keys_move_the_view_which_lasts_while_the_samples_do(plot, qtbot):
    plot.show_figures(spikes({}))
    qtbot.keyClicks(plot, "+" * 21 + "-")
    low, high = in_view(plot)
    assert 400_000 < low < high < low + 1000
    assert plot.canvas.rulers["top"].range == pytest.approx([100 + low / 4, 100 + high / 4])
    plot.show_figures({"Mean": trace(np.ones(MILLION), "mean")})
    assert in_view(plot) == [low, high]

    for key, sample in (Key.Key_End, MILLION - 1), (Key.Key_Home, 0):
        qtbot.keyClick(plot, key)
        assert in_view(plot)[0] <= sample <= in_view(plot)[1] < in_view(plot)[0] + 1000
    plot.mark(700_000)
    assert in_view(plot)[0] < 700_000 < in_view(plot)[1]
    qtbot.keyClicks(plot, "0")
    assert in_view(plot)[0] < 0 < MILLION < in_view(plot)[1]


def test_cursors_measure_in_samples_cycles_and_seconds(plot, qtbot):
    plot.show_figures({"Trace": trace(np.zeros(301))})
    qtbot.waitUntil(lambda: plot.canvas.box.width() > 600)
    qtbot.mouseClick(plot.cursors, Qt.MouseButton.LeftButton)
    plot.canvas.cursors.lines[0].setValue(10.3)
    plot.canvas.cursors.lines[1].setValue(107.8)
    qtbot.keyClicks(plot, "2")
    for _ in range(2):
        qtbot.keyClick(plot, Key.Key_Right)
    assert plot.readout.text() == "Δ 100 samples = 25 cycles = 0.5 µs"
    with qtbot.waitSignal(plot.clicked) as click:
        qtbot.keyClick(plot, Key.Key_Return)
    assert click.args == [110]

    for key in Key.Key_Escape, Key.Key_Right:
        qtbot.keyClick(plot, key)
    assert plot.readout.text().startswith("Δ 100 samples")
    qtbot.keyClick(plot, Key.Key_Escape)
    assert "Δ" not in plot.readout.text() and not plot.cursors.isChecked()


def test_a_bar_of_several_cycles_is_read_as_their_range():
    bars = Series("runs", [1002.5], [1], "bars", bar_width=6)
    figure = Figure("", Axis("Time", "cycles"), Axis("", "runs"), [bars])
    assert figure.say_point(1002.5, 1) == "1,000 to 1,005 cycles: 1 run"


def test_it_is_saved_in_the_theme_as_png_svg_and_csv(plot, choose_file, tmp_path):
    plot.show_figures({"Trace": trace(np.array([1.5, 2.5, 0, 0, 0.1], np.float32))})
    THEME.choose("dark")
    for suffix, action in zip(("png", "svg", "csv"), plot.save.menu().actions(), strict=True):
        choose_file(tmp_path / f"plot.{suffix}")
        action.trigger()
    assert QImage(str(tmp_path / "plot.png")).pixelColor(2, 2).name() == DARK.surface
    words = "".join(ElementTree.parse(tmp_path / "plot.svg").getroot().itertext())
    assert "Time (samples)" in words and "Clock (cycles)" in words
    rows = (tmp_path / "plot.csv").read_text().splitlines()
    assert rows[:2] == ["series,Time (samples),Clock (cycles),Power (mV)", "trace,0,100,1.5"]
    assert rows[4:] == ["trace,3,100,0.0", "trace,4,101,0.1"]


LOADING = """
import sys, threading
from PySide6.QtWidgets import QApplication
import ibexlab.gui.window
from ibexlab.gui.model.jobs import JobRunner
from ibexlab.gui.plots.plot import Plot

print({"pyqtgraph", "paramiko"} & set(sys.modules))
threads = set()

def watch(event, arguments):
    if event == "import" and arguments[0].startswith(("pyqtgraph", "PySide6")):
        threads.add(threading.current_thread().name)

def work(progress):
    plot.preload(jobs)
    import ibexlab.gui.pages.traces.feed

sys.addaudithook(watch)
application = QApplication([])
plot, jobs = Plot("", print), JobRunner(application)
jobs.start("Job", work, lambda _: application.exit(), lambda _: application.exit(1))
print(application.exec(), threads, plot.canvas is not None)
"""


def test_the_slow_libraries_come_late_and_qt_classes_never_from_a_job():
    printed = subprocess.check_output([sys.executable, "-c", LOADING], cwd=MAIN.with_name("app"))
    assert printed.decode().splitlines() == ["set()", "0 {'MainThread'} True"]
