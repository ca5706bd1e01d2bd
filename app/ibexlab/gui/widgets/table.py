"""A read-only table that sorts by any column, and keeps its order as rows arrive."""

from __future__ import annotations

import heapq
from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QTableView, QWidget

from ibexlab.gui.theme import THEME
from ibexlab.gui.widgets.basics import tooltip

_Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_Role = Qt.ItemDataRole
# Qt asks for seven roles of each cell that it paints, and looking up an enum's member is slow.
_TEXT, _ALIGNMENT = _Role.DisplayRole, _Role.TextAlignmentRole
_INK, _TIP = _Role.ForegroundRole, _Role.ToolTipRole
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_PADDING, _WIDEST_COLUMN = 18, 360
_TEXTS_MEASURED = 12


class Heading(NamedTuple):
    text: str
    numeric: bool = False


class Entry(NamedTuple):
    text: str
    number: float | None = None
    """What it is sorted by, where that is not its text."""
    tone: str | None = None


def _sort_key(entry: Entry) -> tuple[bool, float, str]:
    """Numbers first and by value, also those that are text, such as key sizes."""
    number = float(entry.text) if entry.text.isdecimal() else entry.number
    return number is None, number or 0, entry.text


class _Model(QAbstractTableModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.headings: Sequence[Heading] = ()
        self.rows: Sequence[Sequence[Entry]] = ()
        self.sorted_by = (-1, Qt.SortOrder.AscendingOrder)

    def rowCount(self, parent: _Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: _Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.headings)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _TEXT) -> object:
        if orientation != Qt.Orientation.Horizontal or section >= len(self.headings):
            return None
        if role == _ALIGNMENT:
            return self._alignment(section)
        return self.title(section) if role == _TEXT else None

    def title(self, column: int) -> str:
        """With the arrow in the text: Qt's own would cover a heading that is set to the right."""
        sorted_column, order = self.sorted_by
        arrow = " ▲" if order == Qt.SortOrder.AscendingOrder else " ▼"
        return self.headings[column].text + arrow * (column == sorted_column)

    def data(self, index: _Index, role: int = _TEXT) -> object:
        if role not in (_TEXT, _ALIGNMENT, _INK, _TIP):
            return None
        entry = self.rows[index.row()][index.column()]
        if role == _TEXT:
            return entry.text
        if role == _ALIGNMENT:
            return self._alignment(index.column())
        if role == _INK and entry.tone:
            return QColor(THEME.colours.ink(entry.tone))
        return tooltip(entry.text) if role == _TIP else None

    def _alignment(self, column: int) -> Qt.AlignmentFlag:
        return _RIGHT if self.headings[column].numeric else _LEFT


class Table(QTableView):
    chosen = Signal(int)
    """The current row has changed. The number is its place in what `show_rows` was given."""
    picked = Signal(int)
    """A row has been clicked, or Enter pressed on it."""

    def __init__(self, name: str) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setTabKeyNavigation(False)
        self.setAccessibleName(name)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self._rows: Sequence[Sequence[Entry]] = ()
        self._order: list[int] = []
        self._model = _Model(self)
        self.setModel(self._model)
        self.selectionModel().currentRowChanged.connect(self._announce)
        for signal in self.clicked, self.activated:
            signal.connect(lambda index: self.picked.emit(self._order[index.row()]))

        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setSectionsClickable(True)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorClearable(True)
        header.sortIndicatorChanged.connect(self._arrange)

    def show_rows(self, headings: Sequence[Heading], rows: Sequence[Sequence[Entry]]) -> None:
        if headings != self._model.headings:
            self.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self._rows = rows
        self._arrange(headings=headings)

    def select(self, index: int) -> None:
        """By its place in what `show_rows` was given."""
        self.selectRow(self._order.index(index))
        self.scrollTo(self.currentIndex(), QTableView.ScrollHint.PositionAtCenter)

    def _arrange(self, *_: object, headings: Sequence[Heading] | None = None) -> None:
        header, model = self.horizontalHeader(), self._model
        column = header.sortIndicatorSection()
        self._order = list(range(len(self._rows)))
        if column >= 0:
            falling = header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
            self._order.sort(key=lambda row: _sort_key(self._rows[row][column]), reverse=falling)
        scrolled = self.verticalScrollBar().value()
        model.beginResetModel()
        model.headings = model.headings if headings is None else headings
        model.rows = [self._rows[row] for row in self._order]
        model.sorted_by = (column, header.sortIndicatorOrder())
        model.endResetModel()
        self._fit_columns()
        header.setStretchLastSection(bool(model.headings) and not model.headings[-1].numeric)
        self.verticalScrollBar().setValue(scrolled)

    def _fit_columns(self) -> None:
        """By the longest texts. Qt would ask the model about every cell, several times over."""
        for column in range(len(self._model.headings)):
            longest = heapq.nlargest(_TEXTS_MEASURED, {row[column].text for row in self._rows}, len)
            texts = *longest, self._model.title(column)
            width = max(map(self.fontMetrics().horizontalAdvance, texts)) + _PADDING
            self.setColumnWidth(column, min(width, _WIDEST_COLUMN))

    def _announce(self, current: QModelIndex) -> None:
        if current.isValid():
            self.chosen.emit(self._order[current.row()])
