"""The plot that pages share."""

import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage

from gui.driver import MAIN
from ibexlab.gui.theme import DARK, THEME
from ibexlab.gui.widgets.figure import Axis, Figure, Series
from ibexlab.gui.widgets.plot import Plot


def figure_of(values):
    series = Series("trace", np.arange(len(values)), values)
    return Figure("trace", Axis("Time", "cycles"), Axis("Power", "mV", whole=False), [series])


@pytest.fixture
def plot(qtbot):
    made = Plot("Trace", lambda _path, write, confirm: (write(), confirm()))
    qtbot.addWidget(made)
    made.resize(800, 400)
    made.show()
    yield made
    THEME.choose("system")


def test_a_million_samples_are_thinned_out_and_a_spike_survives(plot, qtbot):
    values = np.zeros(1_000_000)
    values[500_001] = 7
    plot.show_figure(figure_of(values))
    canvas = plot.canvas
    plot.grab()
    (curve,) = canvas.view.listDataItems()
    assert len(curve.getData()[1]) < 20_000
    assert curve.getData()[1].max() == 7

    qtbot.keyClicks(canvas, "+" * 20)
    zoomed = canvas.box.viewRange()[0]
    assert zoomed[1] - zoomed[0] < 1000
    plot.show_figure(figure_of(values))
    assert canvas.box.viewRange()[0] == zoomed
    qtbot.mouseClick(plot.fit, Qt.MouseButton.LeftButton)
    assert canvas.box.viewRange()[0][1] > 999_999

    qtbot.mouseClick(plot.cursors, Qt.MouseButton.LeftButton)
    canvas.cursors[0].setValue(1000)
    canvas.cursors[1].setValue(3500)
    assert plot.readout.text().startswith("Δ 2,500 cycles, from 1,000 cycles to 3,500 cycles")


def test_it_is_saved_in_the_theme_as_png_svg_and_csv(plot, choose_file, tmp_path):
    plot.show_figure(figure_of(np.array([1.5, 2.5])))
    THEME.choose("dark")
    for suffix, action in zip(("png", "svg", "csv"), plot.save.menu().actions(), strict=True):
        choose_file(tmp_path / f"plot.{suffix}")
        action.trigger()
    assert QImage(str(tmp_path / "plot.png")).pixelColor(2, 2).name() == DARK.surface
    assert "Time (cycles)" in "".join(ElementTree.parse(tmp_path / "plot.svg").getroot().itertext())
    rows = (tmp_path / "plot.csv").read_text().splitlines()
    assert rows == ["series,Time (cycles),Power (mV)", "trace,0,1.5", "trace,1,2.5"]


def test_the_window_starts_without_the_slow_libraries():
    script = "import sys, ibexlab.gui.window; print({'pyqtgraph', 'paramiko'} & set(sys.modules))"
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=MAIN.with_name("app"))
    assert printed.strip() == b"set()"
