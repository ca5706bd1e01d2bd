"""The list of entries, in which several can be chosen."""

from __future__ import annotations

from collections.abc import Sequence

from PySide6.QtCore import QItemSelection, QItemSelectionModel, Signal
from PySide6.QtGui import QResizeEvent

from ibexlab.gui.widgets.table_view import TableView
from ibexlab.library.entry import Entry, listing

_SHARES = {"settings": 0.3, "verdict": 0.46}
"""Of the width that the short columns leave. The note has the rest."""
_LEAST_WIDTH, _LEAST_LINES = 90, 4
_Flag = QItemSelectionModel.SelectionFlag


class EntryList(TableView):
    """The choice is kept by the entries' numbers, so it outlives sorting and a new list."""

    choice_changed = Signal()

    def __init__(self) -> None:
        super().__init__("Results")
        self.setSelectionMode(TableView.SelectionMode.ExtendedSelection)
        self.setMinimumHeight(_LEAST_LINES * self.verticalHeader().defaultSectionSize())
        self._entries: dict[int, Entry] = {}
        self._ids: list[int] = []
        self._restoring = False
        self.selectionModel().selectionChanged.connect(self._take_choice)
        self.horizontalHeader().sortIndicatorChanged.connect(self._restore)

    @property
    def choice(self) -> list[Entry]:
        """In the order in which they were chosen."""
        return [self._entries[id] for id in self._ids]

    def show_entries(self, entries: Sequence[Entry]) -> None:
        """If none of those that were chosen is left, the first is."""
        if list(entries) == list(self._entries.values()):
            return
        self._entries = {each.id: each for each in entries}
        self._ids = [id for id in self._ids if id in self._entries] or list(self._entries)[:1]
        self.show_table(listing(entries))
        self._restore()
        self.choice_changed.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._share_width()

    def _id_in(self, row: int) -> int:
        return int(self.model().index(row, 0).data())

    def _take_choice(self) -> None:
        if not self._restoring:
            now = [self._id_in(index.row()) for index in self.selectionModel().selectedRows()]
            self._ids = list(dict.fromkeys([*(id for id in self._ids if id in now), *now]))
            self.choice_changed.emit()

    def _restore(self) -> None:
        model, selection, chosen = self.model(), QItemSelection(), set(self._ids)
        for row in range(model.rowCount()):
            if self._id_in(row) in chosen:
                selection.select(index := model.index(row, 0), index)
        self._restoring = True
        self.selectionModel().select(selection, _Flag.ClearAndSelect | _Flag.Rows)
        if indexes := selection.indexes():
            self.setAutoScroll(False)  # the user may have scrolled elsewhere
            self.selectionModel().setCurrentIndex(indexes[0], _Flag.NoUpdate)
            self.setAutoScroll(True)
        self._restoring = False
        self._share_width()

    def _share_width(self) -> None:
        """Long texts give way, so that every column is in view. A tooltip has all of each."""
        if headings := list(self.table.headings):
            short = range(min(map(headings.index, _SHARES)))
            room = self.viewport().width() - sum(map(self.columnWidth, short))
            for heading, share in _SHARES.items():
                self.setColumnWidth(headings.index(heading), max(int(room * share), _LEAST_WIDTH))
            self.setColumnWidth(len(headings) - 1, _LEAST_WIDTH)
