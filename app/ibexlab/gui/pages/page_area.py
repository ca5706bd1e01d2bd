"""The page that is on show, below its latest error, and the tabs that choose it."""

from __future__ import annotations

from functools import partial
from typing import TypeVar

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from ibexlab.base.errors import IbexLabError, TargetError
from ibexlab.base.run_point import RunPoint
from ibexlab.chip.identity import WrongDesignError
from ibexlab.gui.model.preferences import Preferences
from ibexlab.gui.model.state import State
from ibexlab.gui.model.workbench import HeldError, Workbench
from ibexlab.gui.pages.code.page import CodePage
from ibexlab.gui.pages.debug.page import DebugPage
from ibexlab.gui.pages.job_page import JobPage
from ibexlab.gui.pages.library.offer import ResumeOffer
from ibexlab.gui.pages.library.page import LibraryPage
from ibexlab.gui.pages.links import show_error
from ibexlab.gui.pages.page import Page
from ibexlab.gui.pages.profile.page import ProfilePage
from ibexlab.gui.pages.run.page import RunPage
from ibexlab.gui.pages.sweep.page import SweepPage
from ibexlab.gui.pages.timing import TimingPage
from ibexlab.gui.pages.traces.page import TracesPage
from ibexlab.gui.pages.verify import VerifyPage
from ibexlab.gui.widgets.basics import button, column, frame, scrolling
from ibexlab.gui.widgets.notice import Links, Notice
from ibexlab.gui.widgets.rail import Rail
from ibexlab.targets import DEFAULT_TARGET

P = TypeVar("P", bound=Page)
PAGES: tuple[type[Page], ...] = (
    RunPage,
    VerifyPage,
    SweepPage,
    ProfilePage,
    TimingPage,
    TracesPage,
    DebugPage,
    CodePage,
    LibraryPage,
)


class PageArea(QWidget):
    rearranged = Signal()
    """Another page is on show, or the editor has gained or lost its place."""
    connection_requested = Signal()

    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self._workbench = workbench
        self._error: IbexLabError | None = None
        self.pages = [kind(workbench) for kind in PAGES]
        self._error_page = self.pages[0]
        self._wide = {page: page.wide for page in self.pages}

        self.tabs = Rail("Pages")
        """The window gives them their place, and `editor_button` too."""
        self._stack = QStackedWidget()
        for page in self.pages:
            index = self.tabs.addTab(page.title)
            self.tabs.setTabToolTip(index, f"Ctrl+{index + 1}")
            page.wanted.connect(partial(self.show_page, page))
            page.verb_changed.connect(self.rearranged)
            self._stack.addWidget(scrolling(page))
        self.editor_button = button("", self.toggle_editor, "link", "Ctrl+0")
        self.error = Notice()
        self._error_frame = frame(column(self.error, margins=(14, 0)))
        self._error_frame.setContentsMargins(0, 10, 0, 0)
        self._error_frame.hide()
        self.offer = ResumeOffer(workbench)
        self.setLayout(column(self.offer, self._error_frame, (self._stack, 1), spacing=0))

        library, campaign = self.page(LibraryPage), self.page(TracesPage).campaign
        library.open_requested.connect(campaign.open)
        library.resume_requested.connect(self.offer.withdraw)
        for request in library.resume_requested, self.offer.accepted:
            request.connect(campaign.resume_in)
        self.tabs.currentChanged.connect(self._arrange)
        workbench.changed.connect(self._draw)
        workbench.debug_requested.connect(self._debug)
        workbench.run_requested.connect(self._run)
        workbench.revealed.connect(self.show_editor)
        self._arrange()

    @property
    def current(self) -> Page:
        return self.pages[self.tabs.currentIndex()]

    @property
    def wide(self) -> bool:
        """Whether the page on show has the editor's space too."""
        return self._wide[self.current]

    def page(self, kind: type[P]) -> P:
        return next(page for page in self.pages if isinstance(page, kind))

    def show_page(self, page: Page) -> None:
        self.tabs.setCurrentIndex(self.pages.index(page))

    def toggle_editor(self) -> None:
        self._set_wide(not self.wide)

    def show_editor(self) -> None:
        self._set_wide(False)

    def enter_page(self, page: Page) -> None:
        """Show it, and leave the keyboard where Tab leads into it."""
        self.show_page(page)
        self.tabs.setFocus()

    def reset(self) -> None:
        self._wide = {page: page.wide for page in self.pages}
        self._arrange()

    def restore(self, preferences: Preferences) -> None:
        for page in self.pages:
            self._wide[page] = preferences.switch(f"{page.title} is wide", page.wide)
            if page.title == preferences.page:
                self.show_page(page)
        self._arrange()

    def keep(self, preferences: Preferences) -> None:
        preferences.page = self.current.title
        for page, wide in self._wide.items():
            preferences.set_switch(f"{page.title} is wide", wide)

    @property
    def _found_in(self) -> State:
        """What the result on show was made from."""
        origin = self.current.on_show.origin if isinstance(self.current, JobPage) else None
        return origin.state if origin else self._workbench.state

    def _debug(self, point: RunPoint) -> None:
        self.page(DebugPage).open_at(point, self._found_in)

    def _run(self, point: RunPoint) -> None:
        self.page(RunPage).repeat(point, self._found_in)

    def _set_wide(self, wide: bool) -> None:
        self._wide[self.current] = wide
        self._arrange()

    def _arrange(self) -> None:
        self._stack.setCurrentIndex(self.tabs.currentIndex())
        self.editor_button.setText("Show editor" if self.wide else "Hide editor")
        self._place_error()
        self.rearranged.emit()

    def _place_error(self) -> None:
        """It stays with the page on which it came up, unless no page can work."""
        here = self.current is self._error_page or self._workbench.state.configuration is None
        self._error_frame.setVisible(self._error is not None and here)

    def _draw(self, state: State) -> None:
        if (error := state.error) is self._error:
            return
        self._error, self._error_page = error, self.current
        self._place_error()
        if error is not None:
            links = {**self._ways_out(error), "Dismiss": self._workbench.dismiss_error}
            show_error(self._workbench, self.error, error, links)

    def _ways_out(self, error: IbexLabError) -> Links:
        workbench = self._workbench
        if isinstance(error, TargetError):
            offer = "Load a bitstream…" if isinstance(error, WrongDesignError) else "Target…"
            return {offer: self.connection_requested.emit}
        if isinstance(error, HeldError) and error.board and workbench.state.kind.exclusive:
            return {"Use the simulator": partial(workbench.connect_to, DEFAULT_TARGET)}
        return {}
