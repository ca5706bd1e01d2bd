"""The target: choosing it, connecting, what it says of itself, checking and loading it."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QPushButton, QWidget

from ibexlab.base.errors import IbexLabError, TargetError
from ibexlab.base.presentation import Tone
from ibexlab.chip.core import Core
from ibexlab.chip.identity import Identity, WrongDesignError
from ibexlab.gui.model.preferences import Preferences
from ibexlab.gui.model.state import State
from ibexlab.gui.model.workbench import CONNECTING, Workbench
from ibexlab.gui.pages.job_progress import JobProgress
from ibexlab.gui.pages.links import show_error
from ibexlab.gui.panels.area import AREA_TAB, SYNTHESIZING, AreaView
from ibexlab.gui.panels.background import BackgroundJobs, Home
from ibexlab.gui.panels.bitstreams import BITSTREAM_TAB, BUILDING, LOADING, Bitstreams
from ibexlab.gui.panels.emulation import EMULATING, EMULATION_TAB, Emulation
from ibexlab.gui.panels.selfcheck import CHECKING, SelfCheck
from ibexlab.gui.panels.target_form import TargetForm
from ibexlab.gui.widgets.basics import button, column, row, scrolling, tab_set
from ibexlab.gui.widgets.command_box import CommandBox
from ibexlab.gui.widgets.notice import Notice
from ibexlab.gui.widgets.reading_order import Dialog

_JOBS = CONNECTING, CHECKING, BUILDING, LOADING, SYNTHESIZING, EMULATING
_CHECKS, _BITSTREAM, _AREA, _EMULATE = range(4)


def _core_name(identity: Identity, chosen: Core) -> str:
    """A chip knows a user's own extensions only by a checksum of their sources."""
    plain = Core.of(identity)
    for core in plain, replace(plain, custom=chosen.custom):
        if core.identity_word == identity.extensions:
            return core.name
    return f"{plain.name} with another experiment's extensions"


def _describe(identity: Identity, chosen: Core) -> str:
    return (
        f"{'A simulated chip' if identity.simulated else 'Real hardware'}: "
        f"{_core_name(identity, chosen)} at {identity.clock_hz / 1e6:g} MHz, with "
        f"{identity.code_bytes // 1024} KB for code and {identity.data_bytes // 1024} KB for data."
        f"\nDesign {identity.design_hash}, protocol {identity.protocol}."
    )


class ConnectionPanel(Dialog):
    """It is not modal, so the window stays in use while a bitstream is built."""

    parity_requested = Signal()

    def __init__(self, parent: QWidget, workbench: Workbench, preferences: Preferences) -> None:
        super().__init__(parent, "Target")
        self.resize_for(parent, letters=86, lines=48)
        self._workbench = workbench
        self._preferences = preferences
        self._last_job: str | None = None
        self._error: IbexLabError | None = None

        self.form = TargetForm(workbench, preferences)
        self.connect_button = button("Connect", self._connect, "primary")
        self.disconnect_button = button("Disconnect", workbench.disconnect_target)
        self.status = Notice()
        self.progress = JobProgress(workbench, *_JOBS)
        self.check = SelfCheck(workbench, self._check_parity)
        self.bitstreams = Bitstreams(workbench, self.form, self._connect)
        self.area, self.emulation = AreaView(workbench), Emulation(workbench)
        tools = {
            "Checks": self.check,
            "Bitstream": self.bitstreams,
            "Area": self.area,
            "Emulate": self.emulation,
        }
        self.tabs = tab_set("Tools", {title: scrolling(tool) for title, tool in tools.items()})
        for view, place, tab in (
            (self.bitstreams, BITSTREAM_TAB, _BITSTREAM),
            (self.area, AREA_TAB, _AREA),
            (self.emulation, EMULATION_TAB, _EMULATE),
        ):
            Home(view, workbench, place, partial(self._turn_to, tab))
            view.changed.connect(self._show_command)
        self.background = BackgroundJobs(workbench)
        self.command = CommandBox()

        buttons = row(self.connect_button, self.disconnect_button, None)
        footer = row(self.command, button("Close", self.close), spacing=12)
        parts = (
            self.form,
            buttons,
            self.status,
            self.progress,
            (self.tabs, 1),
            self.background,
            footer,
        )
        self.setLayout(column(*parts, spacing=10, margins=(16, 14)))
        for each in self.findChildren(QPushButton):
            each.setAutoDefault(False)
        self.connect_button.setDefault(True)

        self.form.changed.connect(lambda: self._draw(workbench.state))
        self.tabs.currentChanged.connect(self._show_command)
        self.emulation.chosen.connect(self.form.show_address)
        workbench.changed.connect(self._draw)
        self._draw(workbench.state)

    def bring_up(self) -> None:
        self.form.find_ports()
        self.show()
        self.raise_()
        self.activateWindow()

    def show_bitstreams(self) -> None:
        self.tabs.setCurrentIndex(_BITSTREAM)

    def show_area(self) -> None:
        self.tabs.setCurrentIndex(_AREA)

    def self_check(self) -> None:
        """Of the target in use, whatever the form has been set to meanwhile."""
        self.tabs.setCurrentIndex(_CHECKS)
        self.form.show_address(self._workbench.state.address)
        self.check.begin()

    def _turn_to(self, tab: int) -> None:
        self.tabs.setCurrentIndex(tab)
        self.bring_up()

    def _connect(self) -> None:
        if address := self.form.address:
            if address != self.emulation.address:  # which is gone by the next launch
                self._preferences.target = address
            self.check.forget()
            self._workbench.connect_to(address)

    def _check_parity(self) -> None:
        self.close()
        self.parity_requested.emit()

    def _command_line(self) -> str:
        if (tab := self.tabs.currentIndex()) != _CHECKS:
            return (self.bitstreams, self.area, self.emulation)[tab - _BITSTREAM].command_line()
        return self.check.command_line(self.form.address or self._workbench.state.address)

    def _show_command(self) -> None:
        self.command.show_line(self._command_line())

    def _draw(self, state: State) -> None:
        self._last_job = state.job or self._last_job
        chosen, connected = self.form.address == state.address, state.identity is not None
        self.form.setEnabled(state.idle)
        self.connect_button.setText("Reconnect" if chosen and connected else "Connect")
        held = state.why_held(self.form.address)
        self.connect_button.setEnabled(state.idle and self.form.address is not None and not held)
        self.disconnect_button.setEnabled(state.target_free and connected)
        self.check.draw(state, chosen=chosen)
        for tool in self.bitstreams, self.area, self.emulation:
            tool.draw(state)
        self._show_command()

        ours = self._last_job in _JOBS or isinstance(state.error, TargetError)
        error = state.error if ours else None
        if isinstance(error, WrongDesignError) and error is not self._error:
            self.show_bitstreams()
        self._error = error
        name = state.address if state.kind.place else "the simulator"
        if isinstance(error, WrongDesignError):
            remedy = "Build and load Ibex Lab's bitstream below."
            show_error(self._workbench, self.status, IbexLabError(error.cause, remedy))
        elif error:
            show_error(self._workbench, self.status, error)
        elif held:
            self.status.say(Tone.WARNING, held, "Connect to a simulator to work meanwhile.")
        elif state.identity:
            self.status.say(
                Tone.GOOD, f"✓ Connected to {name}", _describe(state.identity, state.core)
            )
        else:
            self.status.say(Tone.QUIET, f"Not connected. The next run connects to {name}.")
        self.status.setVisible(state.job not in (CONNECTING, LOADING))
