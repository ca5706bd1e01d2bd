"""A run's output, and what the program printed."""

from __future__ import annotations

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from ibexlab.base.presentation import count
from ibexlab.gui.theme import code_font
from ibexlab.gui.widgets.basics import column, frame, heading, label, row, yielding
from ibexlab.gui.widgets.hex_view import HexView
from ibexlab.measure.result import RunResult

_MAX_LOG_CHARACTERS = 50_000


class OutputView(QWidget):
    def __init__(self, save: QWidget) -> None:
        super().__init__()
        self._size = label(role="muted")
        self.bytes = yielding(HexView(), lines=3)
        self.bytes.setPlaceholderText("The program gave no output.")
        self.log = yielding(QPlainTextEdit(readOnly=True, tabChangesFocus=True), lines=3)
        self.log.setProperty("role", "field")
        self.log.setAccessibleName("Program log")
        self.log.setFont(code_font())
        self._log_frame = frame(column(heading("Printed"), self.log, spacing=4))
        top = row(heading("Output"), self._size, None, save)
        self.setLayout(column(top, (self.bytes, 1), (self._log_frame, 1), spacing=4))

    def show_result(self, result: RunResult) -> None:
        self._size.setText(count(len(result.output), "byte"))
        if (comparison := result.comparison) and result.status == "ok":
            focus = comparison.first_difference or 0
            self.bytes.show_bytes(result.fields, comparison.expected, focus)
        else:
            self.bytes.show_bytes(result.fields)
        cut = "\n(cut short)" if len(result.log) > _MAX_LOG_CHARACTERS else ""
        self.log.setPlainText(result.log[:_MAX_LOG_CHARACTERS].rstrip("\n") + cut)
        self._log_frame.setVisible(bool(result.log))
