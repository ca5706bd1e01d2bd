"""Where the panels lie in the main window, and the ways from one to another."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QMainWindow, QWidget

from ibexlab.base.presentation import Place
from ibexlab.base.progress import Question
from ibexlab.gui.centre import Centre
from ibexlab.gui.docks import Docks
from ibexlab.gui.editor.tabs import EditorTabs
from ibexlab.gui.experiment_settings import ExperimentSettings
from ibexlab.gui.focus import FocusKeeper
from ibexlab.gui.model.preferences import Preferences
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.pages.debug.page import DebugPage
from ibexlab.gui.pages.page_area import PageArea
from ibexlab.gui.pages.verify import VerifyPage
from ibexlab.gui.panels.background import BackgroundJobs
from ibexlab.gui.panels.commands import CommandBar
from ibexlab.gui.panels.messages import Messages
from ibexlab.gui.panels.parameters import ParameterForm
from ibexlab.gui.panels.question import QuestionDialog
from ibexlab.gui.panels.sources import SourceTree
from ibexlab.gui.panels.status import StatusBar
from ibexlab.gui.widgets import hex_view
from ibexlab.gui.widgets.basics import button, column, frame, placeholder, scrolling
from ibexlab.gui.widgets.reading_order import focus_next

if TYPE_CHECKING:
    from ibexlab.gui.panels.connection import ConnectionPanel

_PAGE_MARGINS = 28 + 11  # and a scroll bar
_LEAST_SIZE, _SCREEN_SHARE = QSize(1280, 720), 0.8  # at the first launch
_TITLE_BAR = 40


class Panes(QMainWindow):
    """The main window without its menus, which act on this."""

    rearranged = Signal()
    """A panel has come into view, or has left it."""

    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self.preferences = preferences
        self.connection: ConnectionPanel | None = None
        self._arranged = False
        self.workbench = Workbench(self, preferences.target)
        FocusKeeper(self, self.workbench)

    def make_panels(self, *openers: QWidget) -> None:
        """The editor offers `openers` while no experiment is open."""
        self.sources = SourceTree(self.workbench)
        self.parameters = ParameterForm(self.workbench)
        self.editors = EditorTabs(self.workbench, *openers)
        self.messages = Messages(self.workbench)
        self.page_area = PageArea(self.workbench)
        self.status = StatusBar(self.workbench, self.toggle_commands)
        self.background = BackgroundJobs(self.workbench, margins=(12, 3))
        self.background.setProperty("role", "footer")
        self.commands = CommandBar(self.workbench, self.page_area)
        self._settings = ExperimentSettings(self.workbench, self.page_area, self.preferences)
        self.workbench.jobs.asked.connect(self._ask)
        self.page_area.connection_requested.connect(self.show_connection)
        self.page_area.page(DebugPage).cursor_place = self._cursor_place
        self.editors.moved.connect(self.status.position.setText)
        self.editors.tabs.currentChanged.connect(self._select_current_file)
        self.editors.setMinimumWidth(280)
        self._parameter_area = scrolling(self.parameters)
        self._unused = placeholder("This page does not use them.", margin=12)
        self.centre = Centre(self.editors, self.page_area)
        self.docks = Docks(
            self.centre,
            self.page_area.tabs,
            sources=self.sources,
            parameters=frame(column(self._parameter_area, self._unused)),
            messages=self.messages,
        )

    def lay_out(self, header: QWidget) -> None:
        parts = header, (self.docks, 1), self.commands, self.background
        self.setCentralWidget(frame(column(*parts, spacing=0)))
        self.log_button = button("", self.docks.messages.toggle, "link", "Alt+3")
        self.status.add_links(self.page_area.editor_button, self.log_button)
        self.commands.setVisible(self.preferences.switch("command line"))
        self.setStatusBar(self.status)
        self.messages.currentChanged.connect(
            lambda: self.docks.enlarge_messages(self.messages.history.isVisibleTo(self.messages))
        )
        for part in self.page_area, self.docks:
            part.rearranged.connect(self._rearrange)

    def restore_sizes(self) -> None:
        self.page_area.setMinimumWidth(hex_view.row_width() + _PAGE_MARGINS)
        self.resize(_LEAST_SIZE.expandedTo(self.screen().availableSize() * _SCREEN_SHARE))
        self.restoreGeometry(self.preferences.layout("window"))

    def showEvent(self, event: QShowEvent) -> None:
        if not self._arranged:  # only now do the panels know how much room there is
            self._arranged = True
            self.docks.restore(self.preferences)

    def reset_layout(self) -> None:
        self.docks.reset()
        self.centre.reset()

    def _rearrange(self) -> None:
        used = self.page_area.current.shows_parameters
        self._parameter_area.setVisible(used)
        self._unused.setVisible(not used)
        self.status.position.setVisible(not self.page_area.wide)
        self.log_button.setText("Show log" if self.docks.messages.isHidden() else "Hide log")
        self.rearranged.emit()

    def show_on_screen(self) -> None:
        """On a small screen the title bar would push the status bar out of sight."""
        room = self.screen().availableSize()
        if self.width() > room.width() or self.height() + _TITLE_BAR > room.height():
            self.showMaximized()
        else:
            self.show()

    def toggle_commands(self) -> None:
        self.commands.setVisible(self.commands.isHidden())
        self.rearranged.emit()

    def copy_command(self) -> None:
        if self.commands.isHidden():
            self.toggle_commands()
        self.commands.copy()

    def enter_editor(self) -> None:
        self.page_area.show_editor()
        if editor := self.editors.editor:
            editor.setFocus()

    def enter_sources(self) -> None:
        self.docks.sources.bring_up()
        self.sources.setFocus()

    def enter_messages(self, index: int) -> None:
        self.docks.messages.bring_up()
        self.messages.setCurrentIndex(index)
        self.messages.setFocus()

    def show_connection(self) -> ConnectionPanel:
        if self.connection is None:  # its imports include the FPGA flows, which start-up can spare
            from ibexlab.gui.panels.connection import ConnectionPanel

            self.connection = ConnectionPanel(self, self.workbench, self.preferences)
            self.connection.parity_requested.connect(self.check_parity)
        self.connection.bring_up()
        return self.connection

    def check_parity(self) -> None:
        page = self.page_area.page(VerifyPage)
        self.page_area.show_page(page)
        page.form.boxes["parity"].setChecked(True)
        page.go()

    def _ask(self, question: Question) -> None:
        panel = self.connection if self.connection and self.connection.isVisible() else None
        QuestionDialog(panel or self, self.workbench, question).open()

    def _cursor_place(self) -> Place | None:
        document, editor = self.editors.document, self.editors.editor
        return Place(document.path.resolve(), editor.line) if document and editor else None

    def _select_current_file(self) -> None:
        self.sources.select(document.path if (document := self.editors.document) else None)

    def focusNextPrevChild(self, forwards: bool) -> bool:
        return focus_next(self, forwards)

    def keep_settings(self) -> None:
        preferences = self.preferences
        preferences.set_layout("window", self.saveGeometry())
        if self._arranged:
            self.docks.keep(preferences)
        preferences.set_switch("command line", not self.commands.isHidden())
        preferences.set_switch("secure send", self.workbench.state.secure_send)
        self.centre.keep(preferences)
        self._settings.keep()
        preferences.flush()
