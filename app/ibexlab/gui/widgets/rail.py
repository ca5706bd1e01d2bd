"""Tabs in a column, with their text upright."""

from __future__ import annotations

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QStyle, QStyleOptionTab, QTabBar

from ibexlab.gui.theme import THEME

_PADDING, _DENSE_LEADING, _MARK = 11, 8, 3


class Rail(QTabBar):
    """Qt would turn the text on its side, and then the tabs need several times the height."""

    def __init__(self, name: str, *, dense: bool = False) -> None:
        super().__init__(shape=QTabBar.Shape.RoundedEast, expanding=False, usesScrollButtons=False)
        self.setAccessibleName(name)
        self._leading = _DENSE_LEADING if dense else 2 * _PADDING

    def tabSizeHint(self, index: int) -> QSize:
        metrics = self.fontMetrics()
        widest = max(metrics.horizontalAdvance(self.tabText(n)) for n in range(self.count()))
        return QSize(widest + 2 * _PADDING, metrics.height() + self._leading)

    def minimumTabSizeHint(self, index: int) -> QSize:
        return self.tabSizeHint(index)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self.setCurrentIndex(self.currentIndex() + (-1 if event.key() == Qt.Key.Key_Up else 1))
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = THEME.colours
        with QPainter(self) as painter:
            for index in range(self.count()):
                self.initStyleOption(option := QStyleOptionTab(), index)
                place, chosen = self.tabRect(index), index == self.currentIndex()
                if chosen:
                    wash = colours.selection if self.hasFocus() else colours.info_wash
                    painter.fillRect(place, QColor(wash))
                    painter.fillRect(0, place.top(), _MARK, place.height(), QColor(colours.accent))
                elif option.state & QStyle.StateFlag.State_MouseOver:
                    painter.fillRect(place, QColor(colours.hover))
                painter.setPen(QColor(colours.info if chosen else colours.text))
                room = place.adjusted(_PADDING, 0, 0, 0)
                painter.drawText(room, Qt.AlignmentFlag.AlignVCenter, self.tabText(index))
