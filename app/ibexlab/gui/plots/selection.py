"""Choosing a part of x by dragging across a plot, which then no longer pans."""

from __future__ import annotations

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent

from ibexlab.gui.plots.canvas import Canvas
from ibexlab.gui.theme import THEME

_LEAST_PIXELS = 4
_BAND_OPACITY = 70


class DragSelection(QObject):
    chosen = Signal(float, float)
    """From the lower x to the higher."""

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self._canvas = canvas
        self._start: float | None = None
        self._band = pg.LinearRegionItem(movable=False)
        self._band.hide()
        canvas.box.addItem(self._band, ignoreBounds=True)
        canvas.view.viewport().installEventFilter(self)

    def eventFilter(self, _view: QObject, event: QEvent) -> bool:
        if not isinstance(event, QMouseEvent) or self._canvas.cursors.shown:
            return False  # the cursors are dragged too
        box, left = self._canvas.box, event.button() == Qt.MouseButton.LeftButton
        x = box.mapSceneToView(self._canvas.view.mapToScene(event.position().toPoint())).x()
        if left and event.type() == QEvent.Type.MouseButtonPress:
            self._start = x
            colour = QColor(THEME.colours.accent)
            colour.setAlpha(_BAND_OPACITY)
            self._band.setBrush(colour)
            return True
        if self._start is None:
            return False
        low, high = sorted((self._start, x))
        released = left and event.type() == QEvent.Type.MouseButtonRelease
        self._band.setRegion((low, high))
        self._band.setVisible(not released)
        if released:
            self._start = None
            if high - low >= _LEAST_PIXELS * box.viewPixelSize()[0]:
                self.chosen.emit(low, high)
        return True
