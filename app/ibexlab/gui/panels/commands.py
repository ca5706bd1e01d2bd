"""The command lines of what the Run button would do now, and of what was last done."""

from __future__ import annotations

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QFrame

from ibexlab.base.errors import InputError
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.pages.page_area import PageArea
from ibexlab.gui.widgets.basics import column
from ibexlab.gui.widgets.command_box import CommandBox

_REFRESH_MS = 250


class CommandBar(QFrame):
    def __init__(self, workbench: Workbench, pages: PageArea) -> None:
        super().__init__()
        self.setProperty("role", "footer")
        self._workbench = workbench
        self._pages = pages
        self.page, self.last = CommandBox("This page"), CommandBox("Last done")
        titles = [self.page.title, self.last.title]
        for title in titles:
            title.setMinimumWidth(max(each.sizeHint().width() for each in titles))
        self.setLayout(column(self.page, self.last, spacing=4, margins=(12, 6)))
        # Any box of any page may change the line, so it is asked for while it is in view.
        self._timer = QTimer(self, interval=_REFRESH_MS)
        self._timer.timeout.connect(self._refresh)

    def copy(self) -> None:
        self._refresh()
        self.page.copy()

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()
        self._timer.start()

    def hideEvent(self, event: QHideEvent) -> None:
        self._timer.stop()

    def _refresh(self) -> None:
        state = self._workbench.state
        self.last.show_line(state.last_command, "Nothing yet")
        try:
            line = self._pages.current.command_line() if state.experiment else ""
            self.page.show_line(line, "Open an experiment first")
        except InputError as error:
            self.page.show_line("", error.cause)
