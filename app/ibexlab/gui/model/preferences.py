"""What the window remembers between launches. A damaged settings file gives the defaults."""

from __future__ import annotations

import json
from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings

from ibexlab.base.errors import InputError
from ibexlab.targets.address import DEFAULT_TARGET, Address

Settings = dict[str, dict[str, str]]
"""Texts by section and by name."""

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
        try:
            return str(Address.parse(str(self._store.value("target/chosen"))))
        except InputError:
            return DEFAULT_TARGET

    @target.setter
    def target(self, address: str) -> None:
        parsed = Address.parse(address)
        self._store.setValue("target/chosen", address)
        if parsed.place:
            self._store.setValue(f"target/{parsed.kind.name}", parsed.place)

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

    def settings(self, experiment: Path) -> Settings:
        """What was chosen and typed for a recent experiment."""
        return self._all_settings().get(str(experiment), {})

    def set_settings(self, experiment: Path, settings: Settings) -> None:
        recent = set(map(str, self.recent()))
        kept = {path: each for path, each in self._all_settings().items() if path in recent}
        self._store.setValue("experiments", json.dumps(kept | {str(experiment): settings}))

    def _all_settings(self) -> dict[str, Settings]:
        try:
            return {
                path: {
                    section: {name: str(text) for name, text in texts.items()}
                    for section, texts in settings.items()
                }
                for path, settings in json.loads(str(self._store.value("experiments"))).items()
            }
        except (ValueError, AttributeError):
            return {}

    def switch(self, name: str, default: bool = False) -> bool:
        return str(self._store.value(f"switches/{name}", default)).lower() == "true"

    def set_switch(self, name: str, on: bool) -> None:
        self._store.setValue(f"switches/{name}", on)

    @property
    def page(self) -> str:
        return str(self._store.value("page", ""))

    @page.setter
    def page(self, title: str) -> None:
        self._store.setValue("page", title)

    def share(self, name: str) -> float | None:
        """A part of a width or a height, between 0 and 1."""
        try:
            share = float(str(self._store.value(f"shares/{name}")))
        except ValueError:
            return None
        return share if 0 < share < 1 else None

    def set_share(self, name: str, share: float | None) -> None:
        self._store.setValue(f"shares/{name}", share or "")

    def flush(self) -> None:
        self._store.sync()

    def layout(self, name: str) -> QByteArray:
        stored = self._store.value(f"layout/{name}")
        return stored if isinstance(stored, QByteArray) else QByteArray()

    def set_layout(self, name: str, layout: QByteArray) -> None:
        self._store.setValue(f"layout/{name}", layout)
