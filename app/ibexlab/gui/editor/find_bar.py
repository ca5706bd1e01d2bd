"""Searching the file that is on show."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QTextCursor, QTextDocument
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit, QWidget

from ibexlab.base.presentation import Tone
from ibexlab.gui.widgets.basics import button, column, label, line_edit, row, set_tone

_Flag = QTextDocument.FindFlag


class FindBar(QWidget):
    def __init__(self, current_editor: Callable[[], QPlainTextEdit | QTextEdit | None]) -> None:
        super().__init__()
        self._current_editor = current_editor
        self.match_case = False
        self.query = line_edit("Find", "Find")
        self.query.textEdited.connect(lambda: self._search(again=False))
        self.query.returnPressed.connect(self.find_next)
        self.verdict = label(role="muted")
        buttons = [
            button("Previous", self.find_previous, tip="Shift+F3"),
            button("Next", self.find_next, tip="F3"),
            button("Close", self._close, tip="Escape"),
        ]
        for each in buttons:
            each.setAutoDefault(False)  # in a dialog, Enter would press one
        # In columns, so that Tab leads from one box to any other before the buttons.
        self.boxes = column(self.query, spacing=6)
        self.buttons = column(row(self.verdict, *buttons, spacing=6), spacing=6)
        self.setLayout(row((self.boxes, 1), self.buttons, spacing=6, margins=(8, 6)))
        self.hide()

    @property
    def flags(self) -> _Flag:
        return _Flag.FindCaseSensitively if self.match_case else _Flag(0)

    def begin(self) -> None:
        if editor := self._current_editor():
            self.query.setText(editor.textCursor().selectedText() or self.query.text())
            self.show()
            self.query.setFocus()
            self.query.selectAll()

    def find_next(self) -> None:
        self._search()

    def find_previous(self) -> None:
        self._search(backward=True)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._close()
        else:
            super().keyPressEvent(event)

    def _close(self) -> None:
        self.hide()
        if editor := self._current_editor():
            editor.setFocus()

    def _search(self, *, again: bool = True, backward: bool = False) -> None:
        if not (editor := self._current_editor()):
            return
        text, content, cursor = self.query.text(), editor.document(), editor.textCursor()
        flags = self.flags | _Flag.FindBackward if backward else self.flags
        if not again:
            cursor.setPosition(cursor.selectionStart())
        found = content.find(text, cursor, flags)
        if found.isNull():
            ends = QTextCursor.MoveOperation
            cursor.movePosition(ends.End if backward else ends.Start)
            found = content.find(text, cursor, flags)
        if not found.isNull():
            editor.setTextCursor(found)
        missing = bool(text) and found.isNull()
        self.verdict.setText("Not found" if missing else "")
        set_tone(self.query, Tone.BAD if missing else None)
