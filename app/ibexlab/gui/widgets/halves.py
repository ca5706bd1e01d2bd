"""Two parts that share a page, however much of the window the page has."""

from __future__ import annotations

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QSplitter, QWidget

_SIDE_BY_SIDE_WIDTH = 1100
_LEAST_HEIGHT = 230
_FLAT_WIDTH, _FLAT_RATIO = 600, 1.4  # stacked, the parts of so flat a space would be mere strips


class Halves(QSplitter):
    """Side by side where there is room, and else one above the other."""

    def __init__(self, first: QWidget, second: QWidget, shares: tuple[int, int]) -> None:
        super().__init__(Qt.Orientation.Vertical, childrenCollapsible=False)
        self.setProperty("role", "gap")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self._sizes: list[int] = []
        self._first, self._stacked = first, False
        self.add(first, shares[0])
        self.add(second, shares[1])

    def add(self, part: QWidget, share: int) -> None:
        self.addWidget(part)
        self._sizes.append(1000 * share)  # above any minimum, so that only the ratios count
        self.setSizes(self._sizes)

    def stack(self) -> None:
        """Keep the second part above the first, at any width."""
        self._stacked = True
        self.addWidget(self._first)
        self.setSizes(self._sizes)

    def minimumSizeHint(self) -> QSize:
        """The sum of the parts' widths would keep the page from ever getting narrow."""
        return QSize(0, _LEAST_HEIGHT)

    def sizeHint(self) -> QSize:
        return self.minimumSizeHint()

    def resizeEvent(self, event: QResizeEvent) -> None:
        flat = self.width() >= max(_FLAT_WIDTH, _FLAT_RATIO * self.height())
        beside = (flat or self.width() >= _SIDE_BY_SIDE_WIDTH) and not self._stacked
        wanted = Qt.Orientation.Horizontal if beside else Qt.Orientation.Vertical
        if wanted != self.orientation():
            self.setOrientation(wanted)
            self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
            self.setSizes(self._sizes)
        super().resizeEvent(event)
