"""One run's result: verdict, cycles, warnings, output and the program's log."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QPlainTextEdit, QSizePolicy, QWidget

from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.pages.page import link_to_source
from ibexlab.gui.pages.run.timer_card import TimerCard
from ibexlab.gui.theme import code_font
from ibexlab.gui.widgets.basics import clear, column, count, frame, heading, label, row
from ibexlab.gui.widgets.hex_view import HexView
from ibexlab.gui.widgets.notice import Notice
from ibexlab.measure.result import RunResult

if TYPE_CHECKING:
    from ibexlab.toolchain.program import Program

_MAX_LOG_CHARACTERS = 50_000
_ENDINGS = {"failed": "Failed", "trap": "Trap", "timeout": "Cycle limit", "stopped": "Stopped"}


def verdict(result: RunResult) -> tuple[str, str, str]:
    """A tone, a headline and the explanation."""
    summary = result.comparison.summary if result.comparison else ""
    if result.match:
        return "good", f"✓ {summary}", ""
    if result.status != "ok":
        cause, remedy = (result.error.cause, result.error.remedy) if result.error else ("", "")
        tone: str = "warning" if result.status == "stopped" else "bad"
        return tone, _ENDINGS[result.status], f"{cause} {remedy}".strip()
    if result.comparison:
        return "bad", "✗ Mismatch", summary
    return "muted", "Finished. The output was not compared with anything.", ""


class ResultView(QWidget):
    def __init__(self, workbench: Workbench, save: QWidget) -> None:
        super().__init__()
        self._workbench = workbench
        self.verdict = Notice()
        self.timer = TimerCard()
        self.warnings = column(spacing=6)
        self._size = label(role="muted")
        self.output = HexView()
        self.output.setPlaceholderText("The program gave no output.")
        self.log = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.log.setProperty("role", "field")
        self.log.setAccessibleName("Program log")
        self.log.setFont(code_font())
        self._log_frame = frame(printed := column(heading("Printed"), spacing=4))
        printed.addWidget(self.log, 1)

        output = column(row(heading("Output"), self._size, None, save), spacing=4)
        output.addWidget(self.output, 1)
        self.setLayout(layout := column(self.verdict, self.timer, self.warnings))
        layout.addLayout(output, 1)
        layout.addWidget(self._log_frame, 1)
        for box in self.output, self.log:
            box.setMinimumHeight(3 * box.fontMetrics().lineSpacing() + 12)
            box.setSizePolicy(box.sizePolicy().horizontalPolicy(), QSizePolicy.Policy.Ignored)

    def show_result(self, result: RunResult, program: Program | None) -> None:
        error, comparison = result.error, result.comparison
        links = link_to_source(self._workbench, error.file, error.line) if error else {}
        self.verdict.say(*verdict(result), links)
        self.timer.show_result(result, program)
        clear(self.warnings)
        for warning in result.warnings:
            self.warnings.addWidget(notice := Notice())
            links = link_to_source(self._workbench, warning.file, warning.line)
            notice.say("warning", warning.cause, warning.remedy, links)

        self._size.setText(count(len(result.output), "byte"))
        if comparison and result.status == "ok":
            focus = comparison.first_difference or 0
            self.output.show_bytes(result.fields, comparison.expected, focus)
        else:
            self.output.show_bytes(result.fields)
        cut = "\n(cut short)" if len(result.log) > _MAX_LOG_CHARACTERS else ""
        self.log.setPlainText(result.log[:_MAX_LOG_CHARACTERS].rstrip("\n") + cut)
        self._log_frame.setVisible(bool(result.log))
