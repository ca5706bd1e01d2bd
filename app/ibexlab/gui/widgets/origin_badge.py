"""The mark that tells simulated numbers from measured ones. It looks the same wherever it is."""

from __future__ import annotations

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QSizePolicy

from ibexlab.gui.widgets.basics import set_tone


class OriginBadge(QLabel):
    def __init__(self, real: str = "MEASURED") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self._real = real
        self.setProperty("role", "badge")
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)

    def show_origin(self, *, simulated: bool | None, engine: str | None = None) -> None:
        """None is a board that has not said yet."""
        if simulated is None:
            self.setText("OFFLINE")
            set_tone(self, "muted")
        else:
            kind = "SIMULATED" if simulated else self._real
            self.setText(f"{kind} · {engine.upper()}" if engine else kind)
            set_tone(self, "simulated" if simulated else "info")
