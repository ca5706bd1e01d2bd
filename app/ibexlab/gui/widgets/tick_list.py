"""Choosing any number of a few values."""

from __future__ import annotations

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QPushButton, QWidget

from ibexlab.gui.widgets.basics import button, column, literal, row

_SPACING, _PADDING = 3, 14


class TickList(QWidget):
    """A button for each value, in as many lines as `width` demands."""

    changed = Signal()

    def __init__(self, name: str, values: Sequence[str], width: int) -> None:
        super().__init__()
        self.buttons: dict[str, QPushButton] = {}
        metrics = self.fontMetrics()
        lines: list[list[QPushButton]] = []
        room = 0
        for value in values:
            text = metrics.elidedText(value, Qt.TextElideMode.ElideMiddle, width - _PADDING)
            made = self.buttons[value] = button(literal(text), lambda: None, "tick", value)
            made.toggled.connect(self.changed)
            made.setCheckable(True)
            made.setAccessibleName(f"{name}={value}")
            made.setFixedWidth(needed := metrics.horizontalAdvance(text) + _PADDING)
            if needed > room:
                lines.append([])
                room = width
            lines[-1].append(made)
            room -= needed + _SPACING
        rows = (row(*line, None, spacing=_SPACING) for line in lines)
        self.setLayout(column(*rows, spacing=_SPACING))

    @property
    def ticked(self) -> list[str]:
        return [value for value, each in self.buttons.items() if each.isChecked()]
