"""A read-only view of a Table, which sorts by any column and keeps its order as rows arrive."""

from __future__ import annotations

import heapq
from collections.abc import Callable, Sequence

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QResizeEvent
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView, QWidget

from ibexlab.base.presentation import Table, Text, Tone, as_text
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


def _sort_key(entry: Text) -> tuple[bool, float, str]:
    """Numbers first and by value, also those that are text, such as key sizes."""
    number = float(entry.content) if entry.content.isdecimal() else entry.number
    return number is None, number or 0, entry.content


class _Model(QAbstractTableModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.headings: Sequence[str] = ()
        self.numeric: Sequence[bool] = ()
        self.rows: Sequence[Sequence[object]] = ()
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
        return self.headings[column] + arrow * (column == sorted_column)

    def data(self, index: _Index, role: int = _TEXT) -> object:
        if role not in (_TEXT, _ALIGNMENT, _INK, _TIP):
            return None
        entry = as_text(self.rows[index.row()][index.column()])
        if role == _TEXT:
            return entry.content
        if role == _ALIGNMENT:
            return self._alignment(index.column())
        if role == _INK and entry.tone is not Tone.PLAIN:
            return QColor(THEME.colours.ink(entry.tone))
        return tooltip(entry.content) if role == _TIP else None

    def _alignment(self, column: int) -> Qt.AlignmentFlag:
        return _RIGHT if self.numeric[column] else _LEFT


class _Washer(QStyledItemDelegate):
    """Paints backgrounds: under the style sheet, Qt passes over those that a model gives."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.colour_of: Callable[[int], str | None] = lambda _: None

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: _Index) -> None:
        cell = option.rect
        if colour := self.colour_of(index.row()):
            painter.fillRect(cell, QColor(colour))
        super().paint(painter, option, index)
        if option.state & QStyle.StateFlag.State_Selected:  # its neighbours may have its colour
            for y in cell.top(), cell.bottom():
                painter.fillRect(cell.left(), y, cell.width(), 1, QColor(THEME.colours.accent))


class TableView(QTableView):
    chosen = Signal(int)
    """The current row has changed. The number is its index in the Table."""
    followed = Signal(object)
    """A row has been clicked, or Enter pressed on it. With the Place that it leads to, or None."""

    def __init__(self, name: str) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setTabKeyNavigation(False)
        self.setAccessibleName(name)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setProperty("role", "card")
        self.table = Table((), ())
        self.widest_column = _WIDEST_COLUMN
        self._order: list[int] = []
        self._widths: list[int] = []
        self._model = _Model(self)
        self.setModel(self._model)
        self.selectionModel().currentRowChanged.connect(self._announce)
        for signal in self.clicked, self.activated:
            signal.connect(self._pick)

        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setSectionsClickable(True)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorClearable(True)
        header.sortIndicatorChanged.connect(self._arrange)

    @property
    def current(self) -> int | None:
        """The index in the Table of the current row."""
        index = self.currentIndex()
        return self._order[index.row()] if index.isValid() else None

    @property
    def full_height(self) -> int:
        """With all rows in view, and a scroll bar below them."""
        bars = self.horizontalHeader().sizeHint() + self.horizontalScrollBar().sizeHint()
        return self.verticalHeader().length() + bars.height() + 2 * self.frameWidth()

    def show_table(self, table: Table) -> None:
        if table.headings != self.table.headings:
            self.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.table = table
        self._arrange()

    def select(self, index: int) -> None:
        """By its index in the Table."""
        self.selectRow(self._order.index(index))
        self.scrollTo(self.currentIndex(), QTableView.ScrollHint.PositionAtCenter)

    def wash_rows(self, colour_of: Callable[[int], str | None]) -> None:
        """Give each row a background, by its index in the Table."""
        if not isinstance(washer := self.itemDelegate(), _Washer):
            self.setItemDelegate(washer := _Washer(self))
        washer.colour_of = lambda row: colour_of(self._order[row])
        self.viewport().update()

    def bring_into_view(self, indices: Sequence[int]) -> None:
        """The first of these rows of the Table, unless one of them is in view already."""
        top = max(self.rowAt(0), 0)
        room = self.viewport().height() // self.verticalHeader().defaultSectionSize()
        if indices and set(indices).isdisjoint(self._order[top : top + room]):
            self.verticalScrollBar().setValue(self._order.index(indices[0]) - room // 4)

    def _arrange(self) -> None:
        header, model, rows = self.horizontalHeader(), self._model, self.table.rows
        column = header.sortIndicatorSection()
        self._order = list(range(len(rows)))
        if column >= 0:
            falling = header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
            self._order.sort(key=lambda row: _sort_key(as_text(rows[row][column])), reverse=falling)
        scrolled = self.verticalScrollBar().value()
        model.beginResetModel()
        model.headings, model.numeric = self.table.headings, self.table.numeric
        model.rows = [rows[row] for row in self._order]
        model.sorted_by = (column, header.sortIndicatorOrder())
        model.endResetModel()
        self._fit_columns()
        header.setStretchLastSection(bool(model.headings) and not model.numeric[-1])
        self.verticalScrollBar().setValue(scrolled)

    def _fit_columns(self) -> None:
        """By the longest texts. Qt would ask the model about every cell, several times over."""
        self._widths = []
        for column in range(len(self._model.headings)):
            cells = {str(row[column]) for row in self.table.rows}
            texts = *heapq.nlargest(_TEXTS_MEASURED, cells, len), self._model.title(column)
            self._widths.append(max(map(self.fontMetrics().horizontalAdvance, texts)) + _PADDING)
        self._cap_columns()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._cap_columns()

    def _cap_columns(self) -> None:
        """Long columns are cut short, but get back whatever room the others leave."""
        shown = [(n, width) for n, width in enumerate(self._widths) if not self.isColumnHidden(n)]
        spare = self.viewport().width() - sum(min(width, self.widest_column) for _, width in shown)
        for column, width in enumerate(self._widths):
            more = max(min(width - self.widest_column, spare), 0)
            self.setColumnWidth(column, min(width, self.widest_column) + more)
            spare -= more

    def _pick(self, index: QModelIndex) -> None:
        row = self._order[index.row()]
        self.followed.emit(self.table.places[row] if self.table.places else None)

    def _announce(self, current: QModelIndex) -> None:
        if current.isValid():
            self.chosen.emit(self._order[current.row()])
