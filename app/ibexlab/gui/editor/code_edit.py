"""The text area of one document."""

from __future__ import annotations

import re
from collections.abc import Mapping

from PySide6.QtCore import QMimeData, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFocusEvent,
    QKeyEvent,
    QKeySequence,
    QResizeEvent,
    QTextCursor,
    QTextFormat,
)
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit

from ibexlab.gui.editor.gutter import Gutter
from ibexlab.gui.editor.syntax import highlight
from ibexlab.gui.model.documents import Document
from ibexlab.gui.theme import THEME, code_font

_TAB_COLUMNS = 4
_ONE_INDENT = re.compile(f" {{0,{_TAB_COLUMNS - 1}}}[ \t]")
_SHIFT = Qt.KeyboardModifier.ShiftModifier
_EDITING_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Backspace, Qt.Key.Key_Delete)


class CodeEdit(QPlainTextEdit):
    refused = Signal()
    """The user tried to edit a document that is read-only."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.setAccessibleName(f"Source of {document.path.name}")
        self.setDocument(document.content)
        self.setFont(code_font())
        document.content.setDefaultFont(code_font())
        self.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.setTabStopDistance(self.fontMetrics().horizontalAdvance(" " * _TAB_COLUMNS))
        if document.read_only:
            flag = Qt.TextInteractionFlag
            self.setReadOnly(True)
            self.setTextInteractionFlags(flag.TextSelectableByMouse | flag.TextSelectableByKeyboard)
        highlight(document.content, document.path.suffix)

        self._marks: list[tuple[QTextCursor, str]] = []
        self._bands: list[tuple[QTextCursor, int]] = []
        self.gutter = Gutter(self)
        self.cursorPositionChanged.connect(self._shade_lines)
        self.gutter.halt_moved.connect(self._shade_lines)
        THEME.changed.connect(self._shade_lines)

    @property
    def line(self) -> int:
        return self.textCursor().blockNumber() + 1

    def go_to(self, line: int) -> None:
        self.setTextCursor(self._cursor_at(line))
        self.centerCursor()

    def show_line(self, line: int) -> None:
        """As `go_to`, but it scrolls no further than it must."""
        self.setTextCursor(self._cursor_at(line))

    def band_lines(self, bands: Mapping[int, int]) -> None:
        """Give lines the colours that their instructions have in a listing."""
        if bands or self._bands:
            self._bands = [(self._cursor_at(line), band) for line, band in bands.items()]
            self._shade_lines()

    def mark_lines(self, severities: Mapping[int, str]) -> None:
        """Shade the lines that have a problem. The marks move with the text."""
        self._marks = [(self._cursor_at(line), severity) for line, severity in severities.items()]
        self._shade_lines()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() != Qt.Key.Key_Shift:  # Escape and then Tab or Shift+Tab leave the editor
            self.setTabChangesFocus(event.key() == Qt.Key.Key_Escape)
        if self.isReadOnly() and _edits(event):
            self.refused.emit()
        elif event.key() in (Qt.Key.Key_Tab, Qt.Key.Key_Backtab) and not self.isReadOnly():
            self._indent(back=event.key() == Qt.Key.Key_Backtab or event.modifiers() == _SHIFT)
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            cursor = self.textCursor()
            before = cursor.block().text()[: cursor.positionInBlock()]
            self.insertPlainText("\n" + re.split(r"[^ \t]", before)[0])
            self.ensureCursorVisible()
        else:
            super().keyPressEvent(event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        self.setTabChangesFocus(False)
        super().focusInEvent(event)

    def canInsertFromMimeData(self, source: QMimeData) -> bool:
        """A dropped folder is for the window to open."""
        return not source.hasUrls() and super().canInsertFromMimeData(source)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.gutter.setFixedHeight(self.viewport().height())

    def _indent(self, *, back: bool) -> None:
        """The selected lines, with a tab if the file is indented with tabs and else with spaces."""
        step = "\t" if re.search(r"(?m)^\t", self.toPlainText()) else " " * _TAB_COLUMNS
        cursor = self.textCursor()
        if not (back or cursor.hasSelection()):
            self.insertPlainText(step)
            return
        block = self.document().findBlock(cursor.selectionStart())
        last = self.document().findBlock(cursor.selectionEnd() - cursor.hasSelection())
        cursor.beginEditBlock()
        for _ in range(last.blockNumber() - block.blockNumber() + 1):
            edit = QTextCursor(block)
            if back and (indent := _ONE_INDENT.match(block.text())):
                edit.setPosition(block.position() + indent.end(), QTextCursor.MoveMode.KeepAnchor)
                edit.removeSelectedText()
            elif block.text() and not back:
                edit.insertText(step)
            block = block.next()
        cursor.endEditBlock()

    def _cursor_at(self, line: int) -> QTextCursor:
        number = min(max(line, 1), self.blockCount()) - 1
        return QTextCursor(self.document().findBlockByNumber(number))

    def _shade_lines(self) -> None:
        colours = THEME.colours
        washes = {"error": colours.bad_wash, "warning": colours.warning_wash}
        shades = [(cursor, colours.band(band)) for cursor, band in self._bands]
        current = colours.selection if self._bands else colours.window
        shades.append((QTextCursor(self.textCursor().block()), current))
        shades += [(cursor, washes[severity]) for cursor, severity in self._marks]
        if line := self.gutter.halt_line:
            shades.append((self._cursor_at(line), colours.selection))
        selections = []
        for cursor, colour in shades:
            selection = QTextEdit.ExtraSelection()
            selection.cursor = cursor
            selection.format.setBackground(QColor(colour))
            selection.format.setProperty(QTextFormat.Property.FullWidthSelection, True)
            selections.append(selection)
        self.setExtraSelections(selections)


def _edits(event: QKeyEvent) -> bool:
    keys = QKeySequence.StandardKey
    typed = bool(event.text()) and event.text().isprintable()
    return typed or event.key() in _EDITING_KEYS or any(map(event.matches, (keys.Paste, keys.Cut)))
