"""The Traces page: a set-up and a campaign, and the commands that lead to their jobs."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QPushButton

from ibexlab.gui.model.capture_choice import campaigns_folder
from ibexlab.gui.model.command_line import extended
from ibexlab.gui.model.state import State
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.pages.job_progress import JobProgress
from ibexlab.gui.pages.page import Page
from ibexlab.gui.pages.traces import capturing, reading
from ibexlab.gui.pages.traces.result import CampaignView
from ibexlab.gui.pages.traces.setup import SetupView
from ibexlab.gui.widgets import dialogs
from ibexlab.gui.widgets.basics import action, button, column, frame, row, tab_set

_SET_UP, _CAMPAIGN = range(2)
_FORMATS = {".trs": "Riscure TRS", ".h5": "HDF5", ".npz": "NumPy NPZ"}


class TracesPage(Page):
    title = "Traces"
    verb = "Capture"
    wide = True

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        self.setup = SetupView(workbench, self.check, self.go)
        self.form = self.setup.form
        self.remembered = [self.form]
        self.view = CampaignView(workbench)
        self._capturing = capturing.Capturing(workbench, self.setup, self.view)
        self._reading = reading.Reading(workbench, self.view)
        self.progress = JobProgress(workbench, *capturing.JOBS, *reading.JOBS)
        self._open = action(self, "Open a campai&gn…", self._ask_campaign, "Ctrl+Alt+O")
        self._check = action(self, "Check the &set-up for traces", self.check, "Shift+F5")
        self._analyse = self._pressing(self.view.analyse, "&Analyse the campaign", "Ctrl+Shift+A")
        self._resume = self._pressing(self.view.resume, "R&esume or extend it", "Ctrl+R")
        self.formats = QMenu("Export t&races", self)
        for suffix, kind in _FORMATS.items():
            keys = "Ctrl+Shift+G" if suffix == ".trs" else ""
            self.formats.addAction(action(self, f"{kind}…", partial(self._export, suffix), keys))
        self.open_button = button("Open campaign…", self._open.trigger, "link")
        self.export_button = button("Export…", self._offer_formats, "link", "TRS, HDF5 or NPZ")
        self.tabs = tab_set("Steps", {"Set-up": self.setup, "Campaign": self.view})
        self.tabs.setCornerWidget(frame(row(self.open_button, self.export_button, spacing=12)))
        self.setLayout(layout := column(spacing=6, margins=(14, 6)))
        layout.addWidget(self.tabs, 1)
        layout.addWidget(self.progress)

        self.view.resume_requested.connect(self._capturing.resume)
        self.view.analysis_requested.connect(self._reading.analyse)
        self.view.split_requested.connect(self._reading.split)
        self.view.wanted.connect(self._turn_to_campaign)
        workbench.changed.connect(self._draw)
        workbench.opened.connect(lambda: self.tabs.setCurrentIndex(_SET_UP))
        self._draw(workbench.state)

    def start(self) -> None:
        self.tabs.setCurrentIndex(_SET_UP)
        self._capturing.start(only_check=False)

    def check(self) -> None:
        self.wanted.emit()
        self.tabs.setCurrentIndex(_SET_UP)
        self.workbench.echo(lambda: extended(self.command_line(), "--check"))
        self._capturing.start(only_check=True)

    def command_line(self) -> str:
        return self._capturing.command_line()

    def take_file(self, path: Path) -> bool:
        if is_campaign := (path / "zarr.json").is_file():
            self._reading.open(path)
        return is_campaign

    def menu_actions(self) -> Sequence[QAction]:
        return [self._check, self._open, self._analyse, self._resume, self.formats.menuAction()]

    def _pressing(self, control: QPushButton, text: str, keys: str) -> QAction:
        """A menu's way to a button of the campaign."""

        def press() -> None:
            self.wanted.emit()
            self._turn_to_campaign()
            control.click()

        return action(self, text, press, keys)

    def _ask_campaign(self) -> None:
        if folder := dialogs.ask_folder(self, "Select a campaign's folder", campaigns_folder()):
            self.wanted.emit()
            self._reading.open(folder)

    def _turn_to_campaign(self) -> None:
        self._draw(self.workbench.state)
        self.tabs.setCurrentIndex(_CAMPAIGN)

    def _offer_formats(self) -> None:
        self.formats.popup(self.export_button.mapToGlobal(self.export_button.rect().bottomLeft()))

    def _export(self, suffix: str) -> None:
        if (overview := self.view.overview) is None:
            return
        start = Path(overview.campaign.folder.name + suffix)
        kinds = f"{_FORMATS[suffix]} (*{suffix})"
        if named := dialogs.ask_destination(self, "Export traces", start, kinds):
            self.wanted.emit()
            self._turn_to_campaign()
            self._reading.export(named if named.suffix else named.with_suffix(suffix))

    def _draw(self, state: State) -> None:
        shown = self.view.overview is not None
        self.tabs.setTabEnabled(_CAMPAIGN, shown)
        self._check.setEnabled(state.ready)
        for opener in self._open, self.open_button:
            opener.setEnabled(state.idle)
        self.export_button.setEnabled(state.idle and shown)
        for each in self._analyse, self._resume, self.formats.menuAction(), *self.formats.actions():
            each.setEnabled(state.idle and shown)
