"""Before a campaign: its settings, the wiring, and what a check of the set-up found."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from ibexlab.base.errors import IbexLabError
from ibexlab.gui.model.background import LatestAnswer
from ibexlab.gui.model.capture_choice import CaptureChoice
from ibexlab.gui.model.state import Basis, State
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.pages.page import mark_outdated
from ibexlab.gui.pages.traces.form import TracesForm
from ibexlab.gui.plots.plot import Plot
from ibexlab.gui.widgets.basics import button, column, frame, row, scrolling
from ibexlab.gui.widgets.halves import Halves
from ibexlab.gui.widgets.invitation import Invitation
from ibexlab.gui.widgets.notice import Notice

if TYPE_CHECKING:
    from ibexlab.gui.pages.traces.sheet import Checked

_INVITATION = (
    "Find the line whose power leaks",
    "Check set-up runs a known answer and pilot traces, and stores nothing. "
    "Capture starts a campaign. Try it on the bundled aes and masking.",
)


def _equipment() -> tuple[list[str], list[str]]:
    """The names of the scopes and of the boards."""
    from ibexlab.gateware.bitstream.boards import BOARDS
    from ibexlab.traces.scopes import drivers

    return sorted(drivers()), list(BOARDS)


def _wires(board: str, choice: CaptureChoice) -> Sequence[str]:
    from ibexlab.traces.wiring import wiring

    try:
        wires = wiring(board, choice.scope, choice.driver_options())
    except IbexLabError as error:  # most likely an option that is still being typed
        return [error.cause, error.remedy]
    return [f"{wire.signal.capitalize()}: {wire.board}  →  {wire.scope}" for wire in wires]


class SetupView(QWidget):
    def __init__(
        self, workbench: Workbench, check: Callable[[], object], capture: Callable[[], object]
    ) -> None:
        super().__init__()
        self._workbench = workbench
        self._made_from: tuple[Basis, CaptureChoice] | None = None
        self._equipped = False
        self._equipment = LatestAnswer(self, workbench.report)
        self._wires = LatestAnswer(self, workbench.report)

        self.form = TracesForm(workbench)
        self.check = button("Check set-up", check, tip="A known answer, and pilot traces")
        self.capture = button("Capture", capture, tip="Check the set-up, and start a campaign (F5)")
        form = scrolling(frame(column(self.form, None)))
        settings = column(form, row(None, self.check, self.capture))

        self.wiring, self.outdated, self.verdict, self.warnings = (Notice() for _ in range(4))
        self.plot = Plot("Pilot traces", workbench.export)
        self._begin = button("Check set-up  (Shift+F5)", check)
        self._invitation = Invitation(*_INVITATION, self._begin)
        report = column(self.wiring, self.outdated, self.verdict, self.warnings, spacing=6)
        report.addWidget(self.plot, 1)
        report.addWidget(self._invitation, 1)
        halves = Halves(frame(settings), scrolling(frame(report)), (6, 5))
        self.setLayout(column(halves, margins=(0, 4)))

        self.form.changed.connect(self._ask_for_wiring)
        self.form.changed.connect(lambda: self._draw(workbench.state))
        workbench.changed.connect(self._draw)
        workbench.opened.connect(self.forget)
        workbench.opened.connect(self.form.reset)
        self.forget()

    def show_checked(self, checked: Checked, basis: Basis, choice: CaptureChoice) -> None:
        self._made_from = basis, choice
        self.verdict.say("info" if checked.warnings else "good", checked.headline, checked.facts)
        if checked.warnings:
            self.warnings.say("warning", "Before you capture", "\n".join(checked.warnings))
        else:
            self.warnings.hide()
        self.plot.show_figures(checked.figures)
        self._draw(self._workbench.state)

    def forget(self) -> None:
        self._made_from = None
        self.verdict.hide()
        self.warnings.hide()
        self.plot.clear()
        self._draw(self._workbench.state)

    def showEvent(self, event: QShowEvent) -> None:
        if not self._equipped:  # only now, since finding the drivers imports NumPy
            self._equipped = True
            self._equipment.ask(_equipment, lambda found: self.form.offer(*found))

    def _ask_for_wiring(self) -> None:
        choice, board = self.form.choice, self.form.board.currentText()
        if choice.probed:
            self._wires.forget()
            self.wiring.hide()
        else:
            title = f"Wiring from the {board} to the scope"
            self._wires.ask(
                partial(_wires, board, choice),
                lambda lines: self.wiring.say("muted", title, "\n".join(lines)),
            )

    def _why_outdated(self, state: State) -> str | None:
        if self._made_from is None:
            return None
        basis, choice = self._made_from
        if choice != self.form.choice:
            return "The settings have changed"
        return state.outdates(basis, fields=bool(choice.fields))

    def _draw(self, state: State) -> None:
        self.form.draw(state)
        for control in self.check, self.capture, self._begin:
            control.setEnabled(state.ready)
        self.plot.setVisible(self.plot.figure is not None)
        self.plot.save.setEnabled(state.idle)
        self._invitation.setVisible(self._made_from is None)
        self._invitation.content.setVisible(state.idle)
        mark_outdated(self.outdated, self._why_outdated(state))
