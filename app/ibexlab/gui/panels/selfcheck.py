"""Checking the connected chip, with each outcome shown as it comes."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from ibexlab.base.progress import Progress
from ibexlab.gui.model.command_line import plain_command
from ibexlab.gui.model.state import State
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.widgets.basics import button, clear, column, grid, label, row, set_tone
from ibexlab.measure.selfcheck import Outcome, selfcheck
from ibexlab.targets import Target

CHECKING = "Checking"
_PURPOSE = (
    "Self-check tries the link, every bit of memory, the timer, a trap and AES, and compares "
    "output and cycles with the simulator's. Parity does the last for your own experiment."
)


class SelfCheck(QWidget):
    def __init__(self, workbench: Workbench, check_parity: Callable[[], object]) -> None:
        super().__init__()
        self._workbench = workbench
        self.outcomes: list[Outcome] = []
        self.start = button("Self-check", self.begin)
        self.parity = button("Check parity", check_parity, tip="On the Verify page")
        self.verdict = label(role="strong")
        self._purpose = label(_PURPOSE, "muted", wrap=True)
        self._lines = grid(stretching=1, across=12)
        top = row(self.start, self.parity, None, self.verdict)
        self.setLayout(column(top, self._purpose, self._lines, None, margins=(0, 6)))

    def command_line(self, address: str) -> str:
        return plain_command("selfcheck", "--target", address)

    def draw(self, state: State, *, chosen: bool) -> None:
        """`chosen` says whether the form above shows the target that is in use."""
        connected = chosen and state.identity is not None
        self.start.setEnabled(state.idle and connected)
        self.parity.setEnabled(state.ready and connected and not state.kind.observable)
        if not connected and state.idle:
            self.forget()

    def forget(self) -> None:
        self.outcomes = []
        clear(self._lines)
        self.verdict.clear()
        self._purpose.show()

    def begin(self) -> None:
        def check(target: Target, progress: Progress) -> list[Outcome]:
            post = self._workbench.jobs.post
            return selfcheck(target, progress, lambda outcome: post(partial(self._add, outcome)))

        self.forget()
        self._workbench.echo(partial(self.command_line, self._workbench.state.address))
        self._workbench.start_connected(CHECKING, check, self._finish)

    def _add(self, outcome: Outcome) -> None:
        name = label(f"{'✓' if outcome.ok else '✗'} {outcome.name}", "strong")
        set_tone(name, "good" if outcome.ok else "bad")
        self._lines.addWidget(name, len(self.outcomes), 0, Qt.AlignmentFlag.AlignTop)
        self._lines.addWidget(label(outcome.detail, wrap=True), len(self.outcomes), 1)
        self.outcomes.append(outcome)
        self._purpose.hide()
        self.verdict.setText("Not finished")
        set_tone(self.verdict, "muted")

    def _finish(self, outcomes: list[Outcome]) -> None:
        failed, total = sum(not outcome.ok for outcome in outcomes), len(outcomes)
        said = f"✗ {failed} of {total} checks failed" if failed else f"✓ All {total} checks passed"
        self.verdict.setText(said)
        set_tone(self.verdict, "bad" if failed else "good")
        self._workbench.logged.emit(f"{self._workbench.state.address}: {said}.")
