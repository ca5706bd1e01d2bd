"""The main window: its panes, its menus, and what is dropped on it."""

from __future__ import annotations

from contextlib import ExitStack

from PySide6.QtCore import QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent

from ibexlab.base import log
from ibexlab.gui.closing import Closer
from ibexlab.gui.menus import Menus
from ibexlab.gui.model.debug_log import DebugLog
from ibexlab.gui.model.preferences import Preferences
from ibexlab.gui.opening import Opener
from ibexlab.gui.panels.header import Header
from ibexlab.gui.panes import Panes
from ibexlab.gui.theme import THEME
from ibexlab.gui.widgets import dialogs
from ibexlab.gui.widgets.basics import button

_FIRST_EXPERIMENT = "aes"


class MainWindow(Panes):
    def __init__(self, preferences: Preferences, experiment: str | None = None) -> None:
        super().__init__(preferences)
        self.debug_log, self._logging = DebugLog(), ExitStack()
        self._logging.enter_context(log.handled_by(self.debug_log))
        self.opener = Opener(self)
        self.closer = Closer(self, self.opener)
        with THEME.withheld():
            THEME.choose(preferences.theme)
            self.make_panels(
                button("Open folder…", self.opener.ask_folder), button("New…", self.opener.ask_new)
            )
            self.menus = Menus(self, self.opener, self.closer, self.debug_log)
            self.header = Header(self.workbench, self.menus.experiments, self.menus.run_or_stop)
            self.lay_out(self.header)
        self.restore_sizes()

        for change in self.workbench.changed, self.rearranged:
            change.connect(self._draw)
        self.header.target.clicked.connect(self.show_connection)
        self.editors.copy_requested.connect(self.opener.ask_copy)
        self.setAcceptDrops(True)
        self.workbench.set_secure_send(preferences.switch("secure send"))
        self.centre.restore(preferences)
        self.workbench.open(experiment or next(iter(preferences.recent()), _FIRST_EXPERIMENT))
        self.header.run.setFocus()

    def _draw(self) -> None:
        state = self.workbench.state
        name = f"{state.experiment.name}{' •' * state.unsaved} - " if state.experiment else ""
        self.setWindowTitle(f"{name}Ibex Lab")
        self.menus.draw(state)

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
        if event.isAccepted():
            self._logging.close()
