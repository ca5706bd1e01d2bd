"""What the window remembers between launches. A damaged settings file gives the defaults."""

from __future__ import annotations

from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings

from ibexlab.gui.model.state import SIMULATOR

_MAX_RECENT = 8


class Preferences:
    def __init__(self, store: QSettings) -> None:
        self._store = store

    @property
    def theme(self) -> str:
        return str(self._store.value("theme", "system"))

    @theme.setter
    def theme(self, mode: str) -> None:
        self._store.setValue("theme", mode)

    @property
    def target(self) -> str:
        return str(self._store.value("target/chosen", SIMULATOR))

    @target.setter
    def target(self, address: str) -> None:
        kind, _, place = address.partition(":")
        self._store.setValue("target/chosen", address)
        if place:
            self._store.setValue(f"target/{kind}", place)

    def place(self, kind: str) -> str:
        """The port or host that was last chosen for this kind of target."""
        return str(self._store.value(f"target/{kind}", ""))

    def recent(self) -> list[Path]:
        """The experiments that were opened and are still there, latest first."""
        stored = self._store.value("recent")
        names = stored if isinstance(stored, list) else [stored]  # Qt unwraps a list of one
        return [Path(name) for name in names if isinstance(name, str) and Path(name).exists()]

    def add_recent(self, path: Path) -> None:
        paths = list(dict.fromkeys([path, *self.recent()]))[:_MAX_RECENT]
        self._store.setValue("recent", [str(each) for each in paths])

    def layout(self, name: str) -> QByteArray:
        stored = self._store.value(f"layout/{name}")
        return stored if isinstance(stored, QByteArray) else QByteArray()

    def set_layout(self, name: str, layout: QByteArray) -> None:
        self._store.setValue(f"layout/{name}", layout)
