"""Colours and selection of the editor and of the listings, which follow each other."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import QObject

from ibexlab.base.presentation import Place, count
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.pages.code.line_index import LineIndex
from ibexlab.gui.pages.result_view import ResultView
from ibexlab.gui.theme import THEME
from ibexlab.gui.widgets.basics import ElidedLabel

_HINT = "Move in the source or in the instructions, and the other follows."


class SourceLink(QObject):
    def __init__(self, workbench: Workbench, view: ResultView, readout: ElidedLabel) -> None:
        super().__init__(view)
        self._workbench, self._view, self._readout = workbench, view, readout
        self._indexes: Mapping[str, LineIndex] = {}
        self._cursor: Place | None = None
        self._bands: dict[int, int] = {}
        self._leading = False
        workbench.cursor_moved.connect(self._follow_cursor)
        view.row_chosen.connect(self._follow_row)

    def attach(self, indexes: Mapping[str, LineIndex]) -> None:
        """By the titles of the view's tables. With none, all colours go."""
        if indexes is not self._indexes and (indexes or self._indexes):
            self._indexes = indexes
            self._readout.setText("")
            self._colour(banding=True)

    def _follow_cursor(self, place: Place | None) -> None:
        before, self._cursor = self._cursor, place
        if place != before and self._indexes:
            self._colour(banding=not (place and before and place.file == before.file))

    def _follow_row(self, title: str, row: int) -> None:
        if title not in self._indexes or not (frames := self._indexes[title].frames[row]):
            return
        self._leading = True
        try:
            self._workbench.point_to(frames[-1].place)
        finally:
            self._leading = False
        way = (f"{scope.name} {place or ''}".strip() for scope, place in reversed(frames))
        self._readout.setText(" ‹ ".join(way))  # noqa: RUF001

    def _colour(self, *, banding: bool) -> None:
        place = self._cursor
        whole = next(iter(self._indexes.values()), None)
        if banding:
            lines = sorted(set(whole.lines_in(place.file).values())) if whole and place else []
            self._bands = {line: band for band, line in enumerate(lines)}
            self._workbench.banded.emit(place and place.file.resolve(), self._bands)
        for title, table in self._view.tables.items():
            index = self._indexes.get(title)
            rows = index.rows_of(place) if index and place else ()
            lines_of_rows = index.lines_in(place.file) if index and place else {}
            table.wash_rows(partial(self._wash, frozenset(rows), lines_of_rows))
            if not self._leading:
                table.bring_into_view(rows)
                if table.currentIndex().isValid() and not table.hasFocus():
                    table.selectionModel().clear()
        if whole and not self._leading:
            found = len(set(whole.rows_of(place))) if place else 0
            self._readout.setText(f"{place}: {count(found, 'instruction')}" if found else _HINT)

    def _wash(self, selected: frozenset[int], lines: Mapping[int, int], row: int) -> str | None:
        if row in selected:
            return THEME.colours.selection
        return THEME.colours.band(self._bands[lines[row]]) if row in lines else None
