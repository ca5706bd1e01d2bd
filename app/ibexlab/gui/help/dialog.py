"""The frame that the Help menu's small dialogs share."""

from __future__ import annotations

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout, QWidget

from ibexlab.gui.widgets.basics import button, column, frame, row, scrolling
from ibexlab.gui.widgets.reading_order import Dialog


class HelpDialog(Dialog):
    def __init__(self, parent: QWidget, title: str, letters: int, lines: int) -> None:
        super().__init__(parent, title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize_for(parent, letters, lines)

    def lay_out(self, content: QLayout, *footer: QWidget) -> None:
        close = button("Close", self.close)
        close.setDefault(True)
        body, buttons = scrolling(frame(content)), row(*footer, None, close, spacing=12)
        self.setLayout(column((body, 1), buttons, spacing=12, margins=(18, 16)))
        close.setFocus()
