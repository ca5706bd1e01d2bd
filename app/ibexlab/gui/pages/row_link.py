"""The ways from the current row of a result's table to the Run page and to the debugger."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton, QTabWidget

from ibexlab.base.run_point import RunPoint
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.widgets.basics import action, tooltip
from ibexlab.gui.widgets.table_view import TableView


class RowLink(QPushButton):
    """It shows while the table on show has points, and is in each such table's context menu."""

    def __init__(
        self,
        workbench: Workbench,
        tabs: QTabWidget,
        text: str,
        tip: str,
        follow: Callable[[RunPoint], object],
        suits: Callable[[RunPoint], bool] = lambda _: True,
    ) -> None:
        super().__init__(text)
        self.setProperty("role", "link")
        self.setToolTip(tooltip(tip))
        self._workbench, self._tabs, self._follow, self._suits = workbench, tabs, follow, suits
        self.action = action(self, text, self._go)
        self.action.enabledChanged.connect(self.setEnabled)
        self.clicked.connect(self._go)
        tabs.currentChanged.connect(self.draw)
        workbench.changed.connect(self.draw)
        self.hide()

    def draw(self) -> None:
        view = self._tabs.currentWidget()
        first = next(filter(None, view.table.points), None) if isinstance(view, TableView) else None
        self.setVisible(leads := first is not None and self._suits(first))
        self.action.setEnabled(leads and self._workbench.state.ready and self._point is not None)
        if leads and isinstance(view, TableView) and self.action not in view.actions():
            view.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
            view.addAction(self.action)
            view.chosen.connect(self.draw)

    @property
    def _point(self) -> RunPoint | None:
        view = self._tabs.currentWidget()
        if isinstance(view, TableView) and view.table.points and (row := view.current) is not None:
            return view.table.points[row]
        return None

    def _go(self) -> None:
        if point := self._point:
            self._follow(point)
