"""What Copy takes from the widgets that cannot be typed in."""

from __future__ import annotations

import csv
import io

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtWidgets import QLabel, QTableView, QTreeWidget, QWidget

from ibexlab.base.files import inert


def text_to_copy(widget: QWidget | None) -> str:
    """A label's selection, a list's current line, or a whole table as a spreadsheet takes it."""
    if isinstance(widget, QLabel):
        return widget.selectedText()
    if isinstance(widget, QTreeWidget) and (item := widget.currentItem()):
        return item.text(0)
    return _with_tabs(widget) if isinstance(widget, QTableView) else ""


def _with_tabs(table: QTableView) -> str:
    model, text = table.model(), io.StringIO()
    columns = [each for each in range(model.columnCount()) if not table.isColumnHidden(each)]
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    writer.writerow(
        inert(model.headerData(column, Qt.Orientation.Horizontal)) for column in columns
    )
    for row in range(model.rowCount()):
        writer.writerow(_cell(model.index(row, column)) for column in columns)
    return text.getvalue()


def _cell(index: QModelIndex) -> object:
    """A spreadsheet must not run a note or a compiler flag. Numbers, set right, keep their sign."""
    alignment = index.data(Qt.ItemDataRole.TextAlignmentRole)
    is_number = alignment and alignment & Qt.AlignmentFlag.AlignRight
    return index.data() if is_number else inert(index.data())
