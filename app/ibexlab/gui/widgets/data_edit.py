"""A box for bytes: hex in any spelling, or @FILE."""

from __future__ import annotations

from pathlib import Path

from PySide6.QtCore import QMimeData, Qt, Signal
from PySide6.QtGui import QResizeEvent, QTextOption
from PySide6.QtWidgets import QPlainTextEdit

from ibexlab.gui.theme import code_font
from ibexlab.gui.widgets import dialogs

_MAX_LINES = 3


class DataEdit(QPlainTextEdit):
    """Grows with its text, up to a few lines."""

    edited = Signal(str)
    """The user has changed the text; `show_text` does not count."""

    def __init__(self, name: str, placeholder: str) -> None:
        super().__init__(tabChangesFocus=True, placeholderText=placeholder)
        self.setProperty("role", "field")
        self.setAccessibleName(name)
        self.setFont(code_font())
        self.setWordWrapMode(QTextOption.WrapMode.WrapAnywhere)
        self._showing = False
        self.textChanged.connect(self._announce)
        self.document().documentLayout().documentSizeChanged.connect(self._fit)
        self._fit()

    @property
    def text(self) -> str:
        """A file's name loses the line break that is easily pasted with it."""
        text = self.toPlainText()
        return text.strip() if text.lstrip().startswith("@") else text

    def show_text(self, text: str) -> None:
        if text != self.text:
            self._showing = True
            self.setPlainText(text)
            self._showing = False

    def use_file(self, path: Path) -> None:
        self.setPlainText(f"@{path}")

    def browse(self) -> bool:
        if path := dialogs.ask_file(self, f"{self.accessibleName()}: choose a hex or .bin file"):
            self.use_file(path)
        return path is not None

    def canInsertFromMimeData(self, source: QMimeData) -> bool:
        return source.hasUrls() or super().canInsertFromMimeData(source)

    def insertFromMimeData(self, source: QMimeData) -> None:
        if path := dialogs.dropped_path(source):
            self.use_file(path)
        else:
            super().insertFromMimeData(source)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _announce(self) -> None:
        if not self._showing:
            self.edited.emit(self.text)

    def _fit(self) -> None:
        self.blockBoundingRect(self.document().firstBlock())  # Qt wraps only when asked
        lines = min(max(self.document().lineCount(), 1), _MAX_LINES)
        policy = Qt.ScrollBarPolicy
        overflows = self.document().lineCount() > _MAX_LINES
        self.setVerticalScrollBarPolicy(
            policy.ScrollBarAsNeeded if overflows else policy.ScrollBarAlwaysOff
        )
        padding = 2 * int(self.document().documentMargin()) + 4
        self.setFixedHeight(lines * self.fontMetrics().lineSpacing() + padding)
