"""The registers and the data memory, as grids in which what has changed stands out."""

from __future__ import annotations

from typing import NamedTuple

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from ibexlab.chip.memory_map import Target
from ibexlab.chip.registers import REGISTERS
from ibexlab.debugger.server import Standing
from ibexlab.experiment.interface import Interface
from ibexlab.gui.pages.debug.inspection import Whereabouts
from ibexlab.gui.theme import THEME, code_font
from ibexlab.gui.widgets.basics import tooltip

_Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_Role = Qt.ItemDataRole
_ROLES = {
    _Role.DisplayRole,
    _Role.ForegroundRole,
    _Role.BackgroundRole,
    _Role.ToolTipRole,
    _Role.FontRole,
}
_REGISTER_ROWS, _ROW_BYTES = 8, 8


class GridCell(NamedTuple):
    text: str
    tip: str = ""
    quiet: bool = False
    changed: bool = False
    wash: str | None = None
    storage: Whereabouts | None = None


class _Model(QAbstractTableModel):
    def __init__(self, grid: Grid) -> None:
        super().__init__(grid)
        self._grid = grid
        self._bold = code_font()
        self._bold.setBold(True)
        self.shape = (0, 0)

    def rowCount(self, parent: _Index = _ROOT) -> int:
        return 0 if parent.isValid() else self.shape[0]

    def columnCount(self, parent: _Index = _ROOT) -> int:
        return 0 if parent.isValid() else self.shape[1]

    def data(self, index: _Index, role: int = _Role.DisplayRole) -> object:
        if role not in _ROLES:
            return None
        cell, colours = self._grid.cell(index.row(), index.column()), THEME.colours
        if role == _Role.ForegroundRole:
            ink = colours.bad if cell.changed else colours.muted if cell.quiet else colours.text
            return QColor(ink)
        if role == _Role.BackgroundRole:
            return QColor(cell.wash) if cell.wash else None
        if role == _Role.FontRole:
            return self._bold if cell.changed else None
        return tooltip(cell.tip) if role == _Role.ToolTipRole else cell.text


class _Washing(QStyledItemDelegate):
    """Under a style sheet, Qt leaves out a cell's own background."""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: _Index) -> None:
        if wash := index.data(_Role.BackgroundRole):
            painter.fillRect(option.rect, wash)
        super().paint(painter, option, index)


class Grid(QTableView):
    """It asks `cell` only for what is in view, so a megabyte of memory costs nothing."""

    now: Standing
    before: Standing

    def __init__(self, name: str) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setAccessibleName(name)
        self.setTabKeyNavigation(False)
        self.setFont(code_font())
        self.setProperty("role", "dense")
        self.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self._model = _Model(self)
        self.setModel(self._model)
        self.setItemDelegate(_Washing(self))
        for header in self.horizontalHeader(), self.verticalHeader():
            header.hide()
            header.setMinimumSectionSize(1)
        self.verticalHeader().setDefaultSectionSize(QFontMetrics(code_font()).height() + 4)

    @property
    def chosen(self) -> Whereabouts | None:
        index = self.currentIndex()
        return self.cell(index.row(), index.column()).storage if index.isValid() else None

    def cell(self, row: int, column: int) -> GridCell:
        raise NotImplementedError

    def _show(self, now: Standing, before: Standing | None, shape: tuple[int, int]) -> None:
        self.now, self.before = now, before or now
        if shape != self._model.shape:
            self._model.beginResetModel()
            self._model.shape = shape
            self._model.endResetModel()
        self.viewport().update()


class Registers(Grid):
    def __init__(self) -> None:
        super().__init__("Registers")
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)

    def show_standing(self, now: Standing, before: Standing | None) -> None:
        self._show(now, before, (_REGISTER_ROWS, len(REGISTERS) // _REGISTER_ROWS))

    def cell(self, row: int, column: int) -> GridCell:
        if (number := column * _REGISTER_ROWS + row) == 0:  # x0 has nothing to show
            return GridCell(f" pc {self.now.moment.pc:08x}", quiet=True)
        name = REGISTERS[number]
        value, was = (each.moment.registers[number] for each in (self.now, self.before))
        tip = f"x{number} is {value:,}" + f"\nIt was {was:08x}" * (value != was)
        return GridCell(
            f"{name:>3} {value:08x}", tip, changed=value != was, storage=Whereabouts(name)
        )


class Region(NamedTuple):
    name: str
    addresses: range
    is_output: bool


class Memory(Grid):
    """A row has its address, its bytes, and the names of what lies there."""

    def __init__(self) -> None:
        super().__init__("Memory")
        self.regions: list[Region] = []
        self.horizontalHeader().setStretchLastSection(True)

    def mark_fields(self, interface: Interface) -> None:
        self.regions = [
            Region(each.name, range(each.address, each.address + each.max_size), is_output)
            for is_output, fields in ((False, interface.inputs), (True, interface.outputs))
            for each in fields
        ]

    def show_standing(self, now: Standing, before: Standing | None) -> None:
        self._show(now, before, (len(now.data) // _ROW_BYTES, _ROW_BYTES + 2))
        letter = QFontMetrics(code_font()).horizontalAdvance("0")
        self.setColumnWidth(0, 10 * letter + 4)
        for column in range(1, _ROW_BYTES + 1):
            self.setColumnWidth(column, 2 * letter + 10)

    def go_to(self, address: int) -> bool:
        """False if it lies outside data memory."""
        row, column = divmod(address - Target.DATA, _ROW_BYTES)
        if not (index := self._model.index(row, column + 1)).isValid():
            return False
        self.setCurrentIndex(index)
        self.scrollTo(index, QTableView.ScrollHint.PositionAtTop)
        return True

    def cell(self, row: int, column: int) -> GridCell:
        start = Target.DATA + row * _ROW_BYTES
        if column == 0:
            return GridCell(f"{start:08x}", quiet=True)
        if column > _ROW_BYTES:
            return GridCell(
                " " + ", ".join(self._names_in(range(start, start + _ROW_BYTES))), quiet=True
            )
        address = start + column - 1
        value, was = (each.data[address - Target.DATA] for each in (self.now, self.before))
        tip, wash = f"{address:#x}", None
        for name, addresses, is_output in self.regions:
            if address in addresses:
                tip += f", {name}[{address - addresses.start}]"
                wash = THEME.colours.good_wash if is_output else THEME.colours.info_wash
        tip += f"\nIt was {was:02x}" * (value != was)
        return GridCell(f"{value:02x}", tip, False, value != was, wash, Whereabouts(address))

    def _names_in(self, row: range) -> list[str]:
        names = [
            name if addresses.start in row else f"{name}+{row.start - addresses.start}"
            for name, addresses, _ in self.regions
            if addresses.start < row.stop and row.start < addresses.stop
        ]
        return names + ["sp"] * (self.now.moment.registers[REGISTERS.index("sp")] in row)
