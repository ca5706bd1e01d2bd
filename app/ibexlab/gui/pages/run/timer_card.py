"""The cycle count of a run: the sum, each window, and the change since the previous build."""

from __future__ import annotations

from datetime import datetime
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QLabel

from ibexlab.base.presentation import Tone, count
from ibexlab.gui.widgets.basics import clear, column, grid, label, row, set_tone
from ibexlab.measure.result import Change, RunResult

if TYPE_CHECKING:
    from ibexlab.toolchain.program import Program


def _nanoseconds(cycles: int, clock_hz: int) -> str:
    return f"{cycles * 1e9 / clock_hz:,.1f}".removesuffix(".0") + " ns"


def _difference(amount: int, unit: str, less: str, more: str, subject: str = "") -> QLabel:
    """A change in which less is better, as in "▼ 12 cycles faster"."""
    size = count(abs(amount), unit) if unit else f"{abs(amount):,}"
    words = f"▼ {size} {less}" if amount < 0 else f"▲ {size} {more}" if amount else "unchanged"
    widget = label(f"{subject} {words}".strip())
    set_tone(widget, Tone.GOOD if amount < 0 else Tone.WARNING if amount else Tone.QUIET)
    return widget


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
        self._change = grid(stretching=2, across=16, down=2)
        self.top = row(self.cycles, None)
        summary = column(self.top, self.detail, spacing=0)
        self.setLayout(column(summary, self.windows, self._change, spacing=6, margins=(12, 8)))

    def show_result(self, result: RunResult, program: Program | None) -> None:
        clear(self.windows)
        clear(self._change)
        if result.cycles is None:
            self.cycles.setText("Not measured")
            self.detail.setText(f"Because {result.not_measured}.")
            return
        clock_hz = result.provenance.clock_hz
        facts = [f"{_nanoseconds(result.cycles, clock_hz)} at {clock_hz / 1e6:g} MHz"]
        if result.runs > 1:
            facts.append(f"sum of {count(result.runs, 'run')}")
        if program:
            facts += [f"code {program.code_bytes:,} B", f"data {program.data_bytes:,} B"]
        self.cycles.setText(count(result.cycles, "cycle"))
        self.detail.setText(" · ".join(facts))

        rows = [(window.name, window.cycles) for window in result.windows]
        if rest := result.cycles - sum(cycles for _, cycles in rows):
            rows.append(("later windows", rest))
        for index, (name, cycles) in enumerate(rows):
            self.windows.addWidget(label(name), index, 0)
            cells = [label(count(cycles, "cycle")), label(_nanoseconds(cycles, clock_hz), "muted")]
            if result.change and name in result.change.windows:
                cells.append(_difference(result.change.windows[name], "", "faster", "slower"))
            for place, cell in enumerate(cells, 1):
                self.windows.addWidget(_selectable(cell), index, place, Qt.AlignmentFlag.AlignRight)
        if result.change:
            self._show_change(result.change)

    def _show_change(self, change: Change) -> None:
        since = datetime.fromisoformat(change.since).astimezone()
        title = label("Since the previous build", "strong")
        title.setToolTip(f"The last other build that passed on this input, at {since:%d %b %H:%M}")
        self._change.addWidget(title, 0, 0)
        self._change.addWidget(_difference(change.cycles, "cycle", "faster", "slower"), 0, 1)
        sizes = {"Code": change.code_bytes, "Data": change.data_bytes}
        for place, (part, amount) in enumerate(sizes.items()):
            self._change.addWidget(_difference(amount, "byte", "smaller", "larger", part), 1, place)
