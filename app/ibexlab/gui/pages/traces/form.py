"""The plan of a campaign, what takes its traces, and where they go."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from ibexlab.base.errors import IbexLabError
from ibexlab.base.options import ChoiceOption, Option
from ibexlab.base.presentation import Tone
from ibexlab.gui.model.background import LatestAnswer
from ibexlab.gui.model.state import State, read_options
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.panels.options import HeldFields, SessionForm
from ibexlab.gui.widgets.basics import column, heading
from ibexlab.gui.widgets.form_values import await_items, items_arrived, set_text
from ibexlab.gui.widgets.notice import Notice
from ibexlab.gui.widgets.option_form import OptionForm
from ibexlab.traces.plan import FIXED_VS_RANDOM, PROBE

_PLAN = "kind", "traces", "vary", "inputs_file", "window", "cycles", "function", "call", "decimate"
_OF_PROBE, _OF_SCOPE = ("noise", "weights"), ("address", "scope_options", "board")
# The first two make up the option --scope. The lists are filled when the form is first shown.
_EQUIPMENT = (
    ChoiceOption(
        "sim is the simulated probe.", name="scope", label="Scope", choices=(PROBE,), default=PROBE
    ),
    Option("", name="address", label="Scope's address", empty="VISA resource or serial number"),
    ChoiceOption("Whose wiring is shown.", name="board", label="Board", choices=(), default=""),
)


def _scopes_and_boards() -> tuple[list[str], list[str]]:
    from ibexlab.gateware.bitstream.boards import BOARDS
    from ibexlab.traces.scopes import drivers

    return sorted(drivers()), list(BOARDS)


def _wires(options: Option, texts: Mapping[str, str]) -> list[str]:
    from ibexlab.traces.wiring import wiring

    try:
        typed = read_options([options], texts).get(options.name)
        wires = wiring(texts["board"], texts["scope"], typed)
    except IbexLabError as error:  # most likely an option that is still being typed
        return [error.cause, error.remedy]
    return [f"{wire.signal.capitalize()}: {wire.board}  →  {wire.scope}" for wire in wires]


class CaptureForm(QWidget):
    changed = Signal()

    def __init__(self, workbench: Workbench, options: Mapping[str, Option]) -> None:
        super().__init__()
        self._workbench = workbench
        self._equipment, self._wires = (LatestAnswer(self, workbench.report) for _ in range(2))
        self._plan = OptionForm((options[name] for name in _PLAN), columns=2)
        self._hold = HeldFields(workbench, "They replace the examples as the fixed input")
        self._declared = [options[name] for name in (*_OF_PROBE, "scope_options", "out")]
        known = {**options, **{option.name: option for option in _EQUIPMENT}}
        self._bench = OptionForm(known[name] for name in ("scope", *_OF_PROBE, *_OF_SCOPE, "out"))
        self.remembered = [self._plan, self._hold, self._bench]
        self.boxes = self._plan.boxes | self._bench.boxes
        self.boxes["kind"].setCurrentText(FIXED_VS_RANDOM)
        self.boxes["out"].setPlaceholderText("a new one, beside earlier campaigns")
        self.traces, self.scope, self.board = (self.boxes[n] for n in ("traces", "scope", "board"))
        for late in self.scope, self.board:
            await_items(late)
        self.wiring = Notice()
        """For the page to place."""
        inputs = heading("Inputs and window"), self._plan, SessionForm(workbench), self._hold
        self.setLayout(column(*inputs, heading("Instrument and store"), self._bench, spacing=6))

        self._bench.changed.connect(self._show_instrument)
        for signal in self._plan.changed, self._bench.changed, self._hold.toggled:
            signal.connect(self.changed)
        self._show_instrument()

    @property
    def probed(self) -> bool:
        return self._bench.texts["scope"] == PROBE

    def values(self) -> dict[str, Any]:
        """Those that are not at their default. Raises InputError."""
        texts = self._bench.texts
        scope = f"{texts['scope']}:{texts.get('address', '').strip()}".removesuffix(":")
        held = self._workbench.state.input_values(self._hold.fields)
        return self._plan.values() | held | {"scope": scope} | read_options(self._declared, texts)

    def reset(self) -> None:
        """Clear what belongs to one experiment."""
        for name in "vary", "inputs_file", "window", "cycles", "function", "out":
            self.boxes[name].clear()
        set_text(self.boxes["call"], "")

    def draw(self, state: State) -> None:
        settings = state.configuration.settings if state.configuration else None
        primary, vary = state.interface.primary if state.interface else "", self.boxes["vary"]
        vary.setEnabled(not self.boxes["inputs_file"].text().strip())
        vary.setPlaceholderText("generated" if settings and settings.generator else primary)
        self.boxes["window"].setPlaceholderText((settings and settings.main_window) or "the first")

    def showEvent(self, event: QShowEvent) -> None:
        if not self.board.count():  # only now, since finding the drivers imports NumPy
            self._equipment.forget()
            self._equipment.ask(_scopes_and_boards, self._offer)

    def _offer(self, names: Sequence[list[str]]) -> None:
        for late, items in zip((self.scope, self.board), names, strict=True):
            late.addItems(items)
            items_arrived(late)
        self._show_instrument()

    def _show_instrument(self) -> None:
        for name in *_OF_PROBE, *_OF_SCOPE:
            self._bench.offer(name, (name in _OF_PROBE) == self.probed)
        if self.probed or not self.board.count():
            self._wires.forget()
            self.wiring.hide()
            return
        title = f"Wiring from the {self.board.currentText()} to the scope"
        wires = partial(_wires, self._bench.options["scope_options"], self._bench.texts)
        self._wires.ask(wires, lambda lines: self.wiring.say(Tone.QUIET, title, "\n".join(lines)))
