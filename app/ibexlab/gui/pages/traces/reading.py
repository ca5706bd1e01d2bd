"""The jobs that read a campaign. Each imports what it needs, so that start-up stays light."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from ibexlab.base.progress import Progress
from ibexlab.gui.model.capture_choice import AnalysisChoice, Statistic
from ibexlab.gui.model.command_line import plain_command
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.pages.traces.result import CampaignView
from ibexlab.gui.widgets.basics import count

if TYPE_CHECKING:
    from ibexlab.gui.pages.traces.findings import Findings
    from ibexlab.traces.store import Campaign

T = TypeVar("T")
JOBS = _OPENING, _ANALYSING, _EXPORTING = "Opening the campaign", "Analysing", "Exporting traces"


class Reading:
    def __init__(self, workbench: Workbench, view: CampaignView) -> None:
        self._workbench = workbench
        self._view = view

    def open(self, folder: Path) -> None:
        def work(progress: Progress) -> None:
            from ibexlab.gui.pages.traces.feed import Feed

            Feed(self._view, self._workbench.jobs, progress).open(folder)

        def opened(_: None) -> None:
            self._workbench.echo(partial(self._view.choice.command_line, folder))

        self._workbench.start(_OPENING, work, opened)

    def analyse(self) -> None:
        choice = self._view.choice

        def work(campaign: Campaign, progress: Progress) -> Findings:
            from ibexlab.gui.pages.traces.findings import analyse

            return analyse(campaign, choice, progress)

        self._start(_ANALYSING, choice.command_line, work, self._view.show_findings)

    def split(self, sample: int) -> None:
        findings = self._view.findings
        order = findings.choice.statistic.order if findings else 1
        choice = AnalysisChoice(Statistic("ttest", order), f"{sample}:{sample + 1}")

        def work(campaign: Campaign, progress: Progress) -> dict[str, float]:
            from ibexlab.traces.analysis.leakage import split_by_signal

            return split_by_signal(campaign, sample, order=order, progress=progress)

        show = partial(self._view.source.show_signals, sample)
        self._start(_ANALYSING, lambda folder: choice.command_line(folder, "--split"), work, show)

    def export(self, path: Path) -> None:
        def command(folder: Path) -> str:
            return plain_command("export", str(folder), str(path))

        def work(campaign: Campaign, progress: Progress) -> int:
            from ibexlab.traces.export import export_traces

            return export_traces(campaign, path, progress=progress)

        def confirm(traces: int) -> None:
            said = f"Exported {count(traces, 'trace')} to {path}"
            self._view.show_exported(said)
            self._workbench.logged.emit(f"{said}.")

        self._start(_EXPORTING, command, work, confirm)

    def _start(
        self,
        title: str,
        command: Callable[[Path], str],
        work: Callable[[Campaign, Progress], T],
        on_done: Callable[[T], None],
    ) -> None:
        """Do `work` on the campaign on show, with all the rows that it has by now."""

        def reopened(folder: Path, progress: Progress) -> T:
            from ibexlab.traces.store import Campaign

            return work(Campaign(folder), progress)

        if overview := self._view.overview:
            folder = overview.campaign.folder
            self._workbench.echo(partial(command, folder))
            self._workbench.start(title, partial(reopened, folder), on_done)
