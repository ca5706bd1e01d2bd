"""The series of a figure as pyqtgraph's items, which are only ever given what is in view."""

from __future__ import annotations

import html
import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from ibexlab.gui.plots.figure import Series
from ibexlab.gui.plots.thinning import Points, between, envelope
from ibexlab.gui.theme import THEME

_BAR_SHARE = 0.8
_MOST_SMOOTHED = 400  # points: smoothing a dense line is slow, and blurs it


class Curves:
    def __init__(self, box: pg.ViewBox) -> None:
        self._box = box
        self.legend = pg.LegendItem(colCount=4, frame=False)
        self.legend.layout.setContentsMargins(0, 0, 0, 0)
        self.legend.setEnabled(False)  # it is neither dragged nor clicked
        self.items: list[Any] = []
        self.points: list[tuple[Points, Points]] = []
        self._series: Sequence[Series] = ()

    def rebuild(self, series: Sequence[Series]) -> None:
        colours = THEME.colours
        for item in self.items:
            self._box.removeItem(item)
        self.legend.clear()
        self.legend.setLabelTextColor(colours.text)
        inks = itertools.cycle([colours.accent, colours.number, colours.good, colours.keyword])
        self.items = list(map(_item, series, inks))
        for item, each in zip(self.items, series, strict=True):
            self._box.addItem(item, ignoreBounds=True)
            if len(series) > 1:
                self.legend.addItem(item, html.escape(each.name))

    def take(self, series: Sequence[Series]) -> None:
        self._series = series
        self.points = [(np.asarray(each.x), np.asarray(each.y)) for each in series]

    def span(self) -> tuple[float, float]:
        """Along x."""
        ends = [
            float(x[end]) + side * each.bar_width * (each.style == "bars")
            for each, (x, _) in zip(self._series, self.points, strict=True)
            for end, side in ((0, -1), (-1, 1))
            if len(x)
        ]
        return min(ends, default=0), max(ends, default=0)

    def draw(self, low: float, high: float, columns: int, *, fine: bool) -> Points:
        """Returns the heights that have to be in view."""
        heights: list[Any] = [[]]
        for item, series, (x, y) in zip(self.items, self._series, self.points, strict=True):
            if series.style == "bars":
                item.setOpts(x=x, height=y, width=_BAR_SHARE * series.bar_width)
                reach = series.bar_width / 2
                heights += [[0], y[between(x, low - reach, high + reach)]]
                continue
            if series.style == "line":
                x, y = envelope(x, y, low, high, columns)
            item.setData(x, y, antialias=fine or len(x) <= _MOST_SMOOTHED)
            heights.append(y)
        joined = np.concatenate(heights)
        return np.extract(np.isfinite(joined), joined)


def _item(series: Series, ink: str) -> Any:
    if series.style == "bars":
        # The pen keeps a bar in sight that is narrower than a pixel.
        return pg.BarGraphItem(x=[0], height=[0], width=1, brush=ink, pen=pg.mkPen(ink, width=2))
    if series.style == "points":
        return pg.ScatterPlotItem(brush=ink, pen=None, size=8)
    if series.style == "dashes":
        pen = pg.mkPen(ink, style=Qt.PenStyle.DashLine, width=1.5)
        return pg.PlotCurveItem(pen=pen, connect="finite")
    return pg.PlotCurveItem(pen=pg.mkPen(ink))
