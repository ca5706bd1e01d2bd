"""The Traces page: its jobs. Each imports what it needs, so that start-up stays light."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu

from ibexlab.errors import CancelledError, InputError
from ibexlab.gui.model.capture_choice import (
    AnalysisChoice,
    CaptureChoice,
    Statistic,
    campaigns_folder,
    unused_folder,
)
from ibexlab.gui.model.choices import whole_number
from ibexlab.gui.model.command_line import (
    build_options,
    command_line,
    extended,
    input_options,
    plain_command,
)
from ibexlab.gui.model.state import SIMULATOR, State
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.pages.job_progress import JobProgress
from ibexlab.gui.pages.page import Page
from ibexlab.gui.pages.traces.result import CampaignView
from ibexlab.gui.pages.traces.setup import SetupView
from ibexlab.gui.plots import plot
from ibexlab.gui.widgets import dialogs
from ibexlab.gui.widgets.basics import action, button, column, count, frame, row, tab_set
from ibexlab.progress import Progress

if TYPE_CHECKING:
    from ibexlab.gui.pages.traces.findings import Findings
    from ibexlab.gui.pages.traces.sheet import Overview
    from ibexlab.measure.session import Session
    from ibexlab.targets import Target
    from ibexlab.traces.capture import Captured, CaptureOptions
    from ibexlab.traces.live import Live
    from ibexlab.traces.setup import Setup
    from ibexlab.traces.store import Campaign

T = TypeVar("T")
_JOBS = "Checking the set-up", "Capturing", "Opening the campaign", "Analysing", "Exporting traces"
_CHECKING, _CAPTURING, _OPENING, _ANALYSING, _EXPORTING = _JOBS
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
        self.progress = JobProgress(workbench, *_JOBS)
        self._open = action(self, "Open a campai&gn…", self._ask_campaign, "Ctrl+G")
        self._check = action(self, "Check the &set-up for traces", self.check, "Shift+F5")
        self.formats = QMenu("Export t&races", self)
        for suffix, kind in _FORMATS.items():
            self.formats.addAction(action(self, f"{kind}…", partial(self._export, suffix)))
        self.open_button = button("Open campaign…", self._open.trigger, "link")
        self.export_button = button("Export…", self._offer_formats, "link", "TRS, HDF5 or NPZ")
        self.tabs = tab_set("Steps", {"Set-up": self.setup, "Campaign": self.view})
        self.tabs.setCornerWidget(frame(row(self.open_button, self.export_button, spacing=12)))
        self.setLayout(layout := column(spacing=6, margins=(14, 6)))
        layout.addWidget(self.tabs, 1)
        layout.addWidget(self.progress)

        self.view.resume_requested.connect(self._resume)
        self.view.analysis_requested.connect(self._analyse)
        self.view.split_requested.connect(self._split)
        workbench.changed.connect(self._draw)
        workbench.opened.connect(lambda: self.tabs.setCurrentIndex(_SET_UP))
        self._draw(workbench.state)

    def start(self) -> None:
        self._measure(_CAPTURING, partial(self._capture, self._new_folder()))

    def check(self) -> None:
        self.wanted.emit()
        self.workbench.echo(lambda: extended(self.command_line(), "--check"))
        self._measure(_CHECKING, partial(self._try_out, self._new_folder()))

    def command_line(self) -> str:
        state, choice = self.workbench.state, self.form.choice
        options = [*build_options(state), *choice.options(), *input_options(state, choice.fields)]
        where = replace(state, address=SIMULATOR) if choice.probed else state
        return command_line("capture", where, [*options, ("out", str(self._new_folder()))])

    def take_file(self, path: Path) -> bool:
        if is_campaign := (path / "zarr.json").is_file():
            self.open_campaign(path)
        return is_campaign

    def menu_actions(self) -> Sequence[QAction]:
        return [self._check, self._open, self.formats.menuAction()]

    # A new campaign

    def _new_folder(self) -> Path:
        experiment = self.workbench.state.experiment
        assert experiment is not None
        return self.form.chosen_folder or unused_folder(experiment.name)

    def _measure(self, title: str, work: Callable[[CaptureChoice, Session, State], object]) -> None:
        choice = self.form.choice

        def prepared(session: Session, state: State) -> None:
            self.workbench.jobs.post(self.setup.forget)
            plot.preload()
            session.options = replace(session.options, rng=choice.rng)
            work(choice, session, state)

        self.tabs.setCurrentIndex(_SET_UP)
        launch = self.workbench.observe if choice.probed else self.workbench.measure
        launch(title, prepared, lambda *_: None)

    def _capture_options(self, choice: CaptureChoice, state: State) -> CaptureOptions:
        from ibexlab.gui.pages.traces.sheet import checked
        from ibexlab.traces.capture import CaptureOptions

        def show(setup: Setup) -> None:
            found = checked(setup, choice.plan())
            self.workbench.jobs.post(partial(self.setup.show_checked, found, state.basis, choice))
            for warning in setup.warnings:
                self.workbench.jobs.post(partial(self.workbench.logged.emit, warning))

        return CaptureOptions(choice.count(), on_setup=show, on_update=self._watcher())

    def _try_out(self, folder: Path, choice: CaptureChoice, session: Session, state: State) -> None:
        from ibexlab.traces.capture import check_setup

        check_setup(session, choice.plan(), self._capture_options(choice, state), folder)

    def _capture(self, folder: Path, choice: CaptureChoice, session: Session, state: State) -> None:
        from ibexlab.traces.capture import capture

        done = capture(session, folder, choice.plan(), self._capture_options(choice, state))
        self._conclude(done, session.progress)

    def _watcher(self) -> Callable[[Live], None]:
        """What shows a campaign as it grows, from the job's thread."""
        from ibexlab.gui.pages.traces.sheet import overview
        from ibexlab.traces.store import Campaign

        campaign: Campaign | None = None

        def show(live: Live) -> None:
            nonlocal campaign
            first = campaign is None
            campaign = campaign or Campaign(
                live.campaign.folder
            )  # the writer's is not ours to read
            self.workbench.jobs.post(partial(self._show, overview(campaign, live), turn=first))

        return show

    def _conclude(self, done: Captured, progress: Progress) -> None:
        campaign, post = done.campaign, self.workbench.jobs.post
        rows = count(campaign.rows, "trace")
        progress.note(f"{campaign.folder} has {rows}. {campaign.notice}")
        post(self.view.total.clear)
        if done.ending == "faults":
            headline = f"Stopped after {rows}: too many runs in a row went wrong"
            post(partial(self.view.verdict.say, "bad", headline, "The log says why."))
        elif done.ending == "stopped":
            headline = f"Stopped after {rows}, which are kept"
            post(partial(self.view.verdict.say, "warning", headline, f"In {campaign.folder}"))
        else:
            self._test_if_possible(campaign, progress)

    def _test_if_possible(self, campaign: Campaign, progress: Progress) -> None:
        from ibexlab.gui.pages.traces.findings import analyse

        with suppress(InputError, CancelledError):  # it has one class, or too few traces
            findings = analyse(campaign, AnalysisChoice(), progress)
            self.workbench.jobs.post(partial(self.view.show_findings, findings))

    def _show(self, overview: Overview, *, turn: bool) -> None:
        self.view.show_overview(overview)
        self._draw(self.workbench.state)
        if turn:
            self.tabs.setCurrentIndex(_CAMPAIGN)

    # A stored campaign

    def open_campaign(self, folder: Path) -> None:
        def work(progress: Progress) -> None:
            from ibexlab.traces.live import Live
            from ibexlab.traces.store import Campaign

            plot.preload()
            live = Live(campaign := Campaign(folder), self._watcher())
            live.flush()  # so that Stop, during a long read, still leaves it open
            live.catch_up(progress)
            live.flush()
            self._test_if_possible(campaign, progress)

        def opened(_: None) -> None:
            self.workbench.echo(partial(self.view.choice.command_line, folder))

        self.wanted.emit()
        self.workbench.start(_OPENING, work, opened)

    def _ask_campaign(self) -> None:
        if folder := dialogs.ask_folder(self, "Select a campaign's folder", campaigns_folder()):
            self.open_campaign(folder)

    def _resume(self) -> None:
        if (overview := self.view.overview) is None:
            return
        try:
            typed = whole_number(self.view.total.text(), "number of traces")
        except InputError as error:
            self.workbench.report(error)
            return
        total = self.view.default_total if typed is None else typed
        state, folder = self.workbench.state, overview.campaign.folder

        def work(target: str | Target, progress: Progress) -> None:
            from ibexlab.traces.capture import CaptureOptions, resume

            options = CaptureOptions(total, on_update=self._watcher())
            done = resume(folder, options, target, progress, secure_send=state.secure_send)
            self._conclude(done, progress)

        words = [overview.campaign.details["provenance"]["experiment"], "--out", str(folder)]
        words += ["--resume", "--traces", str(total)]
        if not overview.probed:
            words += ["--target", state.address, *["--secure-send"] * state.secure_send]
        self.workbench.echo(partial(plain_command, "capture", *words))
        if overview.probed:
            self.workbench.start(_CAPTURING, partial(work, SIMULATOR), lambda _: None)
        else:
            self.workbench.start_connected(_CAPTURING, work, lambda _: None)

    def _read(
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

        if overview := self.view.overview:
            folder = overview.campaign.folder
            self.workbench.echo(partial(command, folder))
            self.workbench.start(title, partial(reopened, folder), on_done)

    def _analyse(self) -> None:
        choice = self.view.choice

        def work(campaign: Campaign, progress: Progress) -> Findings:
            from ibexlab.gui.pages.traces.findings import analyse

            return analyse(campaign, choice, progress)

        self._read(_ANALYSING, choice.command_line, work, self.view.show_findings)

    def _split(self, sample: int) -> None:
        shown = self.view.findings.choice.statistic if self.view.findings else None
        order = shown.order if shown else 1
        choice = AnalysisChoice(Statistic("ttest", order), f"{sample}:{sample + 1}")

        def work(campaign: Campaign, progress: Progress) -> dict[str, float]:
            from ibexlab.traces.analysis.leakage import split_by_signal

            return split_by_signal(campaign, sample, order=order, progress=progress)

        show = partial(self.view.source.show_signals, sample)
        self._read(_ANALYSING, lambda folder: choice.command_line(folder, "--split"), work, show)

    def _offer_formats(self) -> None:
        self.formats.popup(self.export_button.mapToGlobal(self.export_button.rect().bottomLeft()))

    def _export(self, suffix: str) -> None:
        if (overview := self.view.overview) is None:
            return
        start, kinds = (
            Path(overview.campaign.folder.name + suffix),
            f"{_FORMATS[suffix]} (*{suffix})",
        )
        if not (named := dialogs.ask_destination(self, "Export traces", start, kinds)):
            return
        path = named if named.suffix else named.with_suffix(suffix)

        def work(campaign: Campaign, progress: Progress) -> int:
            from ibexlab.traces.export import export_traces

            return export_traces(campaign, path, progress=progress)

        def confirm(traces: int) -> None:
            said = f"Exported {count(traces, 'trace')} to {path}"
            self.view.plot.readout.setText(f"✓ {said}")
            self.workbench.logged.emit(f"{said}.")

        self._read(
            _EXPORTING,
            lambda folder: plain_command("export", str(folder), str(path)),
            work,
            confirm,
        )

    def _draw(self, state: State) -> None:
        shown = self.view.overview is not None
        self.tabs.setTabEnabled(_CAMPAIGN, shown)
        self._check.setEnabled(state.ready)
        for opener in self._open, self.open_button:
            opener.setEnabled(state.idle)
        for exporter in self.formats.menuAction(), self.export_button:
            exporter.setEnabled(state.idle and shown)
