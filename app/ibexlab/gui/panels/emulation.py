"""A simulated chip behind a serial port of its own, on which to rehearse the work with a board."""

from __future__ import annotations

from contextlib import closing
from functools import partial
from typing import Any

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QWidget

from ibexlab.base.options import options_of
from ibexlab.base.presentation import Tone
from ibexlab.gui.model.command_line import core_words, plain_command
from ibexlab.gui.model.job import Context, Job
from ibexlab.gui.model.state import Background, State
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.widgets.basics import button, column, label, row
from ibexlab.gui.widgets.notice import Notice
from ibexlab.gui.widgets.option_form import OptionForm
from ibexlab.targets import DEFAULT_TARGET
from ibexlab.targets.serial.emulated import EmulatedBoard

EMULATING, EMULATION_TAB = "Starting the emulated board", "the Emulate tab"
_PURPOSE = (
    "Offers the RTL of the chosen core as a serial port, for this window or another program. "
    "Every bit passes through its UART, as on a board."
)


def _serve(values: dict[str, Any], context: Context) -> None:
    with closing(EmulatedBoard(context.state.core, context.progress, **values)) as board:
        context.publish(f"serial:{board.port}")
        context.detach()
        context.progress.step(f"Serving {board.port}")
        board.serve(context.progress)


class Emulation(QWidget):
    changed = Signal()
    chosen = Signal(str)
    """The window has been given this target."""

    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self._workbench = workbench
        self.address: str | None = None
        self.form = OptionForm(options_of(EmulatedBoard).values())
        self.start, self.offer = button("Emulate a board", self._start), Notice()
        top, purpose = row(self.start, (self.form, 1)), label(_PURPOSE, "muted", wrap=True)
        self.setLayout(column(top, purpose, self.offer, None, margins=(0, 6)))
        self.form.changed.connect(self.changed)

    def command_line(self) -> str:
        words = *core_words(self._workbench.state), *self.form.words()
        return plain_command("simulate", "--serial", *words)

    def draw(self, state: State) -> None:
        gone = state.idle and not state.why_held(EMULATION_TAB)
        for control in self.form, self.start:
            control.setEnabled(gone)
        if gone and self.address:
            # The system gives the port's name to the next terminal that is opened.
            QTimer.singleShot(0, self, self._leave)

    def _start(self) -> None:
        self._workbench.echo(self.command_line)
        behind = Background(EMULATION_TAB, "the emulated board")
        job = Job(EMULATING, partial(_serve, self.form.values()), background=behind)
        self._workbench.submit(job, on_partial=self._announce)

    def _announce(self, address: str) -> None:
        self.address = address
        links = {"Connect to it": partial(self._connect, address)}
        self.offer.say(Tone.STRONG, f"The board is at {address}", links=links)

    def _connect(self, address: str) -> None:
        self._workbench.connect_to(address)
        self.chosen.emit(self._workbench.state.address)

    def _leave(self) -> None:
        state = self._workbench.state
        if self.address and state.idle:
            left, self.address = self.address, None
            self.offer.hide()
            if state.address == left:
                self._connect(DEFAULT_TARGET)
