"""The numbers along one side of a plot."""

from __future__ import annotations

import html
import math
from collections.abc import Sequence

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics

from ibexlab.base.figure import Axis
from ibexlab.gui.theme import THEME

_GAP = 12
_MOST_DECADES = 20


class Ruler(pg.AxisItem):  # type: ignore[misc]
    """Writes counts out in full: 1.2e+06 would hide the few cycles that matter."""

    def __init__(self, side: str) -> None:
        super().__init__(side, maxTickLength=4)
        self._whole = self._logarithmic = False
        self.enableAutoSIPrefix(False)
        self.setStyle(autoReduceTextSpace=False, maxTickLevel=1)  # or ticks run into the title
        self.setTickDensity(0.6 if side == "left" else 0.8)

    def show_axis(self, axis: Axis) -> None:
        colours = THEME.colours
        self._whole, self._logarithmic = axis.whole and not axis.logarithmic, axis.logarithmic
        self.setPen(colours.border)
        self.setTextPen(colours.muted)
        self.setLabel(html.escape(axis.caption), color=colours.muted)
        self.setTicks(None)

    def show_names(self, rows: range, names: Sequence[str], font: QFontMetrics, most: int) -> None:
        """Names in place of the numbers of `rows`, shortened to `most` pixels."""
        width = min(font.horizontalAdvance(max(names, key=len)) + _GAP, most)
        middle = Qt.TextElideMode.ElideMiddle
        self.setTicks([[(row, font.elidedText(names[row], middle, width)) for row in rows]])
        self.setWidth(width + _GAP)

    def tickSpacing(self, low: float, high: float, size: float) -> list[tuple[float, float]]:
        levels = super().tickSpacing(low, high, size)[:2]
        if not self._whole:
            return list(levels)
        return [(step, start) for step, start in levels if step == int(step)] or [(1, 0)]

    def tickValues(self, low: float, high: float, size: float) -> list[tuple[float, list[float]]]:
        if not self._logarithmic or not 1 < high - low < _MOST_DECADES:
            return list(super().tickValues(low, high, size))
        decades = range(math.floor(low), math.ceil(high))
        return [(1, [decade + math.log10(step) for decade in decades for step in (1, 2, 5)])]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        if self._logarithmic:
            return [f"{float(f'{10 ** min(value, _MOST_DECADES):.3g}'):,g}" for value in values]
        if self._whole:
            return [f"{round(value):,}" for value in values]
        return list(super().tickStrings(values, scale, spacing))
