"""The checks of `ibexlab doctor`."""

from __future__ import annotations

from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from ibexlab import desktop
from ibexlab.base.errors import InputError
from ibexlab.doctor import Check, examine
from ibexlab.gui.help.dialog import HelpDialog
from ibexlab.gui.model.command_line import plain_command
from ibexlab.gui.model.job import Job
from ibexlab.gui.model.state import State
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.pages.job_progress import JobProgress
from ibexlab.gui.widgets.basics import button, column
from ibexlab.gui.widgets.checklist_view import ChecklistView
from ibexlab.gui.widgets.command_box import CommandBox
from ibexlab.measure.checklist import Checklist

_JOB = "Checking the installation"


class Doctor(HelpDialog):
    def __init__(self, parent: QWidget, workbench: Workbench) -> None:
        super().__init__(parent, "Installation", letters=96, lines=30)
        self._workbench = workbench
        self.view = ChecklistView()
        self.again = button("Check again", self._start)
        self.menu_entry = button("", self._toggle_entry, tip="Your desktop's menu of applications")
        self._command = CommandBox()
        self._command.show_line(plain_command("doctor"))
        progress = JobProgress(workbench, _JOB)
        self.lay_out(column(progress, self.view, None, self._command), self.again, self.menu_entry)
        self._name_entry()
        workbench.changed.connect(self._draw)
        self._start()

    def _start(self) -> None:
        self.view.clear()
        self._workbench.echo(lambda: self._command.line.text)
        self._workbench.submit(Job(_JOB, lambda context: examine(context.progress)), self._show)

    def _name_entry(self) -> None:
        way = "Remove from" if desktop.is_installed() else "Add to"
        self.menu_entry.setText(f"{way} the desktop's menu")

    def _toggle_entry(self) -> None:
        remove = desktop.is_installed()
        self._workbench.echo(lambda: plain_command("desktop", *["--remove"] * remove))
        try:
            for file in desktop.remove() if remove else desktop.install():
                self._workbench.logged.emit(f"{'Removed' if remove else 'Wrote'} {file}")
        except InputError as error:
            self._workbench.report(error)
        self._name_entry()

    def _draw(self, state: State) -> None:
        self.again.setEnabled(state.idle)

    def _show(self, checks: list[Check]) -> None:
        if isValid(self):  # it may have been closed meanwhile
            self.view.show_checks(Checklist(checks))
