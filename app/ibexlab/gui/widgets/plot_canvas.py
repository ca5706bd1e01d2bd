"""The drawing area of a Plot, and the only module that knows pyqtgraph."""

from __future__ import annotations

import html
import itertools
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QBuffer, QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QImageWriter, QKeyEvent, QPaintDevice, QPainter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QSizePolicy, QWidget

from ibexlab.gui.theme import THEME
from ibexlab.gui.widgets.basics import column
from ibexlab.gui.widgets.figure import Figure, Series

_ZOOM_STEP = 0.7
_PNG_SCALE = 3
_FEWEST_IN_VIEW = 8
_THINNED_FROM = 5000
_BAR_SHARE = 0.8
_LEGEND_COLUMNS = 4


class _Ruler(pg.AxisItem):  # type: ignore[misc]
    """Writes counts out in full: 1.2e+06 would hide the few cycles that matter."""

    whole = False

    def tickSpacing(self, low: float, high: float, size: float) -> list[tuple[float, float]]:
        levels = super().tickSpacing(low, high, size)[:2]
        if not self.whole:
            return list(levels)
        return [(step, start) for step, start in levels if step == int(step)] or [(1, 0)]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        if self.whole:
            return [f"{round(value):,}" for value in values]
        return list(super().tickStrings(values, scale, spacing))


def _outline(figure: Figure) -> object:
    """All of it but the numbers."""
    return figure.x, figure.y, [(series.name, series.style) for series in figure.series]


class Canvas(QWidget):
    """Zooms and pans along x, while y follows what is in view."""

    read = Signal(str)
    """What the crosshair and the cursors are at."""
    clicked = Signal(float)
    cursors_shown = Signal(bool)

    def __init__(self, figure: Figure) -> None:
        super().__init__()
        self.figure = figure
        self._items: list[Any] = []
        self._pointer: QPointF | None = None
        self._zoomed = False
        self._rulers = {side: _Ruler(side, maxTickLength=4) for side in ("bottom", "left")}
        self._rulers["left"].setTickDensity(0.6)
        self._rulers["left"].setStyle(autoReduceTextSpace=False)  # or ticks run into the title
        self.view = pg.PlotWidget(axisItems=self._rulers, enableMenu=False)
        self._plot, self.box = self.view.getPlotItem(), self.view.getViewBox()
        self._plot.hideButtons()
        self._legend = pg.LegendItem(colCount=_LEGEND_COLUMNS)
        self._legend.setParentItem(self._plot)  # above the curves, which fill their box
        self._legend.anchor((0, 0), (0, 0), (50, -8))
        self.box.setMouseEnabled(x=True, y=False)
        self.box.setAutoVisible(y=True)
        self._crosshair = [pg.InfiniteLine(angle=angle) for angle in (90, 0)]
        self.cursors = [pg.InfiniteLine(movable=True, label=name) for name in "12"]
        for line in *self._crosshair, *self.cursors:
            line.hide()
            line.setZValue(1)
            self._plot.addItem(line, ignoreBounds=True)
        for cursor in self.cursors:
            cursor.label.setPosition(0.93)
            cursor.sigPositionChanged.connect(self._read_out)

        self.setLayout(column(self.view))
        self.setMinimumHeight(90)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.view.scene().sigMouseMoved.connect(self._point_at)
        self.view.scene().sigMouseClicked.connect(self._click)
        self.box.sigRangeChangedManually.connect(self._keep_zoom)
        THEME.changed.connect(self._redraw)

    def show_figure(self, figure: Figure) -> None:
        if figure.name != self.figure.name:
            self.reset()
        alike = self._items and _outline(figure) == _outline(self.figure)
        self.figure = figure
        if alike:  # as it is several times a second while a job runs
            self._fill()
        else:
            self._redraw()

    def reset(self) -> None:
        self.show_cursors(False)
        self.fit()

    def fit(self) -> None:
        self._zoomed = False
        drawn = [series for series in self.figure.series if len(series.x)]
        if drawn:
            edge = max(series.bar_width * (series.style == "bars") for series in drawn)
            low = min(float(series.x[0]) for series in drawn) - edge
            high = max(float(series.x[-1]) for series in drawn) + edge
            spare = max(_FEWEST_IN_VIEW - (high - low), 0) / 2 if self.figure.x.whole else 0
            self.box.setXRange(low - spare, high + spare, padding=0.04)
        self.box.enableAutoRange(axis="y")

    def show_cursors(self, shown: bool) -> None:
        low, high = self.box.viewRange()[0]
        for third, cursor in enumerate(self.cursors, 1):
            cursor.setValue(low + (high - low) * third / 3)
            cursor.setVisible(shown)
        self.cursors_shown.emit(shown)
        self._read_out()

    def png(self) -> bytes:
        image = QImage(self.view.size() * _PNG_SCALE, QImage.Format.Format_RGB32)
        self._paint_on(image)
        QImageWriter(buffer := QBuffer(), b"png").write(image)
        return bytes(buffer.data().data())

    def svg(self) -> bytes:
        drawing = QSvgGenerator()
        drawing.setOutputDevice(buffer := QBuffer())
        drawing.setSize(self.view.size())
        drawing.setViewBox(self.view.rect())
        drawing.setResolution(self.logicalDpiX())
        drawing.setTitle(self.figure.name)
        self._paint_on(drawing)
        return bytes(buffer.data().data())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = event.text()
        if key in ("+", "=", "-"):
            self._zoomed = True
            self.box.scaleBy(x=1 / _ZOOM_STEP if key == "-" else _ZOOM_STEP)
        elif key == "0":
            self.fit()
        elif key in ("1", "2"):
            if not self.cursors[0].isVisible():
                self.show_cursors(True)
            if self._pointer is not None:
                self.cursors[int(key) - 1].setValue(self._pointer.x())
        elif event.key() == Qt.Key.Key_Escape:
            self.show_cursors(False)
        else:
            super().keyPressEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        self._point_at(None)

    def _paint_on(self, device: QPaintDevice) -> None:
        self._point_at(None)
        area = QRectF(0, 0, device.width(), device.height())
        with QPainter(device) as painter:
            painter.fillRect(area, QColor(THEME.colours.surface))
            self.view.scene().render(painter, area, QRectF(self.view.viewport().rect()))

    def _redraw(self) -> None:
        colours, figure = THEME.colours, self.figure
        self.view.setBackground(colours.surface)
        for ruler, axis in zip(self._rulers.values(), (figure.x, figure.y), strict=True):
            ruler.whole = axis.whole
            ruler.enableAutoSIPrefix(False)
            ruler.setPen(colours.border)
            ruler.setTextPen(colours.muted)
            ruler.setLabel(html.escape(axis.caption), color=colours.muted)
        for line in self._crosshair:
            line.setPen(colours.muted, style=Qt.PenStyle.DotLine)
        for cursor in self.cursors:
            cursor.setPen(colours.warning)
            cursor.setHoverPen(colours.warning, width=3)
            cursor.label.setColor(colours.warning)

        for item in self._items:
            self._plot.removeItem(item)
        self._legend.clear()
        headroom = self.fontMetrics().height() + 4 if len(figure.series) > 1 else 0
        self._plot.setContentsMargins(0, 4 + headroom, 10, 0)
        self._legend.setLabelTextColor(colours.text)
        inks = itertools.cycle([colours.accent, colours.number, colours.good, colours.keyword])
        self._items = list(map(self._add, figure.series, inks))
        self._fill()

    def _fill(self) -> None:
        for item, series in zip(self._items, self.figure.series, strict=True):
            x, y = np.asarray(series.x), np.asarray(series.y)
            if series.style == "bars":
                item.setOpts(x=x, height=y, width=_BAR_SHARE * series.bar_width)
                continue
            # Thinning keeps each pixel's highest and lowest sample, so that spikes survive.
            long = series.style == "line" and len(x) >= _THINNED_FROM
            item.setDownsampling(auto=long, method="peak")
            item.setClipToView(long)
            item.setData(x, y, antialias=not long)
        if not self._zoomed:
            self.fit()

    def _add(self, series: Series, ink: str) -> Any:
        if series.style == "bars":
            # The pen keeps a bar in sight that is narrower than a pixel.
            item = pg.BarGraphItem(
                x=[0], height=[0], width=1, brush=ink, pen=pg.mkPen(ink, width=2)
            )
        elif series.style == "points":
            item = pg.PlotDataItem(
                pen=None, symbol="o", symbolBrush=ink, symbolPen=None, symbolSize=8
            )
        else:
            dashes = Qt.PenStyle.DashLine if series.style == "dashes" else Qt.PenStyle.SolidLine
            item = pg.PlotDataItem(pen=pg.mkPen(ink, style=dashes))
        self._plot.addItem(item)
        if len(self.figure.series) > 1:
            self._legend.addItem(item, html.escape(series.name))
        return item

    def _keep_zoom(self) -> None:
        self._zoomed = True

    def _point_at(self, place: QPointF | None) -> None:
        inside = place is not None and self.box.sceneBoundingRect().contains(place)
        self._pointer = self.box.mapSceneToView(place) if inside else None
        for line in self._crosshair:
            line.setVisible(inside)
            if inside:
                line.setPos(self._pointer)
        self._read_out()

    def _click(self, event: Any) -> None:
        place, plain = event.scenePos(), event.button() == Qt.MouseButton.LeftButton
        if plain and not event.isAccepted() and self.box.sceneBoundingRect().contains(place):
            self.clicked.emit(self.box.mapSceneToView(place).x())

    def _read_out(self) -> None:
        x, y, parts = self.figure.x, self.figure.y, []
        if self.cursors[0].isVisible():
            one, two = (cursor.value() for cursor in self.cursors)
            if x.whole:  # so that the three numbers add up
                one, two = round(one), round(two)
            parts.append(f"Δ {x.say(abs(two - one))}, from {x.say(one)} to {x.say(two)}")
        if self._pointer is not None:
            parts.append(f"{x.say(self._pointer.x())}, {y.say(self._pointer.y())}")
        self.read.emit(" · ".join(parts))
