"""The Sweep page: choosing a matrix, running it, and exporting its table."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QMenu, QSizePolicy

from ibexlab.base.errors import InputError
from ibexlab.base.progress import Progress
from ibexlab.experiment.experiment import Experiment, open_experiment
from ibexlab.gui.model.background import LatestAnswer
from ibexlab.gui.model.command_line import Option, command_line, input_options
from ibexlab.gui.model.state import Basis, State
from ibexlab.gui.model.sweep_choice import NamedSweeps, SweepChoice
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.pages.job_progress import JobProgress
from ibexlab.gui.pages.page import Page, mark_outdated
from ibexlab.gui.pages.sweep.form import MatrixForm
from ibexlab.gui.pages.sweep.result import SweepView
from ibexlab.gui.pages.sweep.sheet import Sheet, forecast, sheet_of, verdict
from ibexlab.gui.panels.options import HeldFields, SessionForm
from ibexlab.gui.widgets import dialogs
from ibexlab.gui.widgets.basics import (
    action,
    column,
    drop_down,
    frame,
    label,
    menu_button,
    relist,
    row,
    scrolling,
    set_tone,
)
from ibexlab.gui.widgets.notice import Links, Notice
from ibexlab.measure.sweep import export
from ibexlab.measure.sweep.engine import SweepOptions, run_sweeps
from ibexlab.measure.sweep.plan import named_plans
from ibexlab.measure.sweep.result import SweepResult

_JOB = "Sweeping"
_CUSTOM = "Custom matrix"
_FORMATS = {".csv": "CSV", ".md": "Markdown", ".tex": "LaTeX", ".json": "JSON", ".svg": "SVG chart"}
_SIDE_BY_SIDE_WIDTH = 800
_SCROLL_BAR, _LEAST_FORM_HEIGHT = 12, 70
_INVITATION = (
    "Compare versions, sizes and cores",
    "Every combination is built, checked against the reference and timed. The table and its "
    "chart grow here as the cells finish, and export to CSV, Markdown or LaTeX.",
)


@dataclass(frozen=True)
class _Request:
    choice: SweepChoice
    fields: Mapping[str, str]

    def command_line(self, state: State, *more: Option) -> str:
        options = [*self.choice.options(), *input_options(state, self.fields), *more]
        return command_line("sweep", state, options)


class SweepPage(Page):
    title = verb = "Sweep"
    wide = True
    uses_parameters = False

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        self.results: Sequence[SweepResult] = ()
        self._made_from: tuple[Basis, _Request] | None = None
        self._experiment: Experiment | None = None
        self._patterns: dict[str, str] = {}
        self._forecaster = LatestAnswer(self, self._refuse)
        self._typesetter = LatestAnswer(self, workbench.report)

        self.choice = drop_down()
        self.choice.setAccessibleName("Sweep")
        self.options = SessionForm(workbench)
        self.hold = HeldFields(workbench, "They replace the examples in the timed run")
        self.forecast = label(wrap=True)
        self.form = MatrixForm()
        self.form.setContentsMargins(0, 0, 4, 0)
        self._form_area = scrolling(self.form)
        self._form_area.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        self._top = row(self.choice, self.options)
        self._top.setStretch(0, 2)
        self._top.setStretch(1, 1)
        self._chooser = frame(self._top)

        formats = QMenu("E&xport sweep", self)
        for suffix, name in _FORMATS.items():
            keys = "Ctrl+Shift+E" if suffix == ".csv" else ""
            formats.addAction(action(self, f"{name}…", partial(self._export, suffix), keys))
        self._formats = formats.actions()
        self._export_action = formats.menuAction()
        self.export_button = menu_button("Export", formats)
        self.progress = JobProgress(workbench, _JOB)
        self.outdated, self.verdict = Notice(), Notice()
        self.view = SweepView(workbench, self.export_button)
        self._invitation = self.invite(*_INVITATION)
        self.remembered = [self.choice, self.form, self.hold]

        outcome = column(self.progress, self.outdated, self.verdict)
        outcome.addWidget(self._invitation, 1)
        outcome.addWidget(self.view, 1)
        self._body = row(self._form_area, spacing=10)
        self._body.addLayout(outcome, 1)
        self.setLayout(layout := column(self._chooser, self.hold, self.forecast, margins=(14, 10)))
        layout.addLayout(self._body, 1)

        self.choice.currentIndexChanged.connect(self._take_choice)
        self.form.changed.connect(self._take_choice)
        self.hold.toggled.connect(self._take_choice)
        workbench.changed.connect(self._draw)
        workbench.opened.connect(self._start_afresh)
        self._draw(workbench.state)

    def start(self, *, resume: bool = True) -> None:
        request = self._request
        work = partial(self._sweep, request, resume)
        self.workbench.measure_variants(_JOB, work, partial(self._finish, request))

    def _restart(self) -> None:
        state = self.workbench.state
        self.workbench.echo(partial(self._request.command_line, state, ("restart", True)))
        self.start(resume=False)

    def command_line(self) -> str:
        return self._request.command_line(self.workbench.state)

    def menu_actions(self) -> Sequence[QAction]:
        return [self._export_action]

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        """The form stands beside the results where there is room, and else above them."""
        beside = self.width() >= _SIDE_BY_SIDE_WIDTH
        ways = QBoxLayout.Direction
        for layout in self._top, self._body:
            layout.setDirection(ways.LeftToRight if beside else ways.TopToBottom)
        self._body.setStretch(0, 0 if beside else 1)
        self._body.setStretch(1, 4 if self.view.sheets else int(beside))
        width = self.form.minimumSizeHint().width() + _SCROLL_BAR
        self._form_area.setMinimumSize(width * beside, _LEAST_FORM_HEIGHT)

    # Choosing

    @property
    def _chosen(self) -> SweepChoice:
        pattern = self._patterns.get(self.choice.currentText())
        return self.form.sweep if pattern is None else NamedSweeps(pattern)

    @property
    def _request(self) -> _Request:
        return _Request(self._chosen, self.hold.fields)

    def _start_afresh(self, experiment: Experiment) -> None:
        self._forget()
        relist(self.choice, [])
        self.form.reset()
        self._offer(experiment)

    def _offer(self, experiment: Experiment) -> None:
        self._experiment = experiment
        plans = named_plans(experiment)
        self._patterns = {
            ": ".join(filter(None, [plan.name, plan.description])): plan.name for plan in plans
        }
        if len(plans) > 1:
            self._patterns[f"All {len(plans)} named sweeps"] = "*"
        relist(self.choice, [*self._patterns, _CUSTOM])
        self.form.show_manifest(experiment.manifest)
        self._take_choice()

    def _take_choice(self) -> None:
        if self._experiment:
            self._forecaster.ask(partial(forecast, self._chosen, self._experiment), self._foretell)
        self._draw(self.workbench.state)

    def _foretell(self, text: str) -> None:
        self.forecast.setText(text)
        set_tone(self.forecast, "muted")

    def _refuse(self, error: Exception) -> None:
        if not isinstance(error, InputError):
            self.workbench.report(error)
            return
        self.forecast.setText(f"{error.cause} {error.remedy}")
        set_tone(self.forecast, "bad")

    # Running

    def _sweep(
        self, request: _Request, resume: bool, state: State, progress: Progress
    ) -> list[SweepResult]:
        assert state.experiment is not None
        post = self.workbench.jobs.post
        experiment = open_experiment(state.experiment.path)  # the state's may be the last good one
        plans = request.choice.plans(experiment)
        options = SweepOptions(
            **state.run_values(),
            fields=request.fields,
            resume=resume,
        )

        def show(results: list[SweepResult]) -> None:
            post(partial(self._take_results, request, results, state.basis))

        post(self._forget)
        return run_sweeps(experiment, plans, options, progress, show)

    def _take_results(self, request: _Request, results: list[SweepResult], basis: Basis) -> None:
        self.results, self._made_from = results, (basis, request)
        self._typesetter.ask(lambda: [sheet_of(each) for each in results], self._show)

    def _finish(self, request: _Request, results: list[SweepResult], basis: Basis) -> None:
        self._take_results(request, results, basis)
        self.workbench.logged.emit(verdict(results)[1])

    def _forget(self) -> None:
        self.results, self._made_from = (), None
        self._typesetter.forget()
        self._show([])

    def _export(self, suffix: str) -> None:
        results, experiment = self.results, self.workbench.state.experiment
        assert experiment is not None
        name = results[0].matrix.plan.name if len(results) == 1 else "sweeps"
        start = Path(f"{experiment.name}-{name or 'sweep'}{suffix}")
        kind = f"{_FORMATS[suffix]} (*{suffix})"
        if path := dialogs.ask_destination(self, "Export", start, kind):
            # The log, which says so too, may be out of view.
            confirm = partial(self.view.notes.setText, f"✓ Exported to {path}.")
            self.workbench.echo(partial(self._export_command, path))
            self.workbench.export(path, partial(export.export, results, path), confirm)

    def _export_command(self, path: Path) -> str:
        """Of the sweep on show, which need no longer be the chosen one."""
        assert self._made_from is not None
        basis, request = self._made_from
        return request.command_line(self.workbench.state.at(basis), ("out", str(path)))

    # Drawing

    def _show(self, sheets: Sequence[Sheet]) -> None:
        self.view.show_sheets(sheets)
        self._draw(self.workbench.state)

    def _why_outdated(self, state: State) -> str | None:
        if self._made_from is None:
            return None
        basis, request = self._made_from
        if request != self._request:
            return "Another sweep has been chosen"
        return state.outdates(basis, parameters=False, fields=bool(request.fields))

    def _draw(self, state: State) -> None:
        if state.experiment and state.experiment != self._experiment:
            self._offer(state.experiment)
        busy, shown = state.job == _JOB, bool(self.view.sheets)
        for control in self._chooser, self.hold, self.form:
            control.setEnabled(state.ready)
        self._form_area.setVisible(self.choice.currentText() == _CUSTOM)
        self._invitation.content.setVisible(not busy)
        self._invitation.setVisible(not shown)
        self.view.setVisible(shown)
        self._fit()

        reason = self._why_outdated(state)
        mark_outdated(self.outdated, reason)
        complete = bool(self.results) and all(result.complete for result in self.results)
        self.export_button.setEnabled(state.idle and complete)
        for each in self._export_action, *self._formats:
            each.setEnabled(state.idle and complete)
        if busy or reason or not self.results:
            self.verdict.hide()
        else:
            again: Links = {"Resume": self.go, "Start again": self._restart}
            self.verdict.say(*verdict(self.results), links=None if complete else again)
