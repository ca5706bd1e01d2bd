"""A command line, to be read and copied."""

from __future__ import annotations

from PySide6.QtCore import QTimer
from PySide6.QtGui import QTextOption
from PySide6.QtWidgets import QApplication, QWidget

from ibexlab.gui.widgets.basics import button, label, row
from ibexlab.gui.widgets.data_edit import DataEdit

_COPY, _COPIED = "Copy", "Copied"
_CONFIRMATION_MS = 1500


class CommandBox(QWidget):
    def __init__(self, title: str = "Command") -> None:
        super().__init__()
        self.title = label(title, "muted")
        self.line = DataEdit(title, "")
        self.line.setReadOnly(True)
        self.line.setWordWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        self.copy_button = button(_COPY, self.copy, "link")
        self.copy_button.setAccessibleName(f"Copy: {title}")
        self.copy_button.setAutoDefault(False)
        self.copy_button.setFixedWidth(self.fontMetrics().horizontalAdvance(_COPIED) + 2)
        self.setLayout(row(self.title, self.line, self.copy_button))

    def show_line(self, line: str, otherwise: str = "") -> None:
        """`otherwise` says why there is none."""
        self.line.show_text(line)
        self.line.setPlaceholderText(otherwise)
        self.copy_button.setEnabled(bool(line))

    def copy(self) -> None:
        if self.line.text:
            QApplication.clipboard().setText(self.line.text)
            self.copy_button.setText(_COPIED)
            QTimer.singleShot(_CONFIRMATION_MS, self, lambda: self.copy_button.setText(_COPY))
