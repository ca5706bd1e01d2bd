"""The Traces page: the set-up of a capture with its check, and the campaign that it makes."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtGui import QAction

from ibexlab import traces
from ibexlab.base.presentation import Result
from ibexlab.gui.model.job import Context, Needs
from ibexlab.gui.model.state import State
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.pages.job_page import JobPage, Request
from ibexlab.gui.pages.result_view import ResultContent, ResultView
from ibexlab.gui.pages.traces import work
from ibexlab.gui.pages.traces.campaign import CampaignView
from ibexlab.gui.pages.traces.form import CaptureForm
from ibexlab.gui.widgets.basics import action, button, column, frame, row, scrolling, tab_set
from ibexlab.gui.widgets.halves import Halves
from ibexlab.traces.importing.formats import FORMATS
from ibexlab.traces.plan import CapturePlan, plan_with

_SET_UP, _CAMPAIGN = range(2)


def _check(request: Request, context: Context) -> Result:
    return work.capture(context, check=True, **request)


class TracesPage(JobPage[Result]):
    title, verb, wide = "Traces", "Capture", True
    command, owners, activity = "capture", (CapturePlan, plan_with, work.capture), "Taking traces"
    introduction = (
        "Find the line whose power leaks",
        "Check set-up runs a known answer and pilot traces, and stores nothing. "
        "Capture starts a campaign. Try it on the bundled aes and masking.",
    )

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        self.form, self.campaign = CaptureForm(workbench, self.options), CampaignView(workbench)
        self._check = action(self, "Check the &set-up for traces", self.check, "Shift+F5")
        self.check_button = button("Check set-up", self.check, tip="Stores nothing (Shift+F5)")
        self.capture_button = button("Capture", self.go, tip="Check, and start a campaign (F5)")
        buttons = row(None, self.check_button, self.capture_button)
        controls = frame(column(scrolling(frame(column(self.form, None))), buttons))
        self.tabs = tab_set("Steps", {})
        self.lay_out(controls, ResultView(workbench))
        self.remembered = self.form.remembered

        # The check's result stands beside the form, and both on a tab beside the campaign's.
        self.outcome.insertWidget(0, self.form.wiring)
        self.body.removeItem(self.outcome)
        halves = Halves(controls, scrolling(frame(self.outcome)), (6, 5))
        self.tabs.addTab(frame(column(halves, margins=(0, 4))), "Set-up")
        self.tabs.addTab(self.campaign, "Campaign")
        self.tabs.addTab(self.campaign.browser, "Browse")
        self._enable_campaign_tabs(False)
        self.tabs.setCornerWidget(self.campaign.links)
        self.body.addWidget(self.tabs, 1)
        for progress in self.progress, self.campaign.progress:
            self.body.addWidget(progress)

        self.form.changed.connect(self.redraw)
        self.campaign.wanted.connect(self._turn_to_campaign)

    @property
    def needs(self) -> Needs:  # type: ignore[override]
        return Needs.OBSERVABLE_SESSION if self.form.probed else Needs.SESSION

    def request(self) -> Request:
        return self.form.values()

    @staticmethod
    def work(request: Request, context: Context) -> Result:
        return work.capture(context, check=False, **request)

    def words(self, state: State, request: Request) -> list[str]:
        return super().words(state, {"out": work.unused_folder(state), **request})

    def go(self) -> None:
        self.tabs.setCurrentIndex(_SET_UP)
        super().go()

    def check(self) -> None:
        self.wanted.emit()
        self.tabs.setCurrentIndex(_SET_UP)
        self.workbench.echo(lambda: self.command_line("--check"))
        self.start(_check)

    def show_result(self, result: Result, content: ResultContent) -> None:
        if isinstance(result, traces.Captured):
            self.campaign.show_result(result, content, self.origin.state if self.origin else None)
        else:
            super().show_result(result, content)

    def forget(self) -> None:
        self.form.reset()
        self.tabs.setCurrentIndex(_SET_UP)
        super().forget()

    def draw(self, state: State, outdated: str | None) -> None:
        self.form.draw(state)
        self._check.setEnabled(state.ready)

    def take_file(self, path: Path) -> bool:
        if path.suffix.lower() in FORMATS and path.is_file():
            self.campaign.import_file(path)
            return True
        if is_campaign := (path / "zarr.json").is_file():
            self.campaign.open(path)
        return is_campaign

    def menu_actions(self) -> Sequence[QAction]:
        return [self._check, *self.campaign.menu_actions]

    def _enable_campaign_tabs(self, enabled: bool) -> None:
        for tab in self.campaign, self.campaign.browser:
            self.tabs.setTabEnabled(self.tabs.indexOf(tab), enabled)

    def _turn_to_campaign(self) -> None:
        if not self.busy:  # a capture's first rows must not take the user from another page
            self.wanted.emit()
        self._enable_campaign_tabs(True)
        self.tabs.setCurrentIndex(_CAMPAIGN)
