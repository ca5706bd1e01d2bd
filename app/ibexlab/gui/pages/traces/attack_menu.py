"""The attacks to choose from. Choosing one runs none of its Python."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QWidget

from ibexlab.base.errors import InputError
from ibexlab.experiment.manifest import FILE_NAME, read_manifest
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.widgets import dialogs
from ibexlab.gui.widgets.basics import action, literal

if TYPE_CHECKING:
    from ibexlab.traces.store import Campaign


class AttackMenu(QMenu):
    """It is filled when it opens, since the attacks' modules load NumPy."""

    chosen = Signal(str, bool)
    """As --attack takes it, and whether the user must still give the number of parts."""

    def __init__(
        self, parent: QWidget, workbench: Workbench, campaign: Callable[[], Campaign]
    ) -> None:
        super().__init__(parent)
        self._parent, self._workbench, self._campaign = parent, workbench, campaign
        self._file: Path | None = None
        self.aboutToShow.connect(self.fill)

    def fill(self) -> None:
        from ibexlab.traces.analysis.attack_choice import attacks_in, attacks_of
        from ibexlab.traces.analysis.ciphers import BUNDLED

        self.clear()
        self._offer("AES's first round (the default)", "")
        for name in BUNDLED:
            self._offer(name, name)
        self.addSeparator()
        try:
            for name in sorted(attacks_of(self._campaign()).keys() - BUNDLED.keys()):
                self._offer(f"{name}, in the campaign's copy", name)
            experiment = self._workbench.state.experiment
            if experiment and (manifest := experiment.path / FILE_NAME).is_file():
                for name in read_manifest(manifest).attacks:
                    self._offer(f"{name}, in {experiment.name} now", f"{experiment.path}:{name}")
            for name in attacks_in(self._file) if self._file else ():
                assert self._file is not None
                self._offer(f"{self._file.name}:{name}", f"{self._file}:{name}", needs_parts=True)
        except InputError as error:
            self._workbench.report(error)
        self.addAction(action(self, "From a Python file…", self._ask_file))

    def _offer(self, text: str, attack: str, *, needs_parts: bool = False) -> None:
        self.addAction(action(self, literal(text), partial(self.chosen.emit, attack, needs_parts)))

    def _ask_file(self) -> None:
        from ibexlab.traces.analysis.attack_choice import attacks_in

        experiment = self._workbench.state.experiment
        start = self._file or (experiment.path if experiment else None)
        if not (file := dialogs.ask_file(self._parent, "An attack's Python file", start)):
            return
        try:
            first, *others = attacks_in(file)
        except InputError as error:
            self._workbench.report(error)
            return
        self._workbench.dismiss_error()
        self._file = file
        if others:  # they are in the menu now
            self.popup(self.pos())
        else:
            self.chosen.emit(f"{file}:{first}", True)
