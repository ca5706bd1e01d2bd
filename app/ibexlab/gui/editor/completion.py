"""The list of names below the cursor."""

from __future__ import annotations

import re

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QColor, QKeyEvent
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem

from ibexlab.gui.editor import languages, suggestions
from ibexlab.gui.editor.code_edit import CodeEdit
from ibexlab.gui.editor.project import Project
from ibexlab.gui.editor.suggestions import Suggestion
from ibexlab.gui.editor.syntax import code_of, cursor_in
from ibexlab.gui.model.workspace import Workspace
from ibexlab.gui.theme import THEME

_MOST_ROWS, _VISIBLE_ROWS = 200, 8
_Key = Qt.Key
_MOVES: dict[int, int] = {
    _Key.Key_Down: 1,
    _Key.Key_Up: -1,
    _Key.Key_PageDown: _VISIBLE_ROWS,
    _Key.Key_PageUp: -_VISIBLE_ROWS,
}


class Completion(QTreeWidget):
    """It lies within the editor and never has the keyboard. A pop-up would block all shortcuts."""

    def __init__(self, editor: CodeEdit, workspace: Workspace) -> None:
        super().__init__(editor, columnCount=2)
        self.setRootIsDecorated(False)
        self.setHeaderHidden(True)
        self.setProperty("role", "dense")
        self.setAccessibleName("Completions")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.hide()
        self._editor, self._workspace = editor, workspace
        self._offered: list[Suggestion] = []
        self._start: tuple[int, str] | None = None
        """The line, and its text before the word for which the list was opened."""
        self.itemClicked.connect(self._accept)
        editor.installEventFilter(self)
        editor.typed.connect(self._offer_unasked)
        editor.cursorPositionChanged.connect(self._narrow)
        editor.verticalScrollBar().valueChanged.connect(self._close)

    def ask(self) -> None:
        editor = self._editor
        if editor.isReadOnly():
            editor.refused.emit()
            return
        project, (before, _) = Project.of(self._workspace), self._around_cursor()
        self._open(suggestions.asked(project, editor.source.path, editor.line, before))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if watched is not self._editor or self.isHidden():
            return super().eventFilter(watched, event)
        if event.type() in (QEvent.Type.FocusOut, QEvent.Type.Resize):
            self._close()
        item = self.currentItem()
        if not (item and isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress):
            return False
        key = event.key()
        if key in _MOVES:
            row = min(max(self.indexOfTopLevelItem(item) + _MOVES[key], 0), self._rows - 1)
            self.setCurrentIndex(self.model().index(row, 0))
        elif key in (_Key.Key_Return, _Key.Key_Enter, _Key.Key_Tab):
            is_complete = item.text(0) == self._around_cursor()[1]
            self._accept(item)
            return not is_complete  # then the key was meant as itself
        elif key == _Key.Key_Escape:
            self._close()
        else:
            return False
        return True

    @property
    def _rows(self) -> int:
        return self.topLevelItemCount()

    def _around_cursor(self) -> tuple[str, str]:
        """The line before the word that ends at the cursor, and that word."""
        typed = self._editor.textCursor().block().text()[: self._editor.column]
        word = re.split(r"\W", typed)[-1]
        return typed.removesuffix(word), word

    def _offer_unasked(self) -> None:
        editor = self._editor
        code = code_of(editor.textCursor().block(), editor.language)[: editor.column]
        in_prose = code.endswith((" ", '"')) and editor.language is not languages.PYTHON
        if self.isHidden() and not in_prose:
            state = self._workspace.state
            self._open(suggestions.unasked(state, editor.language, *self._around_cursor()))

    def _open(self, offered: list[Suggestion]) -> None:
        self._offered, self._start = offered, (self._editor.line, self._around_cursor()[0])
        self._narrow()

    def _close(self) -> None:
        self._start = None
        self.hide()

    def _narrow(self) -> None:
        if not self._start:
            return
        before, word = self._around_cursor()
        fitting = suggestions.matching(self._offered, word)
        if self._start != (self._editor.line, before) or not fitting:
            self._close()
            return
        self.clear()
        for each in sorted(fitting, key=lambda each: each.name != word)[:_MOST_ROWS]:
            item = QTreeWidgetItem(self, list(each))
            item.setFont(0, self._editor.font())
            item.setForeground(1, QColor(THEME.colours.muted))
        self.setCurrentIndex(self.model().index(0, 0))
        self._place(len(before))

    def _place(self, column: int) -> None:
        """Below the word, or above it if there is more room."""
        editor = self._editor
        word = editor.cursorRect(cursor_in(editor.textCursor().block(), column))
        word.translate(editor.viewport().pos())
        self.ensurePolished()
        self.setColumnWidth(0, self.sizeHintForColumn(0) + 16)
        frame, bar = 2 * self.frameWidth(), self.verticalScrollBar().sizeHint().width()
        width = self.columnWidth(0) + self.sizeHintForColumn(1) + frame + bar
        height = self.sizeHintForRow(0) * min(self._rows, _VISIBLE_ROWS) + frame
        below = editor.height() - word.bottom() - 2
        goes_below = height <= below or below >= word.top()
        self.resize(min(width, editor.width()), min(height, below if goes_below else word.top()))
        left = max(min(word.left() - frame, editor.width() - self.width()), 0)
        self.move(left, word.bottom() + 2 if goes_below else word.top() - self.height())
        self.show()
        self.raise_()

    def _accept(self, item: QTreeWidgetItem) -> None:
        editor, name, (before, _) = self._editor, item.text(0), self._around_cursor()
        self._close()
        cursor = cursor_in(editor.textCursor().block(), len(before), editor.column)
        if cursor.selectedText() != name:
            cursor.beginEditBlock()
            cursor.insertText(name)
            cursor.endEditBlock()
            editor.setTextCursor(cursor)
