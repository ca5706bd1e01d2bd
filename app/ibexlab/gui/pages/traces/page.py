"""The Traces page: the set-up of a capture, its preview and check, and the campaign it makes."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu

from ibexlab import traces
from ibexlab.base.errors import IbexLabError, InputError
from ibexlab.base.presentation import Result
from ibexlab.gui.model.command_line import plain_command
from ibexlab.gui.model.job import Context, Job, Needs
from ibexlab.gui.model.state import State
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.pages.job_page import JobPage, Request
from ibexlab.gui.pages.result_view import ResultContent, ResultView
from ibexlab.gui.pages.traces import work
from ibexlab.gui.pages.traces.campaign import CampaignView
from ibexlab.gui.pages.traces.form import CaptureForm
from ibexlab.gui.pages.traces.instrument import Equipment
from ibexlab.gui.pages.traces.preview import PreviewView
from ibexlab.gui.pages.traces.wiring_view import WiringView
from ibexlab.gui.panels.background import Home
from ibexlab.gui.widgets import dialogs
from ibexlab.gui.widgets.basics import (
    action,
    button,
    column,
    frame,
    menu_button,
    row,
    scrolling,
    tab_set,
)
from ibexlab.gui.widgets.halves import Halves
from ibexlab.traces.importing.formats import FORMATS
from ibexlab.traces.plan import CapturePlan, plan_with

_SET_UP, _CAMPAIGN = range(2)
_CHECK, _PREVIEW, _WIRING = range(3)
_OF_THE_CAMPAIGN = "traces", "out", *work.HOW


def _check(request: Request, context: Context) -> Result:
    return work.capture(context, check=True, **request)


class TracesPage(JobPage[Result]):
    title, verb, wide = "Traces", "Capture", True
    editor_share, place = 0.33, work.TRACES_PAGE
    command, owners, activity = "capture", (CapturePlan, plan_with, work.capture), "Taking traces"
    introduction = (
        "Find the line whose power leaks",
        "Check set-up runs a known answer and pilot traces, and stores nothing. "
        "Capture starts a campaign. Try it on the bundled aes and masking.",
    )

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        self.form = CaptureForm(workbench, self.options)
        self.campaign = CampaignView(workbench, self.form.how)
        self._check = action(self, "Check the &set-up for traces", self.check, "Shift+F5")
        self.check_button = button("Check set-up", self.check, tip="Stores nothing (Shift+F5)")
        self.capture_button = button("Capture", self.go, tip="Check, and start a campaign (F5)")
        self.preview, self.wiring = PreviewView(workbench, self._plan), WiringView(workbench)
        self._preview = action(self, "Preview the traces", self.toggle_preview, "Ctrl+Alt+P")
        self.preview_button = button("Preview", self.toggle_preview, tip="Live, and stores nothing")
        self._files = [
            action(self, "Open a set-up for traces…", self.open_setup, "Ctrl+Alt+U"),
            action(self, "Save the set-up for traces…", self.save_setup, "Ctrl+Alt+S"),
        ]
        (files := QMenu(self)).addActions(self._files)
        self._file_button = menu_button("Set-up file", files)
        controls = frame(row(self.check_button, self.capture_button))
        buttons = row(self.preview_button, None)
        left = frame(column(scrolling(frame(column(self.form, None))), buttons))
        self.tabs = tab_set("Steps", {})
        self.lay_out(controls, ResultView(workbench))
        self.remembered = self.form.remembered

        # What the set-up shows stands beside the form, and both on a tab beside the campaign's.
        self.body.removeItem(self.outcome)
        buttons.addWidget(controls)
        checked = scrolling(frame(self.outcome))
        views = {"Check": checked, "Preview": self.preview, "Wiring": self.wiring}
        self.views = tab_set("Views of the set-up", views)
        self.views.setTabVisible(_WIRING, False)
        self.views.setCornerWidget(self._file_button)
        halves = Halves(left, self.views, (3, 7))
        self.tabs.addTab(frame(column(halves, margins=(0, 4))), "Set-up")
        self.tabs.addTab(self.campaign, "Campaign")
        self.tabs.addTab(self.campaign.browser, "Browse")
        self._enable_campaign_tabs(False)
        self.tabs.setCornerWidget(self.campaign.links)
        self.body.addWidget(self.tabs, 1)
        for progress in self.progress, self.campaign.progress:
            self.body.addWidget(progress)

        self.form.changed.connect(self.redraw)
        self.form.changed.connect(self.preview.follow_form)
        self.form.instrument.described.connect(self._show_equipment)
        self.preview.cycles_chosen.connect(self.form.choose_cycles)
        self.preview.gain_found.connect(self.form.instrument.set_gain)
        self.preview.gain_asked.connect(lambda: self._start_preview(auto_gain=True))
        self.campaign.wanted.connect(self._turn_to_campaign)
        Home(self, workbench, work.TRACES_PAGE, self._bring_up_campaign)

    @property
    def needs(self) -> Needs:  # type: ignore[override]
        return Needs.OBSERVABLE_SESSION if self.form.instrument.simulated else Needs.SESSION

    def request(self) -> Request:
        return self.form.values()

    @staticmethod
    def work(request: Request, context: Context) -> Result:
        return work.capture(context, check=False, **request)

    def qualify(self, job: Job[Result], request: Request) -> Job[Result]:
        experiment = self.workbench.state.experiment
        assert experiment is not None
        return work.in_background(job, experiment.name, request["scope"])

    def words(self, state: State, request: Request) -> list[str]:
        assert state.experiment is not None
        return super().words(state, {"out": work.unused_folder(state.experiment.name), **request})

    def go(self) -> None:
        self.form.instrument.enter_knobs()
        self._turn_to(_CHECK)
        self.campaign.prepare()
        super().go()

    def check(self) -> None:
        self.wanted.emit()
        self.form.instrument.enter_knobs()
        self._turn_to(_CHECK)
        self.workbench.echo(lambda: self.command_line("--check"))
        self.start(_check)

    def toggle_preview(self) -> None:
        if self.preview.running:
            self.workbench.stop()
        else:
            self._start_preview(auto_gain=False)

    def open_setup(self) -> None:
        if path := dialogs.ask_file(self, "Open a set-up"):
            try:
                self.form.fill(traces.SavedSetup.load(path).values())
            except IbexLabError as error:
                self.workbench.report(error)
                return
            self.workbench.log(f"Opened the set-up {path}.")
            self.wanted.emit()
            self.tabs.setCurrentIndex(_SET_UP)

    def save_setup(self) -> None:
        self.form.instrument.enter_knobs()
        board = None if self.form.instrument.simulated else self.form.board.currentText() or None
        try:
            saved = traces.SavedSetup(self._plan(), self.request().get("traces"), board)
        except IbexLabError as error:
            self.workbench.report(error)
            return
        if path := dialogs.ask_destination(
            self, "Save set-up", Path("setup.toml"), "TOML (*.toml)"
        ):
            self.workbench.export(path, lambda: saved.save(path), lambda: None)

    def show_result(self, result: Result, content: ResultContent) -> None:
        if isinstance(result, traces.Captured):
            self.campaign.show_result(result, content, self.origin.state if self.origin else None)
        else:
            super().show_result(result, content)

    def forget(self) -> None:
        self.form.reset()
        self.preview.forget()
        if not self.busy:
            self.tabs.setCurrentIndex(_SET_UP)
        super().forget()

    def draw(self, state: State, outdated: str | None) -> None:
        live = self.preview.running
        self.form.draw(state, live)
        self.preview.draw(state, self.form.instrument.has_gain)
        self.preview_button.setText("Stop" if live else "Preview")
        self.preview_button.setEnabled(state.ready or live)
        self._preview.setEnabled(state.ready or live)
        self._file_button.setEnabled(state.ready)
        for each in self._check, *self._files:
            each.setEnabled(state.ready)

    def take_file(self, path: Path) -> bool:
        if path.suffix.lower() in FORMATS and path.is_file():
            self.campaign.import_file(path)
            return True
        if is_campaign := (path / "zarr.json").is_file():
            self.campaign.open(path)
        return is_campaign

    def menu_actions(self) -> Sequence[QAction]:
        return [self._preview, self._check, *self._files, *self.campaign.menu_actions]

    def _plan_values(self) -> Request:
        return {name: each for name, each in self.request().items() if name not in _OF_THE_CAMPAIGN}

    def _plan(self) -> CapturePlan:
        return plan_with(**self._plan_values())

    def _start_preview(self, *, auto_gain: bool) -> None:
        def command() -> str:
            words = JobPage.words(self, self.workbench.state, self._plan_values())
            return plain_command("preview", *words, *["--auto-gain"] * auto_gain)

        self.wanted.emit()
        self.form.instrument.enter_knobs()
        self._turn_to(_PREVIEW)
        try:
            self.workbench.echo(command)
            self.preview.start(self.needs, auto_gain=auto_gain)
        except InputError as error:
            self.workbench.report(error)

    def _show_equipment(self, equipment: Equipment) -> None:
        new = bool(equipment.wires) and not self.views.isTabVisible(_WIRING)
        self.views.setTabVisible(_WIRING, bool(equipment.wires))
        if equipment.wires:
            self.wiring.show_wires(equipment)
        if new and not (self.result or self.preview.running):
            self.views.setCurrentIndex(_WIRING)
        self.redraw()

    def _turn_to(self, view: int) -> None:
        self.tabs.setCurrentIndex(_SET_UP)
        self.views.setCurrentIndex(view)

    def _enable_campaign_tabs(self, enabled: bool) -> None:
        for tab in self.campaign, self.campaign.browser:
            self.tabs.setTabEnabled(self.tabs.indexOf(tab), enabled)

    def _bring_up_campaign(self) -> None:
        self.wanted.emit()
        if self.campaign.result:
            self.tabs.setCurrentIndex(_CAMPAIGN)

    def _turn_to_campaign(self) -> None:
        if not self.busy:  # a capture's first rows must not take the user from another page
            self.wanted.emit()
        self._enable_campaign_tabs(True)
        self.tabs.setCurrentIndex(_CAMPAIGN)
