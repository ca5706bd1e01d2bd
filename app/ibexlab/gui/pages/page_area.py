"""The right-hand side: the input form and the latest error, above whichever page is on show."""

from __future__ import annotations

from PySide6.QtWidgets import QTabWidget, QWidget

from ibexlab.errors import IbexLabError
from ibexlab.gui.model.state import State
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.pages.page import Page, link_to_source
from ibexlab.gui.pages.run import RunPage
from ibexlab.gui.panels.inputs import InputForm
from ibexlab.gui.widgets.basics import column, frame
from ibexlab.gui.widgets.notice import Notice

PAGES: tuple[type[Page], ...] = (RunPage,)


class PageArea(QWidget):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self._workbench = workbench
        self._error: IbexLabError | None = None
        self.inputs = InputForm(workbench)
        self.error = Notice()
        self._error_frame = frame(column(self.error, margins=(14, 4)))
        self._error_frame.hide()
        self.pages = [kind(workbench) for kind in PAGES]
        self.tabs = QTabWidget(tabBarAutoHide=True)
        for page in self.pages:
            self.tabs.addTab(page, page.title)
        self.setLayout(layout := column(self._error_frame, self.inputs, self.tabs, spacing=0))
        self._error_frame.setContentsMargins(0, 6, 0, 0)
        layout.setStretch(2, 1)
        workbench.changed.connect(self._draw)

    @property
    def current(self) -> Page:
        return self.pages[self.tabs.currentIndex()]

    def _draw(self, state: State) -> None:
        if (error := state.error) is self._error:
            return
        self._error = error
        self._error_frame.setVisible(error is not None)
        if error is not None:
            links = link_to_source(self._workbench, error.file, error.line)
            dismiss = {"Dismiss": self._workbench.dismiss_error}
            self.error.say("bad", error.cause, error.remedy, {**links, **dismiss})
