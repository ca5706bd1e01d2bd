"""Where the panels lie in the main window, and the ways from one to another."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QMainWindow, QSplitter, QWidget

from ibexlab.base.presentation import Place
from ibexlab.base.progress import Question
from ibexlab.gui.editor.tabs import EditorTabs
from ibexlab.gui.experiment_settings import ExperimentSettings
from ibexlab.gui.focus import FocusKeeper
from ibexlab.gui.model.preferences import Preferences
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.pages.debug.page import DebugPage
from ibexlab.gui.pages.page_area import PageArea
from ibexlab.gui.pages.verify import VerifyPage
from ibexlab.gui.panels.commands import CommandBar
from ibexlab.gui.panels.messages import Messages
from ibexlab.gui.panels.parameters import ParameterForm
from ibexlab.gui.panels.question import QuestionDialog
from ibexlab.gui.panels.sources import SourceTree
from ibexlab.gui.panels.status import StatusBar
from ibexlab.gui.widgets import hex_view
from ibexlab.gui.widgets.basics import column, frame, heading, row, scrolling
from ibexlab.gui.widgets.reading_order import focus_next

if TYPE_CHECKING:
    from ibexlab.gui.panels.connection import ConnectionPanel

_PAGE_MARGINS = 28
_SIZE = (1280, 720)
_TITLE_BAR = 40
_SIDEBAR_LETTERS = 26
_SHARES = {"sidebar": [310, 310], "middle": [480, 140], "columns": [200, 600, 480]}


class Panes(QMainWindow):
    """The main window without its menus, which act on this."""

    rearranged = Signal()
    """A panel has come into view, or has left it."""

    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self.preferences = preferences
        self.connection: ConnectionPanel | None = None
        self._splitters: dict[str, QSplitter] = {}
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
        self.commands = CommandBar(self.workbench, self.page_area)
        self._settings = ExperimentSettings(self.workbench, self.page_area, self.preferences)
        self.workbench.jobs.asked.connect(self._ask)
        self.page_area.connection_requested.connect(self.show_connection)
        self.page_area.page(DebugPage).cursor_place = self._cursor_place
        self.editors.moved.connect(self.status.position.setText)
        self.editors.tabs.currentChanged.connect(self._select_current_file)

    def lay_out(self, header: QWidget) -> None:
        files = frame(column(row(heading("Sources"), margins=(12, 0)), self.sources, spacing=6))
        files.setContentsMargins(0, 10, 0, 0)
        self.editors.setMinimumWidth(280)
        down, across = Qt.Orientation.Vertical, Qt.Orientation.Horizontal
        self._parameter_area = scrolling(self.parameters)
        sidebar = self._split("sidebar", down, files, self._parameter_area)
        sidebar.setMinimumWidth(_SIDEBAR_LETTERS * self.fontMetrics().horizontalAdvance("n"))
        middle = self._split("middle", down, self.editors, self.messages)
        columns = self._split("columns", across, sidebar, middle, self.page_area)
        columns.setStretchFactor(1, 1)
        columns.setStretchFactor(2, 1)
        self.setCentralWidget(frame(column(header, (columns, 1), self.commands, spacing=0)))
        self.commands.setVisible(self.preferences.switch("command line"))
        self.setStatusBar(self.status)
        self.page_area.rearranged.connect(self._rearrange)

    def restore_sizes(self) -> None:
        needed = hex_view.row_width() + _PAGE_MARGINS, self.page_area.strip_width()
        self.page_area.setMinimumWidth(max(needed))
        self.resize(*_SIZE)
        self.reset_layout()
        self.restoreGeometry(self.preferences.layout("window"))
        for name, splitter in self._splitters.items():
            splitter.restoreState(self.preferences.layout(name))

    def _split(self, name: str, orientation: Qt.Orientation, *parts: QWidget) -> QSplitter:
        splitter = QSplitter(orientation, handleWidth=1, childrenCollapsible=False)
        for part in parts:
            splitter.addWidget(part)
        self._splitters[name] = splitter
        return splitter

    def _rearrange(self) -> None:
        self._splitters["middle"].setVisible(not self.page_area.wide)
        self.status.position.setVisible(not self.page_area.wide)
        self._parameter_area.setVisible(self.page_area.current.uses_parameters)
        self.rearranged.emit()

    def show_on_screen(self) -> None:
        """On a small screen the title bar would push the status bar out of sight."""
        room = self.screen().availableSize()
        if self.width() > room.width() or self.height() + _TITLE_BAR > room.height():
            self.showMaximized()
        else:
            self.show()

    def reset_layout(self) -> None:
        for name, splitter in self._splitters.items():
            splitter.setSizes(_SHARES[name])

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

    def enter_messages(self, index: int) -> None:
        self.page_area.show_editor()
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
        if not self.workbench.state.stopping:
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
        for name, splitter in self._splitters.items():
            preferences.set_layout(name, splitter.saveState())
        preferences.set_switch("command line", not self.commands.isHidden())
        preferences.set_switch("secure send", self.workbench.state.secure_send)
        self.page_area.keep(preferences)
        self._settings.keep()
        preferences.flush()
