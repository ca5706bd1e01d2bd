"""The cycle count of a run: the sum, and each window."""

from __future__ import annotations

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QLabel

from ibexlab.gui.widgets.basics import clear, column, count, grid, label, row
from ibexlab.measure.result import RunResult


def _nanoseconds(cycles: int, clock_hz: int) -> str:
    return f"{cycles * 1e9 / clock_hz:,.1f}".removesuffix(".0") + " ns"


def _selectable(widget: QLabel) -> QLabel:
    widget.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return widget


class TimerCard(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.cycles = _selectable(label(role="figure"))
        self.detail = label(role="muted", wrap=True)
        self.windows = grid(stretching=0, across=16, down=2)
        summary = column(row(self.cycles, None), self.detail, spacing=0)
        self.setLayout(column(summary, self.windows, spacing=6, margins=(12, 8)))

    def show_result(self, result: RunResult) -> None:
        clear(self.windows)
        if result.cycles is None:
            self.cycles.setText("Not measured")
            self.detail.setText(f"Because {result.not_measured}.")
            return
        clock_hz = result.provenance.clock_hz
        origin = "simulated" if result.provenance.simulated else "measured"
        facts = [f"{_nanoseconds(result.cycles, clock_hz)} at {clock_hz / 1e6:g} MHz", origin]
        if result.runs > 1:
            facts.append(f"sum of {count(result.runs, 'run')}")
        self.cycles.setText(count(result.cycles, "cycle"))
        self.detail.setText(" · ".join(facts))

        rows = [(window.name, window.cycles) for window in result.windows]
        if rest := result.cycles - sum(cycles for _, cycles in rows):
            rows.append(("later windows", rest))
        for index, (name, cycles) in enumerate(rows):
            self.windows.addWidget(label(name), index, 0)
            cells = [label(count(cycles, "cycle")), label(_nanoseconds(cycles, clock_hz), "muted")]
            for place, cell in enumerate(cells, 1):
                self.windows.addWidget(_selectable(cell), index, place, Qt.AlignmentFlag.AlignRight)
