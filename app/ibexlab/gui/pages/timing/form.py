"""The choice of inputs for a timing session."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QWidget

from ibexlab.gui.model.choices import field_parts, parse_lengths, typed_path, whole_number
from ibexlab.gui.model.command_line import Option
from ibexlab.gui.model.state import State
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.panels.options import HeldFields, SessionForm
from ibexlab.gui.widgets import dialogs
from ibexlab.gui.widgets.basics import button, column, label, line_edit, row, tooltip
from ibexlab.measure.timing.inputs import DEFAULT_RUNS, TimingPlan

_ONE_ROW_WIDTH = 860


@dataclass(frozen=True)
class Request:
    """Numbers are as they were typed, and are read when they are needed."""

    runs: str
    vary: tuple[str, ...]
    lengths: str
    file: Path | None
    fields: Mapping[str, str]

    def plan(self) -> TimingPlan:
        runs = whole_number(self.runs, "number of runs")
        lengths = parse_lengths(self.lengths)
        return TimingPlan(runs, self.vary, lengths, self.file, fields=self.fields)

    def options(self) -> Iterator[Option]:
        plan = self.plan()
        yield "runs", plan.runs
        yield from (("vary", part) for part in plan.vary)
        yield "length", ",".join(map(str, plan.lengths)) or None
        yield "inputs", str(self.file) if self.file else None


class TimingForm(QWidget):
    changed = Signal()

    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self.vary = line_edit("Vary", "")
        self.lengths = line_edit(
            "Lengths", "the example's", "Of the primary input, in bytes, as in 16, 64, 256"
        )
        self.runs = line_edit("Runs", "")
        self.file = line_edit("File of inputs", "none", "One hex input a line, or a CSV of fields")
        self.browse = button("File…", self._browse, tip="Select a file of inputs")
        self.options = SessionForm(workbench)
        self.hold = HeldFields(workbench, "They replace the examples, and stay fixed unless named")

        what, how, source = row(), row(), row()
        for layout, title, box, stretch in (
            (what, "Vary", self.vary, 3),
            (what, "Lengths", self.lengths, 2),
            (how, "Runs", self.runs, 2),
            (source, "Or a file", self.file, 1),
        ):
            layout.addWidget(label(title, "muted"))
            layout.addWidget(box, stretch)
            box.textChanged.connect(self.changed)
        how.addWidget(self.options, 7)
        source.addWidget(self.browse)
        self._top = row(what, source)
        self.setLayout(column(self._top, how, self.hold, spacing=6))
        self.hold.toggled.connect(self.changed)

    @property
    def request(self) -> Request:
        if file := typed_path(self.file.text()):
            return Request(self.runs.text(), (), "", file, self.hold.fields)
        vary = field_parts(self.vary.text())
        return Request(self.runs.text(), vary, self.lengths.text(), None, self.hold.fields)

    def reset(self) -> None:
        for box in self.vary, self.lengths, self.file:
            box.clear()

    def draw(self, state: State) -> None:
        self.setEnabled(state.ready)
        from_file = bool(self.file.text().strip())
        for box in self.vary, self.lengths:
            box.setEnabled(not from_file)
        self.runs.setPlaceholderText("all" if from_file else f"{DEFAULT_RUNS:,}")
        names = ", ".join(each.name for each in state.interface.inputs) if state.interface else ""
        generated = state.configuration and state.configuration.settings.generator
        self.vary.setPlaceholderText("the generator's inputs" if generated else names)
        self.vary.setToolTip(tooltip(f"Fields, or ranges such as key[0:8]. The fields: {names}"))

    def resizeEvent(self, event: QResizeEvent) -> None:
        ways, wide = QBoxLayout.Direction, self.width() >= _ONE_ROW_WIDTH
        self._top.setDirection(ways.LeftToRight if wide else ways.TopToBottom)

    def _browse(self) -> None:
        if path := dialogs.ask_file(self, "Select a file of inputs", typed_path(self.file.text())):
            self.file.setText(str(path))
