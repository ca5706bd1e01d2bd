"""The way from the current row of a result's table to the debugger."""

from __future__ import annotations

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton, QTabWidget

from ibexlab.base.run_point import RunPoint
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.widgets.basics import action, tooltip
from ibexlab.gui.widgets.table_view import TableView

_TEXT = "Debug this row"


class RowLink(QPushButton):
    """It shows while the table on show has points, and is in each such table's context menu."""

    def __init__(self, workbench: Workbench, tabs: QTabWidget) -> None:
        super().__init__(_TEXT)
        self.setProperty("role", "link")
        self.setToolTip(tooltip("Open the debugger at the selected row, with its input and seed"))
        self._workbench, self._tabs = workbench, tabs
        self._action = action(self, _TEXT, self._debug)
        self._action.enabledChanged.connect(self.setEnabled)
        self.clicked.connect(self._debug)
        tabs.currentChanged.connect(self.draw)
        workbench.changed.connect(self.draw)
        self.hide()

    def draw(self) -> None:
        view = self._tabs.currentWidget()
        self.setVisible(leads := isinstance(view, TableView) and any(view.table.points))
        self._action.setEnabled(self._workbench.state.ready and self._point is not None)
        if leads and isinstance(view, TableView) and self._action not in view.actions():
            view.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
            view.addAction(self._action)
            view.chosen.connect(self.draw)

    @property
    def _point(self) -> RunPoint | None:
        view = self._tabs.currentWidget()
        if isinstance(view, TableView) and view.table.points and (row := view.current) is not None:
            return view.table.points[row]
        return None

    def _debug(self) -> None:
        if point := self._point:
            self._workbench.debug_requested.emit(point)
