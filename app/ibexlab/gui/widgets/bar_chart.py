"""Horizontal bars, each from zero."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from ibexlab.gui.theme import THEME

_GAP = 8
_LABEL_SHARE = 0.55


class Bar(NamedTuple):
    label: str
    value: float | None
    text: str
    """The value in writing, or why there is none."""


class BarChart(QWidget):
    """As high as its bars need. Only those in view are painted."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Bar chart")
        self.bars: Sequence[Bar] = ()
        THEME.changed.connect(self.update)

    @property
    def _pitch(self) -> int:
        return self.fontMetrics().height() + 5

    def show_bars(self, bars: Sequence[Bar]) -> None:
        self.bars = bars
        self.setFixedHeight(len(bars) * self._pitch)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.bars:
            return
        metrics, pitch, colours = self.fontMetrics(), self._pitch, THEME.colours
        labels = metrics.horizontalAdvance(max((bar.label for bar in self.bars), key=len)) + _GAP
        labels = min(labels, int(self.width() * _LABEL_SHARE))
        texts = metrics.horizontalAdvance(max((bar.text for bar in self.bars), key=len))
        left = labels + _GAP
        largest = max(bar.value or 0 for bar in self.bars) or 1
        scale = max(self.width() - left - texts - 2 * _GAP, 0) / largest
        middle = Qt.AlignmentFlag.AlignVCenter
        first, last = event.rect().top() // pitch, event.rect().bottom() // pitch
        with QPainter(self) as painter:
            for index, bar in enumerate(self.bars[first : last + 1], first):
                top, length = index * pitch, (bar.value or 0) * scale
                painter.setPen(QColor(colours.text))
                label = metrics.elidedText(bar.label, Qt.TextElideMode.ElideMiddle, labels)
                painter.drawText(QRectF(0, top, labels, pitch), middle, label)
                painter.fillRect(QRectF(left, top + 3, length, pitch - 6), QColor(colours.accent))
                painter.setPen(QColor(colours.bad if bar.value is None else colours.muted))
                beside = QRectF(left + length + _GAP * bool(length), top, self.width(), pitch)
                painter.drawText(beside, middle, bar.text)
