"""The plan of a campaign, what takes its traces, and where they go."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from ibexlab.base.options import Option
from ibexlab.gui.model.state import State
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.pages.traces.instrument import InstrumentForm, align_labels
from ibexlab.gui.pages.traces.work import HOW
from ibexlab.gui.panels.options import HeldFields, SessionForm
from ibexlab.gui.widgets.basics import column, heading
from ibexlab.gui.widgets.fold import Fold
from ibexlab.gui.widgets.form_values import set_text
from ibexlab.gui.widgets.option_form import OptionForm
from ibexlab.traces.plan import FIXED_VS_RANDOM, PROBE

_PLAN = "kind", "traces", "cycles", "function", "call", "window", "vary", "inputs_file", "decimate"


class CaptureForm(QWidget):
    changed = Signal()

    def __init__(self, workbench: Workbench, options: Mapping[str, Option]) -> None:
        super().__init__()
        self._workbench, self._options = workbench, options
        self.instrument = InstrumentForm(workbench, options)
        self._plan = OptionForm(options[name] for name in (*_PLAN, "out"))
        self._hold = HeldFields(workbench, "They replace the examples as the fixed input")
        self._session = SessionForm(workbench, columns=1)
        self.how = OptionForm(options[name] for name in HOW)
        self.more = Fold(self.how)
        for form in self._plan, self._session, self.how:
            align_labels(form)
        self.remembered = [self._plan, self._hold, self.instrument.form, self.how]
        self.boxes = self._plan.boxes | self.how.boxes | self.instrument.boxes
        self.boxes["kind"].setCurrentText(FIXED_VS_RANDOM)
        self.boxes["out"].setPlaceholderText("a new one, beside earlier campaigns")
        self.traces, self.scope, self.board = (self.boxes[n] for n in ("traces", "scope", "board"))
        campaign = heading("Campaign"), self._plan, self._session, self._hold
        self.setLayout(column(self.instrument, *campaign, self.more.link, self.more, spacing=6))

        for signal in self._plan.changed, self.instrument.changed, self._hold.toggled:
            signal.connect(self.changed)

    def values(self) -> dict[str, Any]:
        """Those that are not at their default. Raises InputError."""
        held = self._workbench.state.input_values(self._hold.fields)
        return self._plan.values() | held | self.instrument.values() | self.how.values()

    def fill(self, values: Mapping[str, Any]) -> None:
        """From a saved set-up. What it does not give goes back to its default."""
        known = self._options
        texts = {n: " ".join(known[n].spell(v)) if n in known else v for n, v in values.items()}
        self._plan.fill({"out": self.boxes["out"].text(), **texts})
        self.instrument.fill(texts)

    def choose_cycles(self, text: str) -> None:
        for name in "call", "function":
            set_text(self.boxes[name], "")
        set_text(self.boxes["cycles"], text)

    def reset(self) -> None:
        """Clear what belongs to one experiment."""
        for name in "vary", "inputs_file", "window", "cycles", "function", "out":
            self.boxes[name].clear()
        set_text(self.boxes["call"], "")

    def draw(self, state: State, previewing: bool) -> None:
        self.setEnabled(state.ready or previewing)
        self._session.setEnabled(not previewing)
        self.instrument.lock_choice(previewing)
        for name in "jobs", "scheduler":
            self.how.offer(name, self.instrument.driver == PROBE)
        settings = state.configuration.settings if state.configuration else None
        primary, vary = state.interface.primary if state.interface else "", self.boxes["vary"]
        vary.setEnabled(not self.boxes["inputs_file"].text().strip())
        vary.setPlaceholderText("generated" if settings and settings.generator else primary)
        self.boxes["window"].setPlaceholderText((settings and settings.main_window) or "the first")
