"""The series of a figure as pyqtgraph's items, which are only ever given what is in view."""

from __future__ import annotations

import html
import itertools
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QTransform
from PySide6.QtWidgets import QGraphicsSimpleTextItem

from ibexlab.base.figure import BAR_SHARE, BLANK, MOST_NAMED, Axis, Figure, Series
from ibexlab.base.thinning import Points, between, envelope
from ibexlab.gui.theme import THEME

_MOST_SMOOTHED = 150  # points: a dense line is slow to draw smooth and wide, and blurred by it
_MOST_DOTTED = 40
_LEGEND_COLUMNS = 4
_MOST_LABELS = 100
_ROOM_FOR_LABELS = 0.3  # of the longest bar
_ROOM_IN_DECADES = 0.02


def _placed(axis: Axis, values: Any) -> Points:
    return np.log10(values) if axis.logarithmic else np.asarray(values)


def value_at(axis: Axis, place: float) -> float:
    """What is drawn at this place along the axis."""
    return 10**place if axis.logarithmic else place


class Curves:
    def __init__(self, plot: pg.PlotItem) -> None:
        self._box = plot.vb
        self.legend = pg.LegendItem(colCount=_LEGEND_COLUMNS, frame=False, offset=(-10, 3))
        self.legend.setParentItem(plot)
        self.legend.layout.setContentsMargins(0, 0, 0, 0)
        self.legend.setEnabled(False)  # it is neither dragged nor clicked
        self._items: list[Any] = []
        self._inks: list[str] = []
        self._labels: list[QGraphicsSimpleTextItem] = []
        self._dots = pg.ScatterPlotItem(pen=None, size=6)
        self._box.addItem(self._dots, ignoreBounds=True)
        self.points: list[tuple[Points, Points]] = []
        self._figure = BLANK

    def rebuild(self) -> None:
        colours, series = THEME.colours, self._figure.series
        for item in self._items:
            self._box.removeItem(item)
        self.legend.clear()
        self.legend.setLabelTextColor(colours.text)
        inks = itertools.cycle([colours.info, colours.number, colours.good, colours.keyword])
        self._inks = list(itertools.islice(inks, len(series)))
        if overlay := self._figure.overlay and len(series) > _LEGEND_COLUMNS:
            hues = np.linspace(0.65, 0, len(series)).tolist()  # in order, from blue to red
            self._inks = [QColor.fromHsvF(hue, 0.8, 0.8).name() for hue in hues]
        self.legend.setColumnCount(MOST_NAMED if overlay else _LEGEND_COLUMNS)
        self._items = list(map(_item, series, self._inks))
        for item, each in zip(self._items, series, strict=True):
            self._box.addItem(item, ignoreBounds=True)
            if self._figure.has_legend:
                self.legend.addItem(item, html.escape(each.name))

    def take(self, figure: Figure) -> None:
        self._figure = figure
        self.points = [(_placed(figure.x, s.x), _placed(figure.y, s.y)) for s in figure.series]

    def span(self) -> tuple[float, float]:
        """From left to right, with room to either side."""
        drawn = [x for x, _ in self.points if len(x)]
        if not drawn:
            return 0, 1
        if self._figure.x.categories:
            ends = np.concatenate([[0], *(y for _, y in self.points)])
            return float(np.nanmin(ends)), float(np.nanmax(ends)) * (1 + _ROOM_FOR_LABELS) or 1
        room = _ROOM_IN_DECADES if self._figure.x.logarithmic else self._figure.series[0].room
        return min(float(x[0]) for x in drawn) - room, max(float(x[-1]) for x in drawn) + room

    def draw(self, low: float, high: float, pixel_ratio: float) -> Points:
        """Draw what lies from `low` to `high` on x. Returns the heights that have to be in view."""
        heights: list[Any] = [[]]
        self._dots.clear()
        while self._labels:
            self._box.removeItem(self._labels.pop())
        for item, ink, series, (x, y) in zip(
            self._items, self._inks, self._figure.series, self.points, strict=True
        ):
            shown = between(x, low - series.bar_width / 2, high + series.bar_width / 2)
            if len(labels := series.labels[shown]) <= _MOST_LABELS:
                for text, at, height in zip(labels, x[shown], y[shown], strict=False):
                    self._write(text, at, height, (low + high) / 2)
            if series.style == "bars":
                known = np.isfinite(y[shown])
                x, y, width = x[shown][known], y[shown][known], BAR_SHARE * series.bar_width
                if self._figure.x.categories:
                    item.setOpts(x=y / 2, width=y, y=x, height=width)
                else:
                    item.setOpts(x=x, height=y, width=width)
                item.setVisible(len(x) > 0)
                y = np.append(y, 0)
            elif series.style == "points":
                item.setData(x, y, antialias=True)
            elif series.style == "levels":
                across = np.tile([low, high], len(y)), y.repeat(2)
                item.setData(*across, connect="pairs", pen=_pen(series, ink, pixel_ratio))
            else:
                x, y = envelope(x, y, low, high, max(round(self._box.width() * pixel_ratio), 1))
                sparse = len(x) <= _MOST_SMOOTHED
                pen = _pen(series, ink, pixel_ratio) if sparse else pg.mkPen(ink)
                item.setData(x, y, antialias=sparse, pen=pen)
                if series.style == "line" and len(x) <= _MOST_DOTTED:
                    self._dots.addPoints(x, y, brush=ink, antialias=True)
            heights.append(y)
        joined = np.concatenate(heights)
        return np.extract(np.isfinite(joined), joined)

    def _write(self, text: str, x: float, y: float, middle: float) -> None:
        """After a bar that lies down, or on that side of a point where there is more room."""
        lying = bool(self._figure.x.categories)
        ink, y = (THEME.colours.bad, 0) if np.isnan(y) else (THEME.colours.muted, y)
        label = QGraphicsSimpleTextItem(f"  {text}  ")  # pyqtgraph's own takes 3 ms to make
        label.setBrush(pg.mkBrush(ink))
        label.setFlag(label.GraphicsItemFlag.ItemIgnoresTransformations)
        size = label.boundingRect()
        shift = -size.width() if x > middle and not lying else 0
        label.setTransform(QTransform.fromTranslate(shift, -size.height() / 2))
        label.setPos(*((y, x) if lying else (x, y)))
        self._labels.append(label)
        self._box.addItem(label, ignoreBounds=True)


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
