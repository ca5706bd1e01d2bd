"""Giving the keyboard back to a control that a job had disabled."""

from __future__ import annotations

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from ibexlab.gui.editor.code_edit import CodeEdit
from ibexlab.gui.model.state import State
from ibexlab.gui.model.workbench import Workbench


class FocusKeeper(QObject):
    """Make it before the panels: it has to see a new state before they act on it."""

    def __init__(self, window: QWidget, workbench: Workbench) -> None:
        super().__init__(window)
        self._window = window
        self._idle = True
        self._owner: QWidget | None = None
        workbench.changed.connect(self._follow)

    def _follow(self, state: State) -> None:
        if state.idle == self._idle:
            return
        self._idle = state.idle
        if state.idle:
            QTimer.singleShot(0, self, self._give_back)
            return
        focused = self._window.focusWidget()
        if focused is not None and not isinstance(focused, CodeEdit):  # which stays enabled
            self._owner = focused
            self._window.setFocus()  # or Qt would pass it on, to wherever comes next

    def _give_back(self) -> None:
        owner, self._owner = self._owner, None
        if owner is not None and isValid(owner) and self._window.focusWidget() is self._window:
            owner.setFocus()
