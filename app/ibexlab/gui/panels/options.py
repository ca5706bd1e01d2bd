"""Boxes for the options of a run. Several pages show them, and all show the same values."""

from __future__ import annotations

from dataclasses import replace

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QCheckBox

from ibexlab.base.options import Option
from ibexlab.gui.model.state import SESSION_OPTIONS, State
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.widgets.basics import literal, tooltip
from ibexlab.gui.widgets.option_form import OptionForm


class HeldFields(QCheckBox):
    """Lets a page that makes its own inputs take the fields that were typed on the Run page."""

    def __init__(self, workbench: Workbench, tip: str) -> None:
        super().__init__()
        self._workbench = workbench
        self.setAccessibleName("Use the fields from the Run page")
        self.setToolTip(tooltip(tip))
        self.hide()
        workbench.changed.connect(self._draw)

    @property
    def fields(self) -> dict[str, str]:
        return self._workbench.state.edited_fields if self.isChecked() else {}

    def _draw(self, state: State) -> None:
        self.setText(literal(f"Use {', '.join(state.edited_fields)} from the Run page"))
        self.setVisible(bool(state.edited_fields))


class SessionForm(OptionForm):
    """The seed, the cycle limit and the other options of a Session, which the State keeps."""

    def __init__(self, workbench: Workbench, *more: Option, columns: int = 2) -> None:
        super().__init__([*SESSION_OPTIONS, *more], columns)
        self._workbench = workbench
        self.changed.connect(self._store)
        workbench.changed.connect(self._draw)

    def _draw(self, state: State) -> None:
        with QSignalBlocker(self):
            self.fill(state.stimulus.options)
        self.refilled.emit()

    def _store(self) -> None:
        stimulus = self._workbench.state.stimulus
        own = {n: "" if t == self.options[n].default else t for n, t in self.texts.items()}
        options = {name: text for name, text in {**stimulus.options, **own}.items() if text}
        self._workbench.set_stimulus(replace(stimulus, options=options))
