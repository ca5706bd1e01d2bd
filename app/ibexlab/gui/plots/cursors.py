"""Two lines that measure a distance along x."""

from __future__ import annotations

import pyqtgraph as pg
from PySide6.QtCore import QObject, Signal

from ibexlab.gui.theme import THEME


class Cursors(QObject):
    changed = Signal()

    def __init__(self, box: pg.ViewBox) -> None:
        super().__init__(box)
        self._box = box
        self.whole = True
        self.held: pg.InfiniteLine | None = None
        """The one that follows the pointer and the arrow keys."""
        self.lines = []
        for number, height in (1, 0.88), (2, 0.72):
            line = pg.InfiniteLine(movable=True, label=f"{number}: {{value:,.12g}}")
            line.label.setPosition(height)
            line.setZValue(3)
            line.hide()
            line.sigPositionChanged.connect(self._settle)
            box.addItem(line, ignoreBounds=True)
            self.lines.append(line)

    @property
    def shown(self) -> bool:
        return bool(self.lines[0].isVisible())

    @property
    def distance(self) -> float:
        return float(abs(self.lines[1].value() - self.lines[0].value()))

    def show(self, shown: bool) -> None:
        low, high = self._box.viewRange()[0]
        for third, line in enumerate(self.lines, 1):
            line.setVisible(shown)
            line.setValue(low + (high - low) * third / 3)
            line.label.valueChanged()
        self.hold(None)

    def hold(self, index: int | None) -> None:
        if index is not None and not self.shown:
            self.show(True)
        self.held = None if index is None else self.lines[index]
        self.restyle()
        self.changed.emit()

    def restyle(self) -> None:
        colours = THEME.colours
        for line in self.lines:
            line.setPen(colours.warning, width=3 if line is self.held else 1)
            line.setHoverPen(colours.warning, width=3)
            line.label.setColor(colours.warning)
            line.label.fill = pg.mkBrush(colours.warning_wash)

    def _settle(self, line: pg.InfiniteLine) -> None:
        if self.whole and line.value() != round(line.value()):
            line.setValue(round(line.value()))
        else:
            self.changed.emit()
