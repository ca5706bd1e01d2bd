"""A list of checks, under the verdict on them."""

from __future__ import annotations

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from ibexlab.base.presentation import as_text
from ibexlab.gui.widgets.basics import clear, column, grid, label, set_tone
from ibexlab.gui.widgets.notice import Notice, marked
from ibexlab.measure.checklist import Checklist


class ChecklistView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.verdict = Notice()
        self._lines = grid(stretching=1, across=16)
        self.setLayout(column(self.verdict, self._lines))

    def show_checks(self, checklist: Checklist) -> None:
        self.clear()
        self.verdict.show_message(checklist.verdict)
        for index, row in enumerate(checklist.tables()["Checks"].rows):
            status, name, found = map(as_text, row)
            set_tone(title := label(marked(status.tone, name.content), "strong"), status.tone)
            self._lines.addWidget(title, index, 0, Qt.AlignmentFlag.AlignTop)
            self._lines.addWidget(label(found.content, wrap=True), index, 1)

    def clear(self) -> None:
        self.verdict.hide()
        clear(self._lines)
