"""How a job shows a campaign. Only jobs import this, and it runs on their thread."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path

from ibexlab.base.errors import CancelledError, InputError, TargetError
from ibexlab.base.progress import Progress
from ibexlab.gui.model.capture_choice import AnalysisChoice
from ibexlab.gui.model.jobs import JobRunner
from ibexlab.gui.pages.traces.findings import analyse
from ibexlab.gui.pages.traces.result import CampaignView
from ibexlab.gui.pages.traces.sheet import overview
from ibexlab.gui.widgets.basics import count
from ibexlab.traces.capture import Captured
from ibexlab.traces.live import Live
from ibexlab.traces.plan import RANDOM
from ibexlab.traces.store import Campaign


class Feed:
    def __init__(self, view: CampaignView, jobs: JobRunner, progress: Progress) -> None:
        view.plot.preload(jobs)
        self._view = view
        self._post = jobs.post
        self._progress = progress
        self._campaign: Campaign | None = None

    def update(self, live: Live) -> None:
        first = self._campaign is None
        # The writer's own Campaign is not ours to read.
        self._campaign = self._campaign or Campaign(live.campaign.folder)
        self._post(partial(self._view.show_overview, overview(self._campaign, live)))
        if first:
            self._post(self._view.wanted.emit)

    def follow(self, capture: Callable[[], Captured]) -> None:
        """Show how a capture ends that calls `update`."""
        try:
            done = capture()
        except TargetError:
            if self._campaign:
                self._post(partial(self._view.show_ending, "stopped"))
            raise
        campaign = done.campaign
        self._progress.note(f"{campaign.folder} has {count(campaign.rows, 'trace')}.")
        self._progress.note(campaign.notice)
        self._post(partial(self._view.show_warnings, campaign.warnings))
        self._post(partial(self._view.show_ending, done.ending))
        if done.ending == "complete":
            self._test_if_possible(campaign)

    def open(self, folder: Path) -> None:
        live = Live(campaign := Campaign(folder), self.update)
        campaign.verify(self._progress, traces=False)
        live.flush()  # so that Stop, during a long read, still leaves it open
        live.catch_up(self._progress)
        live.flush()
        self._test_if_possible(campaign)

    def _test_if_possible(self, campaign: Campaign) -> None:
        if campaign.attributes.plan.kind == RANDOM:
            return
        try:
            findings = analyse(campaign, AnalysisChoice(), self._progress)
        except CancelledError:
            return
        except InputError as error:
            self._post(partial(self._view.show_no_verdict, str(error).removeprefix("No verdict. ")))
        else:
            self._post(partial(self._view.show_findings, findings))
