"""A figure's bands, as a strip along the foot of the plot."""

from __future__ import annotations

from typing import Any

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter
from PySide6.QtWidgets import QGraphicsItem

from ibexlab.base.figure import Band, Bands

_FEWEST_LETTERS = 4


class BandStrip(QGraphicsItem):
    """It is a child of the view's box, and so is drawn in pixels."""

    def __init__(self, box: Any, metrics: QFontMetrics) -> None:
        super().__init__(box)
        self._box, self._metrics = box, metrics
        self._area = QRectF()
        self._span = 0.0, 1.0
        self.shown: list[Band] = []

    def show_bands(self, bands: Bands | None, low: float, high: float) -> float:
        """Returns the share of the box's height that it covers."""
        self.prepareGeometryChange()
        height, box = (self._metrics.height() + 2) * bool(bands), self._box
        self._area, self._span = QRectF(0, box.height() - height, box.width(), height), (low, high)
        self.shown = bands.between(low, high, max(int(box.width()), 1)) if bands else []
        self.update()
        return float(height / max(box.height(), 2 * height, 1))

    def boundingRect(self) -> QRectF:
        return self._area

    def paint(self, painter: QPainter, *_unused: Any) -> None:
        area, (low, high) = self._area, self._span
        scale = area.width() / (high - low)
        painter.setPen(Qt.GlobalColor.black)  # the bands are light in either theme
        for band in self.shown:
            left, width = (band.start - low) * scale, (band.end - band.start) * scale
            box = QRectF(left, area.top(), width, area.height())
            painter.fillRect(box, QColor.fromHsvF(band.hue, 0.36, 0.95))
            if width > _FEWEST_LETTERS * self._metrics.averageCharWidth():
                name = self._metrics.elidedText(
                    band.name, Qt.TextElideMode.ElideRight, int(width) - 2
                )
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, name)
