"""The main window: where the panels lie."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QSplitter, QWidget

from ibexlab.base.progress import Question
from ibexlab.gui.closing import Closer
from ibexlab.gui.editor.tabs import EditorTabs
from ibexlab.gui.focus import FocusKeeper
from ibexlab.gui.memory import Memory
from ibexlab.gui.menus import Menus
from ibexlab.gui.model.preferences import Preferences
from ibexlab.gui.model.state import State
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.opening import Opener
from ibexlab.gui.pages.page_area import PageArea
from ibexlab.gui.pages.verify import VerifyPage
from ibexlab.gui.panels.commands import CommandBar
from ibexlab.gui.panels.header import Header
from ibexlab.gui.panels.messages import Messages
from ibexlab.gui.panels.parameters import ParameterForm
from ibexlab.gui.panels.question import QuestionDialog
from ibexlab.gui.panels.sources import SourceTree
from ibexlab.gui.panels.status import StatusBar
from ibexlab.gui.theme import THEME
from ibexlab.gui.widgets import dialogs, hex_view
from ibexlab.gui.widgets.basics import button, column, frame, heading, row, scrolling
from ibexlab.gui.widgets.reading_order import focus_next

if TYPE_CHECKING:
    from ibexlab.gui.panels.connection import ConnectionPanel

_FIRST_EXPERIMENT = "aes"
_PAGE_MARGINS = 28
_SIZE = (1280, 720)
_TITLE_BAR = 40
_SIDEBAR_LETTERS = 26
_SHARES = {"sidebar": [310, 310], "middle": [480, 140], "columns": [200, 600, 480]}


class MainWindow(QMainWindow):
    def __init__(self, preferences: Preferences, experiment: str | None = None) -> None:
        super().__init__()
        self.preferences = preferences
        self.connection: ConnectionPanel | None = None
        self._splitters: dict[str, QSplitter] = {}

        self.workbench = Workbench(self, preferences.target)
        FocusKeeper(self, self.workbench)
        self.opener, self.closer = Opener(self), Closer(self)
        with THEME.withheld():
            THEME.choose(preferences.theme)
            self._make_parts()
            self._lay_out()
        self._restore_sizes()

        self.workbench.changed.connect(self._draw)
        self.workbench.jobs.asked.connect(self._ask)
        self.header.target.clicked.connect(self.show_connection)
        self.page_area.connection_requested.connect(self.show_connection)
        self.page_area.rearranged.connect(self._rearrange)
        self.editors.copy_requested.connect(self.opener.ask_copy)
        self.editors.moved.connect(self.status.position.setText)
        self.editors.tabs.currentChanged.connect(self._select_current_file)
        self.setAcceptDrops(True)
        self.workbench.set_secure_send(preferences.switch("secure send"))
        self.page_area.restore(preferences)
        self.workbench.open(experiment or next(iter(preferences.recent()), _FIRST_EXPERIMENT))
        self.header.run.setFocus()

    def _make_parts(self) -> None:
        self.sources = SourceTree(self.workbench)
        self.parameters = ParameterForm(self.workbench)
        self.editors = EditorTabs(
            self.workbench,
            button("Open folder…", self.opener.ask_folder),
            button("New…", self.opener.ask_new),
        )
        self.messages = Messages(self.workbench)
        self.page_area = PageArea(self.workbench)
        self.status = StatusBar(self.workbench, self.toggle_commands)
        self.commands = CommandBar(self.workbench, self.page_area)
        self._memory = Memory(self.workbench, self.page_area, self.preferences)
        self.menus = Menus(self)
        self.header = Header(self.workbench, self.menus.experiments, self.menus.run_or_stop)

    def _lay_out(self) -> None:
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
        self.setCentralWidget(frame(layout := column(self.header, spacing=0)))
        layout.addWidget(columns, 1)
        layout.addWidget(self.commands)
        self.commands.setVisible(self.preferences.switch("command line"))
        self.setStatusBar(self.status)

    def _restore_sizes(self) -> None:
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
        self._draw(self.workbench.state)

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
        self._draw(self.workbench.state)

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

    def _select_current_file(self) -> None:
        self.sources.select(document.path if (document := self.editors.document) else None)

    def _draw(self, state: State) -> None:
        name = f"{state.experiment.name}{' •' * state.unsaved} - " if state.experiment else ""
        self.setWindowTitle(f"{name}Ibex Lab")
        self.menus.draw(state)

    def focusNextPrevChild(self, forwards: bool) -> bool:
        return focus_next(self, forwards)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if self.workbench.state.idle and dialogs.dropped_path(event.mimeData()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        if path := dialogs.dropped_path(event.mimeData()):
            event.acceptProposedAction()
            # Later, or a question about unsaved edits would freeze the program it came from.
            QTimer.singleShot(0, self, lambda: self.opener.take_drop(path))

    def closeEvent(self, event: QCloseEvent) -> None:
        allowed = not event.spontaneous() or self.closer.may_stop()
        event.setAccepted(allowed and self.closer.finish())

    def keep_settings(self) -> None:
        preferences = self.preferences
        preferences.set_layout("window", self.saveGeometry())
        for name, splitter in self._splitters.items():
            preferences.set_layout(name, splitter.saveState())
        preferences.set_switch("command line", not self.commands.isHidden())
        preferences.set_switch("secure send", self.workbench.state.secure_send)
        self.page_area.keep(preferences)
        self._memory.keep()
        preferences.flush()
