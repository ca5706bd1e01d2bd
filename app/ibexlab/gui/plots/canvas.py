"""The drawing area of a Plot."""

from __future__ import annotations

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QObject, QPointF, Qt, Signal
from PySide6.QtWidgets import QScrollBar, QSizePolicy, QWidget

from ibexlab.base.figure import BLANK, CYCLES, Axis, Figure
from ibexlab.base.thinning import meant
from ibexlab.gui.plots.band_strip import BandStrip
from ibexlab.gui.plots.cursors import Cursors
from ibexlab.gui.plots.curves import Curves, value_at
from ibexlab.gui.plots.ruler import Ruler
from ibexlab.gui.theme import THEME
from ibexlab.gui.widgets.basics import row

_ZOOM_STEP = 0.7
_PAN_SHARE = 0.1
_MARGIN_SHARE = 0.02
_FEWEST_IN_VIEW = 4
_REACH_PIXELS = 4
_NAMES_SHARE = 0.45
_FEWEST_BARS = 6  # or one alone would be as high as the plot


def _outline(figure: Figure) -> object:
    """All of it but the numbers."""
    return figure.x, figure.y, figure.clock, [(each.name, each.style) for each in figure.series]


class Canvas(QWidget):
    """Zooms and pans along x, while y follows what is in view. Bars over names scroll instead."""

    read = Signal(str)
    """What the cursors or the crosshair are at."""
    clicked = Signal(float)

    def __init__(self) -> None:
        super().__init__()
        self.figure = BLANK
        self._zoomed = False
        self._pointer: QPointF | None = None
        self._pointed: tuple[float, float, str] | None = None

        self.rulers = {side: Ruler(side) for side in ("top", "left", "bottom")}
        self.box = pg.ViewBox(enableMenu=False, defaultPadding=0)
        self.view = pg.PlotWidget(viewBox=self.box, axisItems=self.rulers, enableMenu=False)
        self.view.hideButtons()
        self.view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.box.disableAutoRange()
        self.rulers["top"].unlinkFromView()  # it counts cycles, not samples
        self.curves, self.cursors = Curves(self.view.plotItem), Cursors(self.box)
        self.bands = BandStrip(self.box, self.fontMetrics())
        self.marker, self._crosshair = pg.InfiniteLine(), pg.InfiniteLine()
        self._level = pg.InfiniteLine(angle=0)
        for line, depth in (self.marker, -1), (self._crosshair, 2), (self._level, 2):
            line.hide()
            line.setZValue(depth)
            self.box.addItem(line, ignoreBounds=True)
        self.scroll_bar = QScrollBar(Qt.Orientation.Vertical)
        self.scroll_bar.setAccessibleName("Bars in view")
        self.view.viewport().installEventFilter(self)
        self.setLayout(row(self.view, self.scroll_bar, spacing=0))
        self.setMinimumHeight(90)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

        self.view.scene().sigMouseMoved.connect(self._follow)
        self.view.scene().sigMouseClicked.connect(self._click)
        self.box.sigRangeChangedManually.connect(self._note_zoom)
        for moved in self.box.sigXRangeChanged, self.box.sigResized, self.scroll_bar.valueChanged:
            moved.connect(self._draw)
        self.cursors.changed.connect(self._read_out)
        THEME.changed.connect(self._restyle)

    @property
    def lying(self) -> bool:
        return bool(self.figure.x.categories)

    @property
    def zoomed_span(self) -> tuple[float, float] | None:
        low, high = (value_at(self.figure.x, end) for end in self.box.viewRange()[0])
        return (low, high) if self._zoomed else None

    @property
    def measurable(self) -> bool:
        """Whether a distance along x means something, so that the cursors are on offer."""
        return not (self.lying or self.figure.x.logarithmic)

    def show_figure(self, figure: Figure) -> None:
        """Zoom and cursors stay while a figure grows, and among those of the same samples."""
        before, self.figure = self.figure, figure
        self.curves.take(figure)
        if _outline(figure) != _outline(before):
            self._restyle()
        if figure.name != before.name and not (figure.clock and figure.clock == before.clock):
            self.reset()
        low, high = self._bounds()
        fewest = min(_FEWEST_IN_VIEW, high - low) if self.measurable else 0
        self.box.setLimits(xMin=low, xMax=high, minXRange=fewest)
        if not self._zoomed:
            self.fit()
        self._draw()
        self._point_at(self._pointer)

    def reset(self) -> None:
        self.cursors.show(False)
        self.mark(None)
        self.scroll_bar.setValue(0)
        self.fit()

    def mark(self, x: float | None) -> None:
        """Show which point is spoken of elsewhere."""
        self.marker.setVisible(x is not None)
        if x is not None:
            self.marker.setValue(x)
            self._bring_into_view(x)

    # What the keys do

    def fit(self) -> None:
        self._zoomed = False
        self.box.setXRange(*self._bounds())

    def zoom(self, steps: int) -> None:
        """Around the crosshair, a held cursor or the marked point, if there is one."""
        low, high = self.box.viewRange()[0]
        lines = self.cursors.held, self._crosshair, self.marker
        places = (line.value() for line in lines if line is not None and line.isVisible())
        centre = next((x for x in places if low <= x <= high), (low + high) / 2)
        self.box.scaleBy(x=_ZOOM_STEP**steps, center=QPointF(centre, 0))
        self._note_zoom()

    def step(self, direction: int) -> None:
        """Move the held cursor by a pixel or a sample, whichever is more, or else the view."""
        if (held := self.cursors.held) is not None:
            pixel = self._width() / self.box.width()
            held.setValue(held.value() + direction * max(pixel, self.figure.x.whole))
            self._bring_into_view(held.value())
        else:
            self.box.translateBy(x=direction * _PAN_SHARE * self._width())

    def jump(self, direction: int) -> None:
        (first, last), width = self.curves.span(), self._width()
        margin = _MARGIN_SHARE * width
        start = first - margin if direction < 0 else last + margin - width
        self.box.setXRange(start, start + width)

    def hold_cursor(self, index: int) -> None:
        if not self.measurable:
            return
        self.cursors.hold(index)
        line, (low, high) = self.cursors.lines[index], self.box.viewRange()[0]
        if self._pointed:
            line.setValue(self._pointed[0])
        elif not low <= line.value() <= high:
            line.setValue((low + high) / 2)

    def let_go(self) -> None:
        """Of the held cursor, or else of both."""
        if self.cursors.held is None:
            self.cursors.show(False)
        self.cursors.hold(None)

    def choose(self) -> None:
        if self.cursors.held is not None:
            self.clicked.emit(self.cursors.held.value())

    # Drawing

    def _restyle(self) -> None:
        colours, figure = THEME.colours, self.figure
        self.curves.rebuild()
        self.view.setBackground(colours.surface)
        self.box.setMouseEnabled(x=not self.lying, y=False)
        self.rulers["left"].setWidth(None)
        self.box.invertY(self.lying)
        sides = (figure.x, figure.y) if self.lying else (figure.y, figure.x)
        for ruler, axis in zip(self.rulers.values(), (CYCLES, *sides), strict=True):
            ruler.show_axis(axis)
        self.view.showAxis("top", bool(figure.clock and not figure.clock.counts_samples))
        if figure.clock and figure.clock.counts_samples:
            self.rulers["bottom"].show_axis(Axis("Time", "samples, one a clock cycle"))
        for line in self._crosshair, self._level:
            line.setPen(colours.muted, style=Qt.PenStyle.DotLine)
        self.marker.setPen(colours.selection, width=7)
        self.cursors.whole = figure.x.whole
        self.cursors.restyle()
        legend = (len(figure.series) > 1) * (self.fontMetrics().height() + 2)
        self.view.plotItem.layout.setContentsMargins(6, 6 + legend, 14, 2)
        self._draw()

    def _draw(self) -> None:
        if self.lying:
            self.bands.show_bands(None, 0, 1)
            self._draw_rows()
            return
        self.scroll_bar.hide()
        low, high = self.box.viewRange()[0]
        heights = self.curves.draw(low, high, self.devicePixelRatioF())
        covered = self.bands.show_bands(self.figure.bands, low, high)
        if len(heights):
            bottom, top = float(heights.min()), float(heights.max())
            margin = 2 * _MARGIN_SHARE * (top - bottom) or 1
            strip = (top - bottom + 2 * margin) * covered / (1 - covered)
            self.box.setYRange(bottom - margin - strip, top + margin)
        if clock := self.figure.clock:
            self.rulers["top"].setRange(clock.cycle_at(low), clock.cycle_at(high))

    def _draw_rows(self) -> None:
        """As many bars as have room for their names, from where the scroll bar stands."""
        names, metrics = self.figure.x.categories, self.fontMetrics()
        room = max(int(self.box.height() / (metrics.height() + 4)), 1)
        self.scroll_bar.setRange(0, max(len(names) - room, 0))
        self.scroll_bar.setPageStep(room)
        self.scroll_bar.setVisible(len(names) > room)
        rows = range(len(names))[self.scroll_bar.value() :][:room]
        self.box.setYRange(rows[0] - 0.5, rows[0] - 0.5 + min(room, max(len(names), _FEWEST_BARS)))
        self.curves.draw(rows[0], rows[-1], self.devicePixelRatioF())
        self.rulers["left"].show_names(rows, names, metrics, int(_NAMES_SHARE * self.width()))

    def _bounds(self) -> tuple[float, float]:
        low, high = self.curves.span()
        margin = 0 if self.lying else _MARGIN_SHARE * (high - low)
        return low - margin, high + margin

    def _width(self) -> float:
        low, high = self.box.viewRange()[0]
        return float(high - low)

    def _note_zoom(self) -> None:
        low, high = self._bounds()
        self._zoomed = self._width() < 0.999 * (high - low)

    def _bring_into_view(self, x: float) -> None:
        low, high = self.box.viewRange()[0]
        if not low <= x <= high:
            self.box.translateBy(x=x - (low + high) / 2)

    # The pointer

    def eventFilter(self, _view: QObject, event: QEvent) -> bool:
        return event.type() == QEvent.Type.Wheel and self.lying and self.scroll_bar.event(event)

    def leaveEvent(self, event: QEvent) -> None:
        self._point_at(None)

    def _point_at(self, place: QPointF | None) -> None:
        self._pointer, self._pointed = place, None
        x, y = self.curves.points[0] if self.curves.points else ((), ())
        if place is not None and self.box.sceneBoundingRect().contains(place) and len(x):
            at, reach = self.box.mapSceneToView(place), _REACH_PIXELS * self.box.viewPixelSize()[0]
            aim = ((at.y(), at.x()), 0) if self.lying else ((at.x(), at.y()), reach)
            index = meant(*self.curves.points[0], *aim)
            labels = self.figure.series[0].labels
            self._pointed = float(x[index]), float(y[index]), labels[index] if labels else ""
            across, up = np.nan_to_num(self._pointed[:2])
            self._crosshair.setValue(up if self.lying else across)
            self._level.setValue(across if self.lying else up)
        for line in self._crosshair, self._level:
            line.setVisible(self._pointed is not None)
        self._read_out()

    def _follow(self, place: QPointF) -> None:
        self._point_at(place)
        if self._pointed and self.cursors.held is not None:
            self.cursors.held.setValue(self._pointed[0])

    def _click(self, event: Any) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            return
        self._follow(event.scenePos())
        if self.cursors.held is not None:
            self.cursors.hold(None)
        elif self._pointed and not event.isAccepted():
            self.clicked.emit(self._pointed[0])

    def _read_out(self) -> None:
        parts = [self.figure.say_distance(self.cursors.distance)] * self.cursors.shown
        if self._pointed:
            figure, (x, y, label) = self.figure, self._pointed
            parts.append(figure.say_point(value_at(figure.x, x), value_at(figure.y, y), label))
        self.read.emit(" · ".join(parts))
