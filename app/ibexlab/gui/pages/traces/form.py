"""The plan of a campaign, what takes its traces, and where they go."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QGridLayout, QLineEdit, QWidget

from ibexlab.gui.model.capture_choice import SEEDED, CaptureChoice, campaigns_folder
from ibexlab.gui.model.choices import field_parts, typed_path
from ibexlab.gui.model.state import State
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.panels.options import HeldFields, SessionForm
from ibexlab.gui.widgets import dialogs
from ibexlab.gui.widgets.basics import (
    button,
    column,
    drop_down,
    frame,
    grid,
    heading,
    label,
    line_edit,
    row,
    tooltip,
)
from ibexlab.gui.widgets.form_values import await_items, items_arrived
from ibexlab.traces import plan

_KINDS = {
    "Fixed vs random": plan.FIXED_VS_RANDOM,
    "Random": plan.RANDOM,
    "Fixed vs fixed": plan.FIXED_VS_FIXED,
}
_ABOUT_KINDS = (
    "Fixed vs random is for the t-test, and Random for SNR and CPA. Fixed vs fixed should show no "
    "leak, and so tests the set-up"
)
_LABEL_LETTERS = 8


def _choice(name: str, items: Mapping[str, str], tip: str = "") -> QComboBox:
    box = drop_down()
    box.setAccessibleName(name)
    box.setToolTip(tooltip(tip))
    for text, value in items.items():
        box.addItem(text, value)
    return box


def _table(*rows: Mapping[str, QWidget]) -> QGridLayout:
    """Titled boxes, of which the last in a short row takes the rest of it."""
    table, widest = grid(stretching=1, down=5), max(map(len, rows))
    for down, boxes in enumerate(rows):
        for across, (title, box) in enumerate(boxes.items()):
            text = label(title, "muted")
            text.setMinimumWidth(_LABEL_LETTERS * text.fontMetrics().horizontalAdvance("n"))
            spare = 2 * (widest - len(boxes)) if across == len(boxes) - 1 else 0
            table.addWidget(text, down, 2 * across)
            table.addWidget(box, down, 2 * across + 1, 1, 1 + spare)
            table.setColumnStretch(2 * across + 1, 1)
    return table


class TracesForm(QWidget):
    changed = Signal()

    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self.kind = _choice("Plan", _KINDS, _ABOUT_KINDS)
        self.traces = line_edit("Traces", f"{plan.DEFAULT_TRACES:,}")
        self.vary = line_edit("Vary", "", "Fields, or ranges such as key[0:8]")
        self.file = line_edit("File of inputs", "none", "One hex input a line, or a CSV of fields")
        self.window_name = line_edit("Window", "", "The one to capture, by name or number")
        self.cycles = line_edit("Cycles", "all", "A range of the window's cycles, as in 100:600")
        self.decimate = line_edit("Decimate", "1", "Keep the mean of every so many samples")
        sources = {"Seeded": SEEDED, "Zero (no masks)": "zero"}
        self.rng = _choice("Random source", sources, "What proact_random() returns")
        options = SessionForm(workbench)
        options.offer("rng", False)
        self.hold = HeldFields(workbench, "They replace the examples as the fixed input")
        inputs = row(self.file, button("File…", self._browse_inputs), spacing=4)
        what = _table(
            {"Plan": self.kind, "Traces": self.traces},
            {"Vary": self.vary, "Or a file": frame(inputs)},
            {"Window": self.window_name, "Cycles": self.cycles},
            {"Random": self.rng, "Decimate": self.decimate},
            {"Seed": options.boxes["seed"], "Cycle limit": options.boxes["max_cycles"]},
        )
        options.setParent(self)  # it keeps its boxes true to the state, wherever they are
        options.hide()

        self.scope = _choice("Scope", {"Simulated probe": plan.PROBE})
        self.noise = line_edit("Noise", f"{plan.DEFAULT_NOISE:g}", "Its deviation, in bit flips")
        self.weights = {
            name: line_edit(
                f"Weight of {name}",
                "\N{MULTIPLICATION SIGN} 1",
                f"What a bit flip in the {name} weighs",
            )
            for name in plan.SIGNALS
        }
        weights = [(name.capitalize(), box) for name, box in self.weights.items()]
        self._probe = frame(_table({"Noise": self.noise}, dict(weights[:3]), dict(weights[3:])))
        self.address = line_edit("Scope's address", "A VISA resource, or a serial number")
        self.scope_options = line_edit("Scope's options", "NAME=VALUE …")
        self.board = _choice("Board", {}, "Whose wiring is shown")
        for late in self.scope, self.board:
            await_items(late)
        self._bench = frame(
            _table(
                {"Address": self.address}, {"Options": self.scope_options}, {"Board": self.board}
            )
        )
        for part in self._probe, self._bench:
            if layout := part.layout():
                layout.setContentsMargins(0, 0, 0, 0)

        self.folder = line_edit("Folder", "a new one, beside earlier campaigns")
        self.folder.setToolTip(tooltip(f"A new or empty one. By default in {campaigns_folder()}"))
        where = row(self.folder, button("Folder…", self._browse_folder), spacing=4)
        parts = (
            *(heading("Inputs and window"), what, self.hold),
            *(heading("Instrument"), _table({"Scope": self.scope}), self._probe, self._bench),
            *(heading("Store"), _table({"Folder": frame(where)})),
        )
        self.setLayout(column(*parts, spacing=6))

        for box in self.findChildren(QLineEdit):
            box.textChanged.connect(self.changed)
        for choice in self.findChildren(QComboBox):
            choice.currentIndexChanged.connect(self.changed)
        self.hold.toggled.connect(self.changed)

    @property
    def choice(self) -> CaptureChoice:
        """Boxes that are hidden or disabled play no part."""
        file, probed = typed_path(self.file.text()), self._probed
        address = "" if probed else self.address.text().strip()
        return CaptureChoice(
            kind=self.kind.currentData(),
            traces=self.traces.text(),
            vary=() if file else field_parts(self.vary.text()),
            file=file,
            fields=self.hold.fields,
            window=self.window_name.text(),
            cycles=self.cycles.text(),
            decimate=self.decimate.text(),
            rng=self.rng.currentData(),
            noise=self.noise.text() if probed else "",
            weights={name: box.text() for name, box in self.weights.items() if probed},
            scope=self.scope.currentData() + (f":{address}" if address else ""),
            scope_options="" if probed else self.scope_options.text(),
        )

    @property
    def chosen_folder(self) -> Path | None:
        return typed_path(self.folder.text())

    def offer(self, scopes: Sequence[str], boards: Sequence[str]) -> None:
        for name in scopes:
            self.scope.addItem(name, name)
        self.board.addItems(boards)
        for late in self.scope, self.board:
            items_arrived(late)

    def reset(self) -> None:
        for box in self.vary, self.file, self.window_name, self.cycles, self.folder:
            box.clear()

    def draw(self, state: State) -> None:
        self.setEnabled(state.ready)
        self.vary.setEnabled(not self.file.text().strip())
        self._probe.setVisible(self._probed)
        self._bench.setVisible(not self._probed)
        settings = state.configuration.settings if state.configuration else None
        primary = state.interface.primary if state.interface else ""
        self.vary.setPlaceholderText("generated" if settings and settings.generator else primary)
        self.window_name.setPlaceholderText((settings and settings.main_window) or "the first")

    @property
    def _probed(self) -> bool:
        return bool(self.scope.currentData() == plan.PROBE)

    def _browse_inputs(self) -> None:
        if path := dialogs.ask_file(self, "Select a file of inputs", typed_path(self.file.text())):
            self.file.setText(str(path))

    def _browse_folder(self) -> None:
        if path := dialogs.ask_folder(self, "Select an empty folder", self.chosen_folder):
            self.folder.setText(str(path))
