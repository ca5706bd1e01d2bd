"""Choosing the simulator, a serial port or a PYNQ board."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QRadioButton, QWidget

from ibexlab.gui.model.background import LatestAnswer
from ibexlab.gui.model.preferences import Preferences
from ibexlab.gui.model.state import SIMULATOR
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.widgets.basics import button, drop_down, grid, label, line_edit, relist, tooltip

if TYPE_CHECKING:
    from ibexlab.targets.serial.ports import SerialPort


def _find_ports() -> list[SerialPort]:
    from ibexlab.targets.serial.ports import available_ports

    return available_ports()


class TargetForm(QWidget):
    changed = Signal()

    def __init__(self, workbench: Workbench, preferences: Preferences) -> None:
        super().__init__()
        self._finder = LatestAnswer(self, workbench.report)
        titles = {SIMULATOR: "Simulator", "serial": "Serial port", "pynq": "PYNQ board"}
        self.kinds = {kind: QRadioButton(title) for kind, title in titles.items()}
        self.port = drop_down()
        self.port.setAccessibleName("Serial port")
        self.port.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self._typed_port = line_edit("Serial port", "")
        self.port.setLineEdit(self._typed_port)
        self.port.setEditText(preferences.place("serial"))
        self.refresh = button("Refresh", self.find_ports, tip="List the ports again")
        self.host = line_edit("PYNQ host", "HOST, or USER@HOST:PORT", "Reached over SSH")
        self.host.setText(preferences.place("pynq"))
        self.show_address(workbench.state.address)

        self.setLayout(layout := grid(stretching=1, down=6))
        layout.setContentsMargins(0, 0, 0, 0)
        for index, choice in enumerate(self.kinds.values()):
            layout.addWidget(choice, index, 0)
            choice.toggled.connect(self.changed)
        layout.addWidget(label("The chip's RTL, cycle for cycle", "muted"), 0, 1, 1, 2)
        layout.addWidget(self.port, 1, 1)
        layout.addWidget(self.refresh, 1, 2)
        layout.addWidget(self.host, 2, 1, 1, 2)

        for used in self.port.activated, self._typed_port.textEdited:
            used.connect(lambda: self.kinds["serial"].setChecked(True))
        self.host.textEdited.connect(lambda: self.kinds["pynq"].setChecked(True))
        self.port.editTextChanged.connect(self.changed)
        self.host.textChanged.connect(self.changed)

    @property
    def kind(self) -> str:
        return next((kind for kind, each in self.kinds.items() if each.isChecked()), SIMULATOR)

    @property
    def address(self) -> str | None:
        """As for `--target`. None while the port or host is missing."""
        if (kind := self.kind) == SIMULATOR:
            return SIMULATOR
        typed = self.port.currentText() if kind == "serial" else self.host.text()
        place = typed.strip().removeprefix(f"{kind}:")
        return f"{kind}:{place}" if place else None

    def show_address(self, address: str) -> None:
        kind, _, place = address.partition(":")
        self.kinds.get(kind, self.kinds[SIMULATOR]).setChecked(True)
        if kind == "serial":
            self.port.setEditText(place)
        elif kind == "pynq":
            self.host.setText(place)

    def find_ports(self) -> None:
        self._finder.ask(_find_ports, self._list_ports)

    def _list_ports(self, ports: Sequence[SerialPort]) -> None:
        typed = self.port.currentText()
        relist(self.port, [port.device for port in ports])
        for index, port in enumerate(ports):
            self.port.setItemData(index, tooltip(port.description), Qt.ItemDataRole.ToolTipRole)
        self.port.setEditText(typed or self.port.itemText(0))
        self._typed_port.setPlaceholderText(
            "Choose a port, or type its path" if ports else "None found: plug in, or type a path"
        )
        self.changed.emit()
