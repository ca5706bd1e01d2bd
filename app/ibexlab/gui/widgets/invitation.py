"""An empty place: what it is for, and the buttons that fill it."""

from __future__ import annotations

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from ibexlab.gui.widgets.basics import column, frame, label, row

_LINE_LETTERS = 54


class Invitation(QWidget):
    def __init__(self, title: str, text: str, *buttons: QWidget) -> None:
        super().__init__()
        self.title, self.text = label(title, "title", wrap=True), label(text, "muted", wrap=True)
        for each in self.title, self.text:
            each.setAlignment(Qt.AlignmentFlag.AlignCenter)
        choices = row(None, *buttons, None, margins=(0, 6))
        self.content = frame(column(self.title, self.text, choices, spacing=6))
        self.content.setMaximumWidth(_LINE_LETTERS * self.fontMetrics().horizontalAdvance("n"))
        centred = row(None, (self.content, 100), None, margins=(8, 0))
        self.setLayout(column(None, centred, None))
