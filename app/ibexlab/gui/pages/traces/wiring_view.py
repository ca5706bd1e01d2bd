"""The drawing of the wires between the chosen board and scope."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtSvgWidgets import QSvgWidget
from PySide6.QtWidgets import QFrame, QSizePolicy

from ibexlab.base.options import words_for
from ibexlab.gui.model.command_line import plain_command
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.theme import THEME
from ibexlab.gui.widgets import dialogs
from ibexlab.gui.widgets.basics import ElidedLabel, button, column, row
from ibexlab.traces.plan import CapturePlan

if TYPE_CHECKING:
    from ibexlab.gui.pages.traces.instrument import Equipment


class WiringView(QFrame):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._workbench = workbench
        self._equipment: Equipment | None = None
        self.picture, self._said = QSvgWidget(), ElidedLabel()
        self.picture.setAccessibleName("Wiring")
        self.picture.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.save = button("Save drawing…", self._save)
        top = row((self._said, 1), self.save)
        self.setLayout(column(top, (self.picture, 1), margins=(8, 5)))
        THEME.changed.connect(self._draw)
        workbench.changed.connect(lambda state: self.save.setEnabled(state.idle))

    def show_wires(self, equipment: Equipment) -> None:
        self._equipment = equipment
        self._said.setText("")
        self.picture.setAccessibleDescription(". ".join(map(str, equipment.wires)))
        self._draw()

    def _draw(self) -> None:
        if chosen := self._equipment:
            from ibexlab.traces.wiring import drawing

            colours = THEME.colours.text, THEME.colours.surface
            svg = drawing(chosen.wires, chosen.board, chosen.driver, *colours)
            self.picture.load(svg.encode(errors="replace"))
            self.picture.renderer().setAspectRatioMode(Qt.AspectRatioMode.KeepAspectRatio)

    def _save(self) -> None:
        from ibexlab.traces.wiring import save_wiring

        chosen, start = self._equipment, Path("wiring.svg")
        if chosen and (path := dialogs.ask_destination(self, "Save wiring", start, "SVG (*.svg)")):
            scope = words_for({"scope": chosen.driver, "scope_options": chosen.given}, CapturePlan)
            words = "--board", chosen.board, *scope, "--out", str(path)
            self._workbench.echo(lambda: plain_command("wiring", *words))
            self._workbench.export(
                path,
                lambda: save_wiring(path, chosen.board, chosen.driver, chosen.given),
                lambda: self._said.setText(f"✓ Saved {path}"),
            )
