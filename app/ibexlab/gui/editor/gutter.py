"""The margin of an editor: breakpoints, line numbers, and notes such as a line's cycles."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QHelpEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
)
from PySide6.QtWidgets import QPlainTextEdit, QToolTip, QWidget

from ibexlab.gui.model.breakpoints import Breakpoint, Breakpoints
from ibexlab.gui.theme import THEME
from ibexlab.gui.widgets import dialogs
from ibexlab.gui.widgets.basics import tooltip

_PADDING = 10
_MARK_WIDTH, _MARK_RADIUS = 8, 5
_HINT = "Click for a breakpoint, and right-click for one with a condition"


class Gutter(QWidget):
    halt_moved = Signal()

    def __init__(self, editor: QPlainTextEdit) -> None:
        super().__init__(editor)
        self._editor = editor
        self.notes: Mapping[int, str] = {}
        self._notes_width = 0
        self._breakpoints: Breakpoints | None = None
        self._file = Path()
        self.halt_line: int | None = None
        """The line at which the debugger stands, if that is in this file."""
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

    def show_breakpoints(self, breakpoints: Breakpoints, file: Path) -> None:
        """Those of `file`, which is resolved. A click then sets or removes one."""
        if not self._breakpoints:
            breakpoints.changed.connect(self._follow_breakpoints)
        self._breakpoints, self._file = breakpoints, file
        self._follow_breakpoints()
        self.fit()

    def fit(self) -> None:
        widest = "9" * max(len(str(self._editor.blockCount())), 3)
        width = self._editor.fontMetrics().horizontalAdvance(widest) + 2 * _PADDING
        self.setFixedWidth(width + self._notes_width + _MARK_WIDTH * bool(self._breakpoints))
        self._editor.setViewportMargins(self.width(), 0, 0, 0)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        line = self._line_at(event.position().y())
        if self._breakpoints and line and event.button() == Qt.MouseButton.LeftButton:
            self._breakpoints.toggle(self._file, line)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self._breakpoints and (line := self._line_at(event.pos().y())):
            dialogs.ask_condition(self, self._breakpoints, self._file, line)

    def event(self, event: QEvent) -> bool:
        if not (isinstance(event, QHelpEvent) and self._breakpoints):
            return super().event(event)
        found = self._marks().get(self._line_at(event.pos().y()) or 0)
        about = found and (found.problem or (found.condition and f"Stops if {found.condition}"))
        QToolTip.showText(event.globalPos(), tooltip(about or _HINT), self)
        return True

    def paintEvent(self, event: QPaintEvent) -> None:
        editor, colours = self._editor, THEME.colours
        current = editor.textCursor().blockNumber() + 1
        right = Qt.AlignmentFlag.AlignRight
        marks = self._marks()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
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
                centre = QPointF(_MARK_RADIUS + 4, cell.center().y())
                if line in marks:
                    _draw_breakpoint(painter, centre, marks[line])
                if line == self.halt_line:
                    _draw_arrow(painter, centre)
                block = block.next()

    def _marks(self) -> dict[int, Breakpoint]:
        return self._breakpoints.in_file(self._file) if self._breakpoints else {}

    def _line_at(self, y: float) -> int | None:
        editor = self._editor
        block = editor.cursorForPosition(QPoint(0, int(y))).block()
        area = editor.blockBoundingGeometry(block).translated(editor.contentOffset())
        return block.blockNumber() + 1 if y <= area.bottom() else None

    def _follow_breakpoints(self) -> None:
        halt = self._breakpoints.halt if self._breakpoints else None
        self.halt_line = halt.line if halt and halt.file == self._file else None
        self.halt_moved.emit()
        self.update()


def _draw_breakpoint(painter: QPainter, centre: QPointF, mark: Breakpoint) -> None:
    """A disc; a diamond if it has a condition; and hollow if it could not be set."""
    ink, reach = QColor(THEME.colours.bad), _MARK_RADIUS + 1
    painter.setPen(QPen(ink, 1.2))
    painter.setBrush(Qt.BrushStyle.NoBrush if mark.problem else ink)
    if mark.condition:
        corners = (0, -reach), (reach, 0), (0, reach), (-reach, 0)
        painter.drawPolygon([centre + QPointF(*corner) for corner in corners])
    else:
        painter.drawEllipse(centre, _MARK_RADIUS, _MARK_RADIUS)


def _draw_arrow(painter: QPainter, centre: QPointF) -> None:
    painter.setPen(QPen(QColor(THEME.colours.surface), 1))
    painter.setBrush(QColor(THEME.colours.accent))
    painter.drawPolygon([centre + QPointF(*corner) for corner in ((-1, -6), (9, 0), (-1, 6))])
