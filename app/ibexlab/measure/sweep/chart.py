"""A bar chart as SVG, drawn without Qt so that it works on a machine with no display."""

from __future__ import annotations

import re
from collections.abc import Sequence
from xml.etree import ElementTree

from ibexlab.measure.sweep import table
from ibexlab.measure.sweep.rows import SweepResult

_ROW, _BAR, _LONGEST_BAR, _MARGIN = 22, 14, 420, 16
_CHARACTER = 7.5  # a generous width at this font size
_INK, _MUTED, _BLUE = "#1b2230", "#5d6778", "#2563d9"


def bar_chart(results: Sequence[SweepResult]) -> str:
    """One group of horizontal bars a sweep, each from zero."""
    charts = [(result, *table.bars(result)) for result in results]
    longest = max((len(label) for _, _, bars in charts for label, _ in bars), default=0)
    left = _MARGIN + round(longest * _CHARACTER) + 8
    svg = ElementTree.Element("svg", xmlns="http://www.w3.org/2000/svg")
    svg.attrib |= {"font-family": "sans-serif", "font-size": "12"}
    ElementTree.SubElement(svg, "rect", width="100%", height="100%", fill="white")

    def text(x: float, y: float, content: str, fill: str = _INK, **style: str) -> None:
        attributes = {name.replace("_", "-"): value for name, value in style.items()}
        element = ElementTree.SubElement(svg, "text", attributes, x=f"{x:g}", y=f"{y:g}", fill=fill)
        element.text = re.sub(r"[\x00-\x1f\ufffe\uffff]", " ", content)

    y = _MARGIN
    for result, quantity, bars in charts:
        text(_MARGIN, y + 12, table.title(result) or "Sweep", font_weight="bold", font_size="14")
        simulated = any(origin["simulated"] for origin in result.origins)
        text(_MARGIN, y + 30, quantity + " (simulated)" * simulated, _MUTED)
        y += 2 * _ROW
        scale = _LONGEST_BAR / (max((value or 0 for _, value in bars), default=0) or 1)
        for (label, value), row in zip(bars, result.rows, strict=True):
            width = round((value or 0) * scale, 1)
            text(left - 8, y + 11, label, text_anchor="end")
            size = {"x": str(left), "y": str(y), "width": f"{width:g}", "height": str(_BAR)}
            ElementTree.SubElement(svg, "rect", size, fill=_BLUE)
            shown = f"{value:,.2f}".removesuffix(".00") if value is not None else ""
            status = table.status(row).removeprefix("ok")
            text(left + width + 6, y + 11, f"{shown} {status}".strip(), _MUTED)
            y += _ROW
        y += _MARGIN
    width = left + _LONGEST_BAR + 160
    svg.attrib |= {"width": str(width), "height": str(y), "viewBox": f"0 0 {width} {y}"}
    return ElementTree.tostring(svg, encoding="unicode") + "\n"
