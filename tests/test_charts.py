"""Figures as files."""

import io
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from PIL import Image

import ibexlab
from calling import ibexlab as command
from ibexlab.base import charts
from ibexlab.base.figure import CYCLES, SAMPLES, Axis, Figure, Series

HOSTILE = r"_$\frac{1$ <b> & $x$"


def line(values):
    return Figure("line", SAMPLES, CYCLES, [Series("trace", np.arange(len(values)), values)])


def texts(svg):
    return [text.text for text in ElementTree.fromstring(svg).iterfind(".//{*}text")]


def inked(figure):
    """Which pixels of the PNG have the blue of a first series."""
    pixels = np.asarray(Image.open(io.BytesIO(charts.render([figure], ".png")))).astype(int)
    return pixels[..., 2] - pixels[..., 0] > 80


def test_users_text_stays_text_wherever_it_stands():
    series = [Series(HOSTILE, [0], [1], "bars", labels=[HOSTILE]), Series("a\0\udcffb", [], [])]
    axes = Axis("", "", categories=[HOSTILE]), Axis(HOSTILE, "")
    figure = Figure("", *axes, series, title=HOSTILE, notes=[HOSTILE])
    assert texts(charts.render([figure], ".svg")).count(HOSTILE) == 6


@pytest.mark.parametrize("suffix", charts.FORMATS)
def test_the_bytes_depend_on_neither_date_nor_style_nor_thread(suffix, monkeypatch):
    figures = [line([1, 5, 2])]
    first = charts.render(figures, suffix)
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "86400")
    with matplotlib.rc_context({"font.size": 30}), ThreadPoolExecutor(3) as threads:
        assert set(threads.map(charts.render, [figures] * 3, [suffix] * 3)) == {first}
        assert matplotlib.rcParams["font.size"] == 30


def test_a_pdf_embeds_its_font_as_truetype():
    pdf = charts.render([line([1, 2])], ".pdf")
    assert b"/FontFile2" in pdf and b"/Type3" not in pdf


def test_a_long_line_is_thinned_and_keeps_its_spike():
    values = np.random.default_rng(0).uniform(0, 1, 1_000_000)
    values[750_001] = 10
    assert len(charts.render([line(values)], ".svg")) < 200_000
    rows, columns = np.nonzero(inked(line(values)))
    spike = columns[rows < rows.min() + 100]
    assert (spike - columns.min()) / np.ptp(columns) == pytest.approx(0.75, abs=0.005)


def test_bars_lie_in_order_from_the_top_and_a_missing_value_has_none():
    bars = Series("", range(3), [100, np.nan, 50], "bars", labels=["100", "failed", "50"])
    figure = Figure("", Axis("", "", categories=["a", "b", "c"]), CYCLES, [bars])
    lengths = inked(figure).sum(axis=1)
    lengths = lengths[lengths > 0]
    assert lengths[5] / lengths[-5] == pytest.approx(2, abs=0.02) and lengths.min() > 100
    assert "failed" in texts(charts.render([figure], ".svg"))


def test_a_logarithmic_x_of_many_decades_has_a_number_at_each():
    series = Series("", [10, 500, 10**6], [3, 2, 1])
    figure = Figure("", Axis("", "", logarithmic=True), CYCLES, [series])
    assert texts(charts.render([figure], ".svg"))[:6] == [f"{10**n:,}" for n in range(1, 7)]


def test_neighbours_share_their_notes():
    one, other = (replace(line([1, 2]), notes=[note]) for note in ("Seed: 1.", "Seed: 2."))
    found = texts(charts.render([one, one, other], ".svg"))
    assert [text for text in found if "Seed" in text] == ["Seed: 1.", "Seed: 2."]


@pytest.mark.slow
def test_the_command_line_the_api_and_a_notebook_draw_the_same_chart(tmp_path):
    status, _, _ = command("time", "aes", "--runs", 3, "--chart", tmp_path / "command.svg")
    timing = ibexlab.time("aes", ibexlab.TimingPlan(runs=3))
    timing.save_chart(tmp_path / "api.svg")
    svg = (tmp_path / "api.svg").read_text()
    assert status == 0 and svg == (tmp_path / "command.svg").read_text()
    assert svg[svg.index("<svg") :] in timing._repr_html_()
    assert any(text.startswith("Program: aes") for text in texts(svg))

    timing.save_chart(tmp_path / "one.svg", "cipher")
    assert len(re.findall('id="axes_', (tmp_path / "one.svg").read_text())) == 1
    with pytest.raises(ibexlab.InputError, match="no figure 'nope'"):
        timing.save_chart(tmp_path / "one.svg", "nope")


def test_another_suffix_is_refused_before_the_work(tmp_path):
    status, _, error = command("time", "no-such-experiment", "--chart", tmp_path / "chart.jpg")
    assert status == 2 and ".svg, .pdf, .png" in error
