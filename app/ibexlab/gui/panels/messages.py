"""The log, the compiler's problems and the history."""

from __future__ import annotations

import time
from collections.abc import Sequence

from PySide6.QtCore import QSize
from PySide6.QtGui import QResizeEvent, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QTabWidget

from ibexlab.base.presentation import Place, Table, Text, Tone
from ibexlab.gui.model.state import State
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.panels.history import HistoryView
from ibexlab.gui.theme import code_font
from ibexlab.gui.widgets.basics import column, frame, placeholder, row
from ibexlab.gui.widgets.rail import Rail
from ibexlab.gui.widgets.table_view import TableView
from ibexlab.toolchain.diagnostics import Diagnostic

_MAX_LOG_LINES = 5000
_MAX_ENTRY_CHARACTERS = 30_000
_MAX_PROBLEMS = 500
_PROBLEMS = 1
_LEAST_WIDTH = 236
_TONES = {"error": Tone.BAD, "warning": Tone.WARNING, "note": Tone.QUIET}


class Messages(QTabWidget):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self._workbench = workbench
        self._diagnostics: Sequence[Diagnostic] = ()

        self.log = QPlainTextEdit(readOnly=True, maximumBlockCount=_MAX_LOG_LINES)
        self.log.setAccessibleName("Log")
        self.log.setFont(code_font())
        self.log.document().setDocumentMargin(4)
        self._following = True
        self.log.verticalScrollBar().actionTriggered.connect(self._note_scrolling)
        self.log.verticalScrollBar().rangeChanged.connect(self._scroll_to_end)
        self.problems = TableView("Problems")
        self.problems.setProperty("role", "")
        self.problems.horizontalHeader().hide()
        self.problems.followed.connect(workbench.go_to)
        self._no_problems = placeholder("The compiler's errors and warnings appear here.", margin=8)
        self.setTabBar(Rail("Messages", dense=True))
        self.setProperty("role", "rail")
        self.addTab(self.log, "Log")
        self.addTab(frame(column(self.problems, self._no_problems, spacing=0)), "Problems")
        self.history = HistoryView(workbench)
        restoring = column(self.history.restore, None, margins=(10, 4))
        self.addTab(frame(row((self.history, 1), restoring, spacing=0)), "History")

        workbench.logged.connect(self._append)
        workbench.changed.connect(self._follow)
        self._list_problems()

    def minimumSizeHint(self) -> QSize:
        """Qt's own would keep the panel twice as high as its tabs."""
        return QSize(_LEAST_WIDTH, self.count() * self.tabBar().tabRect(0).height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        """The tabs take from the side that has room to spare."""
        sides = QTabWidget.TabPosition
        flat = self.width() > 2 * self.height()
        self.setTabPosition(sides.West if flat else sides.North)
        super().resizeEvent(event)

    def go_to_next_problem(self) -> None:
        shown, current = len(self.problems.table.rows), self.problems.currentIndex().row()
        for index in [*range(current + 1, shown), *range(current + 1)]:
            if self._diagnostics[index].severity != "note":
                self.setCurrentIndex(_PROBLEMS)
                self.problems.select(index)
                self._workbench.go_to(self.problems.table.places[index])
                return

    def _note_scrolling(self) -> None:
        bar = self.log.verticalScrollBar()
        self._following = bar.sliderPosition() >= bar.maximum()

    def _scroll_to_end(self) -> None:
        if self._following:
            self.log.verticalScrollBar().setValue(self.log.verticalScrollBar().maximum())

    def _append(self, text: str) -> None:
        if len(text) > _MAX_ENTRY_CHARACTERS:
            text = text[:_MAX_ENTRY_CHARACTERS] + "\n(cut short)"
        # Not by appendPlainText, after which a hidden log jumps to its cursor when it is shown.
        end = QTextCursor(self.log.document())
        end.movePosition(QTextCursor.MoveOperation.End)
        end.insertText("\n" * (not end.atStart()) + f"{time.strftime('%H:%M:%S')}  {text}")
        self._scroll_to_end()

    def _follow(self, state: State) -> None:
        if state.diagnostics != self._diagnostics:
            self._diagnostics = state.diagnostics
            self._list_problems()
            if state.diagnostics:
                self.setCurrentIndex(_PROBLEMS)
            elif self.currentIndex() == _PROBLEMS:
                self.setCurrentWidget(self.log)

    def _list_problems(self) -> None:
        problems = self._diagnostics[:_MAX_PROBLEMS]
        places = [Place(each.file, each.line) if each.file else None for each in problems]
        rows = [
            (Text(each.severity, _TONES[each.severity]), place or "", each.message)
            for each, place in zip(problems, places, strict=True)
        ]
        self.problems.show_table(Table(["severity", "place", "message"], rows, places))
        self.problems.setVisible(bool(rows))
        self._no_problems.setVisible(not rows)
        number = sum(problem.severity != "note" for problem in self._diagnostics)
        self.setTabText(_PROBLEMS, f"Problems ({number})" if number else "Problems")
