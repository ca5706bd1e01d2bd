"""The series of a figure as pyqtgraph's items, which are only ever given what is in view."""

from __future__ import annotations

import html
import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from ibexlab.base.figure import Series
from ibexlab.gui.plots.thinning import Points, between, envelope
from ibexlab.gui.theme import THEME

_BAR_SHARE = 0.8
_ROOM_FOR_BARS = 3
_MOST_SMOOTHED = 150  # points: a dense line is slow to draw smooth and wide, and blurred by it
_MOST_DOTTED = 40


class Curves:
    def __init__(self, box: pg.ViewBox) -> None:
        self._box = box
        self.legend = pg.LegendItem(colCount=4, frame=False)
        self.legend.layout.setContentsMargins(0, 0, 0, 0)
        self.legend.setEnabled(False)  # it is neither dragged nor clicked
        self._items: list[Any] = []
        self._inks: list[str] = []
        self._dots = pg.ScatterPlotItem(pen=None, size=6)
        box.addItem(self._dots, ignoreBounds=True)
        self.points: list[tuple[Points, Points]] = []
        self._series: Sequence[Series] = ()

    def rebuild(self) -> None:
        colours, series = THEME.colours, self._series
        for item in self._items:
            self._box.removeItem(item)
        self.legend.clear()
        self.legend.setLabelTextColor(colours.text)
        inks = itertools.cycle([colours.info, colours.number, colours.good, colours.keyword])
        self._inks = list(itertools.islice(inks, len(series)))
        self._items = list(map(_item, series, self._inks))
        for item, each in zip(self._items, series, strict=True):
            self._box.addItem(item, ignoreBounds=True)
            if len(series) > 1:
                self.legend.addItem(item, html.escape(each.name))

    def take(self, series: Sequence[Series]) -> None:
        self._series = series
        self.points = [(np.asarray(each.x), np.asarray(each.y)) for each in series]

    def span(self) -> tuple[float, float]:
        """Along x, with room to either side."""
        drawn = [x for x, _ in self.points if len(x)]
        if not drawn:
            return 0, 1
        first = self._series[0]
        room = _ROOM_FOR_BARS * first.bar_width if first.style == "bars" else 0.5
        return min(float(x[0]) for x in drawn) - room, max(float(x[-1]) for x in drawn) + room

    def draw(
        self, low: float, high: float, columns: int, pixel_ratio: float, *, saving: bool
    ) -> Points:
        """Returns the heights that have to be in view."""
        heights: list[Any] = [[]]
        self._dots.clear()
        for item, ink, series, (x, y) in zip(
            self._items, self._inks, self._series, self.points, strict=True
        ):
            if series.style == "bars":
                item.setOpts(x=x, height=y, width=_BAR_SHARE * series.bar_width)
                reach = series.bar_width / 2
                y = np.append(y[between(x, low - reach, high + reach)], 0)
            elif series.style == "points":
                item.setData(x, y, antialias=True)
            elif series.style == "levels":
                across = np.tile([low, high], len(y)), y.repeat(2)
                item.setData(*across, connect="pairs", pen=_pen(series, ink, pixel_ratio))
            else:
                x, y = envelope(x, y, low, high, columns)
                sparse = len(x) <= (columns if saving else _MOST_SMOOTHED)
                pen = _pen(series, ink, pixel_ratio) if sparse else pg.mkPen(ink)
                item.setData(x, y, antialias=sparse, pen=pen)
                if series.style == "line" and len(x) <= _MOST_DOTTED:
                    self._dots.addPoints(x, y, brush=ink, antialias=True)
            heights.append(y)
        joined = np.concatenate(heights)
        return np.extract(np.isfinite(joined), joined)


def _pen(series: Series, ink: str, pixel_ratio: float) -> Any:
    style = Qt.PenStyle.SolidLine if series.style == "line" else Qt.PenStyle.DashLine
    return pg.mkPen(ink, style=style, width=1.2 * pixel_ratio)


def _item(series: Series, ink: str) -> Any:
    if series.style == "bars":
        # The pen keeps a bar in sight that is narrower than a pixel.
        return pg.BarGraphItem(x=[0], height=[0], width=1, brush=ink, pen=pg.mkPen(ink, width=2))
    if series.style == "points":
        return pg.ScatterPlotItem(brush=ink, pen=None, size=8)
    line = pg.PlotCurveItem(pen=_pen(series, ink, 1))
    if series.style == "line":
        line.setSegmentedLineMode("on")  # joining the segments of a wide line takes Qt seconds
    return line
