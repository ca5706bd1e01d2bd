"""The debug log, to be read or saved."""

from __future__ import annotations

from pathlib import Path

from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from ibexlab.base.errors import InputError
from ibexlab.gui.help.dialog import HelpDialog
from ibexlab.gui.model.debug_log import MAX_ENTRIES, DebugLog
from ibexlab.gui.theme import code_font
from ibexlab.gui.widgets import dialogs
from ibexlab.gui.widgets.basics import button, column, label

_ABOUT = (
    f"The latest {MAX_ENTRIES:,} tool calls, requests, frames and scope commands. They hold no "
    "password, but can hold your keys and other inputs: read them before you pass them on."
)


class DebugLogDialog(HelpDialog):
    def __init__(self, parent: QWidget, log: DebugLog) -> None:
        super().__init__(parent, "Debug log", letters=120, lines=34)
        self._log = log
        self.text = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.text.setAccessibleName("Debug log")
        self.text.setFont(code_font())
        self.text.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self._note = label(_ABOUT, wrap=True)
        self.save = button("Save…", self._save)
        self.lay_out(column(self._note, self.text), button("Refresh", self._refresh), self.save)
        self._refresh()

    def _refresh(self) -> None:
        self.text.setPlainText(self._log.text())
        self.text.moveCursor(QTextCursor.MoveOperation.End)
        self.text.moveCursor(QTextCursor.MoveOperation.StartOfLine)

    def _save(self) -> None:
        start = Path("ibexlab-debug.log")
        if path := dialogs.ask_destination(self, "Save the debug log", start, "Log (*.log)"):
            try:
                self._log.save(path)  # not as a job, since one that hangs may be the reason
                self._note.setText(f"{_ABOUT}\nSaved to {path}, which only you can read.")
            except InputError as error:
                self._note.setText(f"{_ABOUT}\n{error.cause}")
