"""A sweep's chart as SVG, drawn without Qt so that it works on a machine with no display."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Sequence
from xml.etree import ElementTree

from ibexlab.measure.sweep import table
from ibexlab.measure.sweep.result import SweepResult

_ROW, _BAR, _LONGEST_BAR, _MARGIN = 22, 14, 420, 16
_PLOT_HEIGHT = 240
_CHARACTER = 7.5  # a generous width at this font size
_INK, _MUTED, _BLUE = "#1b2230", "#5d6778", "#2563d9"


class _Drawing:
    def __init__(self) -> None:
        self.svg = ElementTree.Element("svg", xmlns="http://www.w3.org/2000/svg")
        self.svg.attrib |= {"font-family": "sans-serif", "font-size": "12"}
        self.shape("rect", width="100%", height="100%", fill="white")

    def shape(self, tag: str, **attributes: str | float) -> ElementTree.Element:
        texts = {
            name.replace("_", "-"): value if isinstance(value, str) else f"{round(value, 1):g}"
            for name, value in attributes.items()
        }
        return ElementTree.SubElement(self.svg, tag, texts)

    def text(self, x: float, y: float, content: str, fill: str = _INK, **style: str) -> None:
        element = self.shape("text", x=x, y=y, fill=fill, **style)
        element.text = re.sub(r"[\x00-\x1f\ufffe\uffff]", " ", content)


def bar_chart(results: Sequence[SweepResult]) -> str:
    """One group of horizontal bars a sweep, each from zero; and speed against area, if known."""
    charts = [(result, *table.bars(result)) for result in results]
    longest = max((len(label) for _, _, bars in charts for label, _ in bars), default=0)
    left = _MARGIN + round(longest * _CHARACTER) + 8
    drawing, y, right_margin = _Drawing(), _MARGIN, 160
    for result, quantity, bars in charts:
        title = table.title(result) or "Sweep"
        drawing.text(_MARGIN, y + 12, title, font_weight="bold", font_size="14")
        simulated = any(origin["simulated"] for origin in result.origins)
        drawing.text(_MARGIN, y + 30, quantity + " (simulated)" * simulated, _MUTED)
        y += 2 * _ROW
        scale = _LONGEST_BAR / (max((value or 0 for _, value in bars), default=0) or 1)
        points = []
        for (label, value), row in zip(bars, result.rows, strict=True):
            width = (value or 0) * scale
            drawing.text(left - 8, y + 11, label, text_anchor="end")
            drawing.shape("rect", x=left, y=y, width=width, height=_BAR, fill=_BLUE)
            shown = "" if value is None else _number(value)
            status = table.status(row).removeprefix("ok")
            drawing.text(left + width + 6, y + 11, f"{shown} {status}".strip(), _MUTED)
            y += _ROW
            if value and row.measurement.gate_equivalents:
                points.append((label, row.measurement.gate_equivalents, value))
        if points:
            y = _speed_against_area(drawing, points, quantity, max(left, 90), y + 2 * _ROW)
            right_margin = max(right_margin, left + 90)  # for the label of the largest core
        for note in table.footnotes(result):
            for line in textwrap.wrap(note, int((left + _LONGEST_BAR) / _CHARACTER)):
                drawing.text(_MARGIN, y := y + 16, line, _MUTED)
        y += _MARGIN
    width = left + _LONGEST_BAR + right_margin
    drawing.svg.attrib |= {"width": str(width), "height": str(y), "viewBox": f"0 0 {width} {y}"}
    return ElementTree.tostring(drawing.svg, encoding="unicode") + "\n"


def _speed_against_area(
    drawing: _Drawing, points: Sequence[tuple[str, int, float]], quantity: str, left: int, top: int
) -> int:
    """A point for each label, area and cycles. Returns where the plot ends."""
    smallest, largest = min(area for _, area, _ in points), max(area for _, area, _ in points)
    slowest, bottom = max(value for _, _, value in points), top + _PLOT_HEIGHT

    def x_of(area: int) -> float:
        return left + _ROW + (area - smallest) / (largest - smallest or 1) * (_LONGEST_BAR - _ROW)

    axes = f"M{left} {top}V{bottom}H{left + _LONGEST_BAR}"
    drawing.shape("path", d=axes, fill="none", stroke=_MUTED)
    drawing.text(left, top - 12, f"{quantity}, against gate equivalents", _MUTED)
    for y, value in (top, slowest), (bottom, 0):
        drawing.text(left - 6, y + 4, _number(value), _MUTED, text_anchor="end")
    for area in dict.fromkeys([smallest, largest]):
        drawing.text(x_of(area), bottom + 16, f"{area:,} GE", _MUTED, text_anchor="middle")
    for label, area, value in points:
        height = bottom - value / slowest * _PLOT_HEIGHT
        drawing.shape("circle", cx=x_of(area), cy=height, r=4, fill=_BLUE)
        drawing.text(x_of(area) + 8, height + 4, label)
    return bottom + _ROW


def _number(value: float) -> str:
    return f"{value:,.2f}".removesuffix(".00")
