"""Choosing the simulator, a serial port or a PYNQ board."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QRadioButton, QWidget

from ibexlab.gui.model.background import LatestAnswer
from ibexlab.gui.model.preferences import Preferences
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.widgets.basics import button, drop_down, grid, label, line_edit, relist, tooltip
from ibexlab.targets.address import DEFAULT_TARGET, KINDS, Address, TargetKind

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
        self.kinds = {name: QRadioButton(kind.title) for name, kind in KINDS.items()}
        self.port = drop_down("Serial port")
        self.port.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self._typed_port = line_edit("Serial port", "")
        self.port.setLineEdit(self._typed_port)
        self.refresh = button("Refresh", self.find_ports, tip="List the ports again")
        self.host = line_edit("PYNQ host", "HOST, or USER@HOST:PORT", "Reached over SSH")
        self._places = {
            name: {"serial": self._typed_port, "pynq": self.host}.get(name)
            or line_edit(kind.title, kind.place)
            for name, kind in KINDS.items()
            if kind.place
        }

        self.setLayout(layout := grid(stretching=1, down=6))
        layout.setContentsMargins(0, 0, 0, 0)
        for index, (name, choice) in enumerate(self.kinds.items()):
            layout.addWidget(choice, index, 0)
            choice.toggled.connect(self.changed)
            if box := self._places.get(name):
                box.setText(preferences.place(name))
                box.textEdited.connect(choice.click)
                box.textChanged.connect(self.changed)
            if box is self._typed_port:
                layout.addWidget(self.port, index, 1)
                layout.addWidget(self.refresh, index, 2)
                self.port.activated.connect(choice.click)
            else:
                layout.addWidget(box or label(KINDS[name].about, "muted"), index, 1, 1, 2)
        self.show_address(workbench.state.address)

    @property
    def kind(self) -> TargetKind:
        return KINDS[
            next((n for n, each in self.kinds.items() if each.isChecked()), DEFAULT_TARGET)
        ]

    @property
    def address(self) -> str | None:
        """As for `--target`. None while the port or host is missing."""
        kind = self.kind
        place = self._places[kind.name].text().strip() if kind.place else ""
        address = Address(kind, place.removeprefix(f"{kind.name}:"))
        return str(address) if address.place or not kind.place else None

    def show_address(self, text: str) -> None:
        address = Address.parse(text)
        self.kinds[address.kind.name].setChecked(True)
        if address.place:
            self._places[address.kind.name].setText(address.place)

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
