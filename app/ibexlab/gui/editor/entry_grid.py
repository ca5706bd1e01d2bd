"""A row of boxes for each field or parameter of a manifest."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from ibexlab.gui.editor.declarations import TABLES, Declaration, FormColumn
from ibexlab.gui.widgets.basics import button, column, grid, label, line_edit, row, tooltip

_NAME = FormColumn("name", "Name", 11, "A C identifier")
_WIDE = 16  # a column of so many letters takes spare room


def _text(box: QLineEdit | QCheckBox) -> str:
    return "yes" * box.isChecked() if isinstance(box, QCheckBox) else box.text()


class EntryRow:
    def __init__(self, was: str | None, boxes: dict[str, QLineEdit | QCheckBox]) -> None:
        self.was, self.boxes = was, boxes
        self._at_first = {key: _text(box) for key, box in boxes.items()}

    def entry(self) -> Declaration | None:
        """None while a new row is empty."""
        texts = {key: _text(box) for key, box in self.boxes.items()}
        changes = {key: text for key, text in texts.items() if text != self._at_first[key]}
        return (
            Declaration(self.was, texts["name"].strip(), changes) if self.was or changes else None
        )


class EntryGrid(QWidget):
    edited = Signal()

    def __init__(self, table: str, declared: Mapping[str, Mapping[str, Any]], about: str) -> None:
        super().__init__()
        self._noun, self._columns = table.removesuffix("s"), [_NAME, *TABLES[table]]
        self.rows: list[EntryRow] = []
        self._grid = grid(stretching=0, across=6)
        for index, each in enumerate(self._columns):
            (title := label(each.title, "muted")).setToolTip(tooltip(each.help))
            self._grid.addWidget(title, 0, index)
            self._grid.setColumnStretch(index, each.letters if each.letters >= _WIDE else 0)
        for name, keys in declared.items():
            self._add_row(name, keys)
        if not declared:
            self._add_row(None, {})
        self.add = button(f"Add {'a' if table == 'parameters' else 'an'} {self._noun}", self._add)
        self.add.setAutoDefault(False)
        parts = label(about, "muted", wrap=True), self._grid, row(self.add, None), None
        self.setLayout(column(*parts, margins=(2, 8)))

    def entries(self) -> list[Declaration]:
        return [entry for each in self.rows if (entry := each.entry())]

    def _add(self) -> None:
        self._add_row(None, {}).boxes["name"].setFocus()

    def _add_row(self, name: str | None, keys: Mapping[str, Any]) -> EntryRow:
        line, whose = self._grid.rowCount(), name or f"the new {self._noun}"
        values = {**keys, "name": name}
        boxes = {each.key: self._box(each, values.get(each.key), whose) for each in self._columns}
        self.rows.append(made := EntryRow(name, boxes))
        remove = button("Remove", lambda: self._remove(made, remove), "link")
        remove.setAccessibleName(f"Remove {whose}")
        remove.setAutoDefault(False)
        for index, widget in enumerate([*boxes.values(), remove]):
            self._grid.addWidget(widget, line, index)
            if isinstance(widget, QCheckBox):
                self._grid.setAlignment(widget, Qt.AlignmentFlag.AlignHCenter)
        return made

    def _box(self, of: FormColumn, value: object, whose: str) -> QLineEdit | QCheckBox:
        if not of.letters:
            tick = QCheckBox()
            tick.setChecked(bool(value))
            tick.setAccessibleName(f"{of.title} of {whose}")
            tick.clicked.connect(partial(self._tick, of.key, tick))
            return tick
        box = line_edit(f"{of.title} of {whose}", "", of.help)
        box.setMaxLength(1 << 20)
        box.setText(of.show(value))
        box.setCursorPosition(0)
        width = (of.letters + 2) * box.fontMetrics().horizontalAdvance("n")
        if of.letters >= _WIDE:
            box.setMinimumWidth(width // 2)
        else:
            box.setFixedWidth(width)
        box.textEdited.connect(self.edited)
        return box

    def _tick(self, key: str, ticked: QCheckBox, *_: object) -> None:
        """Only one row can have it."""
        for other in (each.boxes[key] for each in self.rows):
            if isinstance(other, QCheckBox) and other is not ticked:
                other.setChecked(False)
        self.edited.emit()

    def _remove(self, removed: EntryRow, its_button: QWidget) -> None:
        self.rows.remove(removed)
        self.add.setFocus()
        for widget in *removed.boxes.values(), its_button:
            self._grid.removeWidget(widget)
            widget.hide()
            widget.deleteLater()
        self.edited.emit()
