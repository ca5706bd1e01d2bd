"""The offer to resume the campaigns that were interrupted before this launch."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from ibexlab.base.errors import IbexLabError
from ibexlab.base.presentation import Tone
from ibexlab.gui.model.background import LatestAnswer
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.widgets.basics import column
from ibexlab.gui.widgets.notice import Notice
from ibexlab.library import store
from ibexlab.library.entry import Entry


class ResumeOffer(QWidget):
    """It stands above the page, and waits for nothing. One campaign is offered at a time."""

    accepted = Signal(Path)

    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self._workbench = workbench
        self._entries: Sequence[Entry] = ()
        self.notice = Notice()
        self.setLayout(column(self.notice, margins=(14, 0)))
        self.setContentsMargins(0, 10, 0, 0)
        self.hide()
        # A library that cannot be read is no reason to greet the user with an error.
        self._reader = LatestAnswer(self, lambda _: self._offer([]))
        self._reader.ask(store.interrupted, self._offer)
        workbench.changed.connect(lambda state: self.notice.setEnabled(state.idle))
        workbench.measured.connect(self._check_again)

    def _offer(self, entries: Sequence[Entry]) -> None:
        self._entries = entries
        self.setVisible(bool(entries))
        if entries and (state := (first := entries[0]).state):
            size = f"{state.rows:,} of {state.planned:,} traces"
            more = f" The Library lists {len(entries) - 1:,} more." * (len(entries) > 1)
            self.notice.say(
                Tone.STRONG,
                f"A campaign of {first.experiment} was interrupted after {size}.",
                f"It was begun on {first.date}, in {first.folder}.{more}",
                {"Resume": self._resume, "Not now": self.withdraw, "Never": self._decline},
            )

    def withdraw(self) -> None:
        self._reader.forget()
        self._offer([])

    def _check_again(self) -> None:
        if ids := {each.id for each in self._entries}:
            self._reader.ask(lambda: [e for e in store.interrupted() if e.id in ids], self._offer)

    def _resume(self) -> None:
        folder = self._entries[0].folder
        self.withdraw()
        self.accepted.emit(folder)

    def _decline(self) -> None:
        self._reader.forget()
        try:
            store.stop_offering(self._entries[0].id)
        except IbexLabError as error:
            self._workbench.report(error)
        self._offer(self._entries[1:])
