"""The margin of an editor: line numbers, and a note beside any line, such as its cycles."""

from __future__ import annotations

from collections.abc import Mapping

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from ibexlab.gui.theme import THEME

_PADDING = 10


class Gutter(QWidget):
    def __init__(self, editor: QPlainTextEdit) -> None:
        super().__init__(editor)
        self._editor = editor
        self.notes: Mapping[int, str] = {}
        self._notes_width = 0
        editor.blockCountChanged.connect(self.fit)
        editor.updateRequest.connect(lambda *_: self.update())
        self.fit()

    def set_notes(self, notes: Mapping[int, str]) -> None:
        """Short texts by line number, in a column of their own."""
        self.notes = notes
        widths = map(self._editor.fontMetrics().horizontalAdvance, notes.values())
        self._notes_width = max(widths) + _PADDING if notes else 0
        self.fit()
        self.update()

    def fit(self) -> None:
        widest = "9" * max(len(str(self._editor.blockCount())), 3)
        width = self._editor.fontMetrics().horizontalAdvance(widest) + 2 * _PADDING
        self.setFixedWidth(width + self._notes_width)
        self._editor.setViewportMargins(self.width(), 0, 0, 0)

    def paintEvent(self, event: QPaintEvent) -> None:
        editor, colours = self._editor, THEME.colours
        current = editor.textCursor().blockNumber() + 1
        right = Qt.AlignmentFlag.AlignRight
        with QPainter(self) as painter:
            painter.setFont(editor.font())
            block = editor.firstVisibleBlock()
            while block.isValid():
                area = editor.blockBoundingGeometry(block).translated(editor.contentOffset())
                if area.top() > event.rect().bottom():
                    break
                line = block.blockNumber() + 1
                cell = QRectF(0, area.top(), self.width() - _PADDING, area.height())
                painter.setPen(QColor(colours.text if line == current else colours.muted))
                painter.drawText(cell.adjusted(0, 0, -self._notes_width, 0), right, str(line))
                painter.setPen(QColor(colours.info))
                painter.drawText(cell, right, self.notes.get(line, ""))
                block = block.next()
