"""The plot that pages share."""

import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QImage, QWheelEvent
from PySide6.QtWidgets import QApplication
from PySide6.QtWidgets import QGraphicsSimpleTextItem as Label

from gui.driver import MAIN, pixel_of
from ibexlab.base.figure import CYCLES, SAMPLES, Axis, Clock, Figure, Series
from ibexlab.base.thinning import envelope
from ibexlab.gui.plots.plot import Plot
from ibexlab.gui.theme import THEME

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


def cells(count):
    """The second has no value."""
    names = [f"IMPL=<b>{number}</b>" for number in range(count)]
    values = [np.nan if number == 1 else 1000 + number for number in range(count)]
    labels = ["failed" if number == 1 else f"{value:,}" for number, value in enumerate(values)]
    bars = Series("cycles", range(count), values, "bars", labels=labels)
    return {"Cycles": Figure("cells", Axis("", "", categories=names), CYCLES, [bars])}


def written(plot):
    """The texts beside bars and points, from the top."""
    items = [item for item in plot.canvas.box.allChildren() if isinstance(item, Label)]
    return [item.text().strip() for item in sorted(items, key=lambda item: item.y())]


def test_bars_over_names_lie_down_and_a_missing_value_has_only_its_text(plot, qtbot):
    plot.show_figures(cells(3))
    qtbot.waitUntil(lambda: plot.canvas.box.width() > 500)
    picture = plot.canvas.view.grab().toImage()
    filled = [picture.pixelColor(pixel_of(plot, 900, row)).name() for row in range(3)]
    assert filled == [THEME.colours.info, THEME.colours.surface, THEME.colours.info]
    assert pixel_of(plot, 0, 0).y() < pixel_of(plot, 0, 2).y()
    assert written(plot) == ["1,000", "failed", "1,002"]
    assert not plot.canvas.scroll_bar.isVisible() and not plot.cursors.isVisible()
    qtbot.mouseClick(plot.canvas.view.viewport(), Qt.LeftButton, pos=pixel_of(plot, 500, 1))
    assert plot.readout.text() == "IMPL=<b>1</b>: failed"


def test_hundreds_of_bars_scroll_and_keep_their_place_while_more_come(plot, qtbot):
    plot.show_figures(cells(500))
    qtbot.waitUntil(lambda: 10 < len(written(plot)) < 30)
    at, down = QPoint(400, 100), QPoint(0, -120)
    turn = QWheelEvent(at, at, QPoint(), down, Qt.NoButton, Qt.NoModifier, Qt.NoScrollPhase, False)
    QApplication.sendEvent(plot.canvas.view.viewport(), turn)
    assert written(plot)[0] == "1,003"
    qtbot.keyClick(plot, Key.Key_End)
    plot.show_figures(cells(600))
    assert written(plot)[-1] == "1,499"

    plot.show_figures({"Trace": trace(np.arange(100.0))})
    assert in_view(plot)[0] < 0 < 99 < in_view(plot)[1] < 110
    assert pixel_of(plot, 0, 0).y() > pixel_of(plot, 0, 50).y()
    assert not written(plot) and not plot.canvas.scroll_bar.isVisible()


def test_points_have_their_labels(plot, qtbot):
    dots = Series("", [100, 300], [50, 20], "points", labels=["small", "fast"])
    plot.show_figures({"Area": Figure("area", Axis("Area", "gates"), CYCLES, [dots])})
    qtbot.waitUntil(lambda: plot.canvas.box.width() > 600)
    assert written(plot) == ["fast", "small"]
    qtbot.mouseClick(plot.canvas.view.viewport(), Qt.LeftButton, pos=pixel_of(plot, 300, 25))
    assert plot.readout.text() == "fast · 300 gates: 20 cycles"


def test_a_logarithmic_x_has_even_decades_and_is_read_in_its_own_unit(plot, qtbot):
    line = Series("rank", [10, 100, 1000, 10_000], [200, 90, 7, 1])
    x = Axis("", "traces", logarithmic=True)
    plot.show_figures({"Rank": Figure("rank", x, Axis("Rank", ""), [line])})
    qtbot.waitUntil(lambda: plot.canvas.box.width() > 600)
    assert in_view(plot) == pytest.approx([1, 4], abs=0.1)
    qtbot.mouseClick(plot.canvas.view.viewport(), Qt.LeftButton, pos=pixel_of(plot, 3, 7))
    qtbot.keyClicks(plot, "1+")
    assert plot.readout.text() == "1,000 traces: Rank 7" and not plot.cursors.isVisible()
    low, high = plot.canvas.zoomed_span
    assert 10 < low < 1000 < high < 10_000


def test_a_file_shows_the_part_that_is_in_view(plot, qtbot, choose_file, tmp_path):
    plot.show_figures(spikes({}))
    qtbot.keyClicks(plot, "+" * 10)
    choose_file(tmp_path / "plot.svg")
    plot.save.menu().actions()[0].trigger()
    words = set(ElementTree.parse(tmp_path / "plot.svg").getroot().itertext())
    assert "490,000" in words and "200,000" not in words


@pytest.mark.slow
def test_it_is_saved_as_svg_pdf_png_and_csv(plot, choose_file, tmp_path):
    plot.show_figures({"Trace": trace(np.array([1.5, 2.5, 0, 0, 0.1], np.float32))})
    THEME.choose("dark")
    for kind, action in zip(("svg", "pdf", "png", "csv"), plot.save.menu().actions(), strict=True):
        choose_file(tmp_path / f"plot.{kind}")
        action.trigger()
    assert QImage(str(tmp_path / "plot.png")).pixelColor(2, 2).name() == "#ffffff"
    assert (tmp_path / "plot.pdf").read_bytes().startswith(b"%PDF")
    words = "".join(ElementTree.parse(tmp_path / "plot.svg").getroot().itertext())
    assert "Time (samples)" in words and "Clock (cycles)" in words
    rows = (tmp_path / "plot.csv").read_text().splitlines()
    assert rows[:2] == ["series,Time (samples),Clock (cycles),Power (mV)", "trace,0,100,1.5"]
    assert rows[4:] == ["trace,3,100,0.0", "trace,4,101,0.1"]


LOADING = """
import sys, threading
from PySide6.QtWidgets import QApplication
import ibexlab.gui.window
from ibexlab.base import charts
from ibexlab.base.figure import BLANK

print({"pyqtgraph", "paramiko", "matplotlib", "scipy"} & set(sys.modules))
before = set(sys.modules)
job = threading.Thread(target=charts.render, args=([BLANK], ".png"))
job.start()
job.join()
added = {name.partition(".")[0] for name in set(sys.modules) - before}
print(added & {"matplotlib", "PySide6", "pyqtgraph"})
"""


@pytest.mark.slow
def test_the_slow_libraries_come_late_and_saving_imports_no_qt_class_on_a_job():
    printed = subprocess.check_output([sys.executable, "-c", LOADING], cwd=MAIN.with_name("app"))
    assert printed.decode().splitlines() == ["set()", "{'matplotlib'}"]
