"""The checks of `ibexlab doctor`."""

from __future__ import annotations

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from ibexlab.doctor import Check, examine
from ibexlab.gui.help.sheet import HelpSheet
from ibexlab.gui.model.command_line import plain_command
from ibexlab.gui.model.state import State
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.pages.job_progress import JobProgress
from ibexlab.gui.widgets.basics import button, clear, column, grid, label, set_tone
from ibexlab.gui.widgets.command_box import CommandBox
from ibexlab.gui.widgets.notice import Notice

_JOB = "Checking the installation"


class Doctor(HelpSheet):
    def __init__(self, parent: QWidget, workbench: Workbench) -> None:
        super().__init__(parent, "Installation", letters=96, lines=30)
        self._workbench = workbench
        self.verdict = Notice()
        self._lines = grid(stretching=1, across=16, down=6)
        self.again = button("Check again", self._start)
        self._command = CommandBox()
        self._command.show_line(plain_command("doctor"))
        progress = JobProgress(workbench, _JOB)
        self.lay_out(column(progress, self.verdict, self._lines, None, self._command), self.again)
        workbench.changed.connect(self._draw)
        self._start()

    def _start(self) -> None:
        self.verdict.hide()
        clear(self._lines)
        self._workbench.echo(lambda: self._command.line.text)
        self._workbench.start(_JOB, examine, self._show)

    def _draw(self, state: State) -> None:
        self.again.setEnabled(state.idle)

    def _show(self, checks: list[Check]) -> None:
        if not isValid(self):  # it was closed meanwhile
            return
        for index, check in enumerate(checks):
            name = label(f"{'✓' if check.ok else '✗'} {check.name}", "strong")
            set_tone(name, "good" if check.ok else "bad" if check.required else "warning")
            found = label(f"{check.detail}\n{check.remedy}".strip(), wrap=True)
            self._lines.addWidget(name, index, 0, Qt.AlignmentFlag.AlignTop)
            self._lines.addWidget(found, index, 1)
        if missing := [check.name for check in checks if check.required and not check.ok]:
            self.verdict.say("bad", f"✗ Experiments cannot run without: {', '.join(missing)}.")
        else:
            self.verdict.say("good", "✓ Everything that an experiment needs is in place.")
