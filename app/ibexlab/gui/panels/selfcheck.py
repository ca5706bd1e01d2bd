"""Checking the connected chip, with each outcome shown as it comes."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from ibexlab.chip.core import Core
from ibexlab.gui.model.command_line import plain_command
from ibexlab.gui.model.job import Context, Job, Needs
from ibexlab.gui.model.state import State
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.widgets.basics import button, column, label, row
from ibexlab.gui.widgets.checklist_view import ChecklistView
from ibexlab.measure.checklist import Checked, Checklist
from ibexlab.measure.selfcheck import selfcheck
from ibexlab.targets.address import Address

CHECKING = "Checking"
_PURPOSE = (
    "Self-check tries the link, every bit of memory, the timer, a trap and AES, and compares "
    "output and cycles with the RTL's. Parity does the last for your own experiment."
)


def _check(context: Context) -> Checklist:
    if not context.state.kind.exclusive:  # a board's core is in its bitstream
        context.target.require(context.state.core, context.progress)
    return Checklist(selfcheck(context.target, context.progress, context.publish))


class SelfCheck(QWidget):
    def __init__(self, workbench: Workbench, check_parity: Callable[[], object]) -> None:
        super().__init__()
        self._workbench = workbench
        self.outcomes: list[Checked] = []
        self.start = button("Self-check", self.begin)
        self.parity = button("Check parity", check_parity, tip="On the Verify page")
        self._purpose = label(_PURPOSE, "muted", wrap=True)
        self.view = ChecklistView()
        top = row(self.start, self.parity, None)
        self.setLayout(column(top, self._purpose, self.view, None, margins=(0, 6)))

    def command_line(self, address: str) -> str:
        core = self._workbench.state.core
        chosen = not (Address.parse(address).kind.exclusive or core.custom or core == Core())
        return plain_command("selfcheck", "--target", address, *["--core", core.name] * chosen)

    def draw(self, state: State, *, chosen: bool) -> None:
        """`chosen` says whether the form above shows the target that is in use."""
        connected = chosen and state.identity is not None
        free = connected and state.target_free
        self.start.setEnabled(free)
        self.parity.setEnabled(state.ready and free and not state.kind.is_reference)
        if not connected and state.idle:
            self.forget()

    def forget(self) -> None:
        self.outcomes = []
        self.view.clear()
        self._purpose.show()

    def begin(self) -> None:
        self.forget()
        self._workbench.echo(partial(self.command_line, self._workbench.state.address))
        self._workbench.submit(Job(CHECKING, _check, Needs.TARGET), self._finish, self._add)

    def _add(self, outcome: Checked) -> None:
        self.outcomes.append(outcome)
        self._purpose.hide()
        self.view.show_checks(Checklist(self.outcomes, complete=False))

    def _finish(self, checklist: Checklist) -> None:
        self.view.show_checks(checklist)
        self._workbench.log(f"{self._workbench.state.address}: {checklist.verdict}")
