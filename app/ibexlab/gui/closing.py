"""Closing the window without losing an edit, a campaign or a setting."""

from __future__ import annotations

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QApplication, QDialog

from ibexlab.gui.model.state import State
from ibexlab.gui.opening import Opener
from ibexlab.gui.panes import Panes
from ibexlab.gui.widgets import dialogs


class Closer(QObject):
    def __init__(self, window: Panes, opener: Opener) -> None:
        super().__init__(window)
        self._window, self._opener = window, opener
        self._workbench = window.workbench
        self._waiting = False
        self._unattended = False
        self._edits_let_go = False
        self._workbench.changed.connect(self._try_again)
        self._workbench.long_job_begins.connect(self._keep)  # it may end in a power cut
        if isinstance(application := QApplication.instance(), QApplication):
            application.commitDataRequest.connect(self._keep)  # the desktop is logging out

    def quit(self) -> None:
        if self.may_stop():
            self._window.close()

    def shut_down(self) -> None:
        """Close with nobody there to ask. Unsaved edits come back in the next launch."""
        self._unattended = True
        self._keep()  # now, since the job may take longer to stop than the system will wait
        if isinstance(dialog := QApplication.activeModalWidget(), QDialog):
            dialog.reject()
        QTimer.singleShot(0, self, self._window.close)

    def may_stop(self) -> bool:
        """Asks, if a job is under way, in the foreground or behind it."""
        state = self._workbench.state
        jobs = [state.job] if state.job and not state.stopping else []
        jobs += [each.subject for each in state.ongoing.values() if not each.stopping]
        return not jobs or dialogs.ask_to_stop(self._window, jobs)

    def finish(self) -> bool:
        """True if the window can go now. Jobs are stopped first, and the window closed after."""
        workbench = self._workbench
        if not workbench.state.at_rest:
            # Asked first, since Cancel must leave a capture running.
            asked = self._waiting or self._unattended or self._edits_let_go
            if not (asked or self._ask_about_edits()):
                return False
            self._waiting = True
            workbench.stop_all()
            return False
        if not (self._unattended and workbench.drafts.write()):
            if not (self._edits_let_go or self._opener.may_leave()):
                return False
            workbench.drafts.discard()
        self._window.keep_settings()
        for dialog in self._window.findChildren(QDialog):
            dialog.close()
        workbench.close()
        return True

    def _ask_about_edits(self) -> bool:
        documents = self._workbench.documents
        agreed = self._window.editors.may_close(list(documents))
        self._edits_let_go = agreed and bool(documents.unsaved)
        return agreed

    def _try_again(self, state: State) -> None:
        if self._waiting and state.at_rest:
            self._waiting = False
            QTimer.singleShot(0, self, self._window.close)

    def _keep(self) -> None:
        self._workbench.drafts.write()
        self._window.keep_settings()
