"""The box for an entry's note, which saves what is typed without being asked."""

from __future__ import annotations

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QLineEdit

from ibexlab.base import limits
from ibexlab.base.errors import IbexLabError
from ibexlab.gui.model.workbench import Workbench
from ibexlab.library import store
from ibexlab.library.entry import Entry

_PAUSE_MS = 700


class NoteBox(QLineEdit):
    saved = Signal()

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(
            placeholderText="Note on the chosen result", maxLength=limits.NOTE_LENGTH.most
        )
        self.setAccessibleName("Note")
        self._workbench = workbench
        self._id: int | None = None
        self._unsaved = False
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self.textEdited.connect(self._take_edit)
        for moment in self._pause.timeout, self.editingFinished, workbench.closing:
            moment.connect(self.save)

    def show_entry(self, entry: Entry | None) -> None:
        """A list that arrives while the user types does not replace the text."""
        id = entry.id if entry else None
        self.setEnabled(entry is not None)
        if id != self._id:
            self.save()
            self._unsaved = False
        elif self._unsaved or self.hasFocus():
            return
        self._id = id
        self.setText(entry.note if entry else "")
        self.setCursorPosition(0)

    def save(self) -> None:
        self._pause.stop()
        if not self._unsaved or self._id is None:
            return
        try:
            store.set_note(self._id, self.text())
        except IbexLabError as error:
            self._workbench.logged.emit(f"This note on #{self._id} is not saved: {self.text()}")
            self._workbench.report(error)
        else:
            self._unsaved = False
            self.saved.emit()

    def _take_edit(self) -> None:
        self._unsaved = True
        self._pause.start()
