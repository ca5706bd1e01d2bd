"""The find bar of the editor, which can also replace."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtGui import QTextCursor

from ibexlab.base.presentation import count
from ibexlab.gui.editor.code_edit import CodeEdit
from ibexlab.gui.editor.find_bar import FindBar
from ibexlab.gui.widgets.basics import button, frame, line_edit, row


class ReplaceBar(FindBar):
    def __init__(self, current_editor: Callable[[], CodeEdit | None]) -> None:
        super().__init__(current_editor)
        self._editor = current_editor
        self.replacement = line_edit("Replace with", "Replace with", "Letter case counts")
        self.replacement.returnPressed.connect(self._replace_one)
        self.one = button("Replace", self._replace_one, tip="Enter")
        self.every = button("Replace all", self._replace_all, tip="One Undo takes it back")
        self._second_row = self.replacement, frame(row(self.one, self.every, spacing=6))
        self.boxes.addWidget(self._second_row[0])
        self.buttons.addWidget(self._second_row[1])

    def begin(self, *, replacing: bool = False) -> None:
        for part in self._second_row:
            part.setVisible(replacing)
        self.match_case = replacing  # in C, key and KEY are two things
        super().begin()

    def _writable_editor(self) -> CodeEdit | None:
        editor = self._editor()
        if editor and editor.isReadOnly():
            editor.refused.emit()
            return None
        return editor if self.query.text() else None

    def _replace_one(self) -> None:
        if editor := self._writable_editor():
            if editor.textCursor().selectedText() == self.query.text():
                editor.insertPlainText(self.replacement.text())
            self.find_next()

    def _replace_all(self) -> None:
        if not (editor := self._writable_editor()):
            return
        content, replaced = editor.document(), 0
        whole = found = QTextCursor(content)
        whole.beginEditBlock()
        while not (found := content.find(self.query.text(), found, self.flags)).isNull():
            found.insertText(self.replacement.text())
            replaced += 1
        whole.endEditBlock()
        self.verdict.setText(count(replaced, "replacement"))
