"""The Timing page: whether the cycle count depends on the input, and where."""

from __future__ import annotations

import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtGui import QAction

from ibexlab.gui.model.command_line import Option, build_options, command_line, input_options
from ibexlab.gui.model.state import Basis, State
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.pages.job_progress import JobProgress
from ibexlab.gui.pages.page import Page, link_to_source, mark_outdated
from ibexlab.gui.pages.timing.form import Request, TimingForm
from ibexlab.gui.pages.timing.result import TimingView
from ibexlab.gui.pages.timing.sheet import Snapshot, snapshot_of
from ibexlab.gui.widgets import dialogs
from ibexlab.gui.widgets.basics import action, button, column, count
from ibexlab.gui.widgets.notice import Notice
from ibexlab.measure.session import Session
from ibexlab.measure.timing.engine import time_runs
from ibexlab.measure.timing.summary import Timing

_JOB = "Timing"
_REDRAW_SECONDS = 0.2
_INVITATION = (
    "Find out whether the time is constant",
    "The program runs on many inputs, and their cycle counts gather in a histogram here. If any "
    "two differ, you get those inputs and the instruction at which their runs part. The bundled "
    "timing-leaks has four leaks to try it on.",
)


def _verdict(timing: Timing) -> tuple[str, str, str]:
    """A tone, a headline and the explanation."""
    headline, _, detail = timing.verdict.partition(": ")
    detail = detail[:1].upper() + detail[1:]
    if not timing.complete:
        headline += f" (stopped after {count(len(timing.trials), 'run')})"
    if timing.constant is False:
        return "bad", f"✗ {headline}", detail
    if timing.ok and timing.complete and not timing.unequal_path:
        return "good", f"✓ {headline}", detail
    return "warning", headline, detail


def _command(state: State, request: Request, *more: Option) -> str:
    options = [*build_options(state), *request.options(), *input_options(state, request.fields)]
    return command_line("time", state, [*options, *more])


class TimingPage(Page):
    title = "Timing"
    verb = "Time"
    wide = True

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        self.timing: Timing | None = None
        self._made_from: tuple[Basis, Request] | None = None
        self._file_changed = False

        self.form = TimingForm(workbench)
        self._export = action(self, "Export timed ru&ns…", self._export_runs, "Ctrl+Shift+T")
        self.export_button = button("Export runs…", self._export.trigger, "link", "Each, as CSV")
        self.progress = JobProgress(workbench, _JOB)
        self.outdated, self.verdict, self.fault = Notice(), Notice(), Notice()
        self.view = TimingView(workbench, self.export_button)
        self._invitation = self.invite(*_INVITATION)
        self.remembered = [self.form]
        parts = self.form, self.progress, self.outdated, self.verdict, self.fault
        self.setLayout(layout := column(*parts, margins=(14, 10)))
        layout.addWidget(self._invitation, 1)
        layout.addWidget(self.view, 1)

        self.form.changed.connect(self._draw)
        workbench.changed.connect(self._draw)
        workbench.opened.connect(self._forget)
        workbench.opened.connect(self.form.reset)
        workbench.touched.connect(self._notice_edit)
        self._draw()

    def start(self) -> None:
        request = self.form.request
        self.workbench.follow([request.file] if request.file else [])
        self.workbench.measure(_JOB, partial(self._time, request), self._finish)

    def command_line(self) -> str:
        return _command(self.workbench.state, self.form.request)

    def menu_actions(self) -> Sequence[QAction]:
        return [self._export]

    def _time(self, request: Request, session: Session, state: State) -> Timing:
        post, plan, due = self.workbench.jobs.post, request.plan(), 0.0

        def show(timing: Timing) -> None:
            post(partial(self._show, snapshot_of(timing), state.basis, request))

        def show_when_due(timing: Timing) -> None:
            nonlocal due
            if time.monotonic() >= due:
                show(timing)
                due = time.monotonic() + _REDRAW_SECONDS

        post(self._forget)
        self.view.plot.preload(self.workbench.jobs)
        show(timing := time_runs(session, plan, show_when_due))
        return timing

    def _show(self, snapshot: Snapshot, basis: Basis, request: Request) -> None:
        self._made_from = basis, request
        self.view.show_snapshot(snapshot)
        self._draw()

    def _finish(self, timing: Timing, _: Basis) -> None:
        self.timing = timing
        self.view.show_findings(timing)
        self.verdict.say(*_verdict(timing))
        if fault := timing.first_fault:
            links = link_to_source(self.workbench, fault.file, fault.line)
            self.fault.say(
                "bad", f"{count(timing.faults, 'run')} went wrong.", fault.message, links
            )
        self.workbench.logged.emit(timing.verdict)

    def _forget(self) -> None:
        self.timing = self._made_from = None
        self._file_changed = False
        self.view.clear()
        self._draw()

    def _export_runs(self) -> None:
        if (timing := self.timing) is None or self._made_from is None:
            return
        basis, request = self._made_from
        start = Path(f"{timing.provenance.experiment}-timing.csv")
        if path := dialogs.ask_destination(self, "Export runs", start, "CSV (*.csv)"):
            confirm = partial(self.view.plot.readout.setText, f"✓ Exported to {path}")
            then = self.workbench.state.at(basis)
            self.workbench.echo(partial(_command, then, request, ("out", str(path))))
            self.workbench.export(path, partial(timing.save_csv, path), confirm)

    def _notice_edit(self, paths: frozenset[Path]) -> None:
        if self._made_from and self._made_from[1].file in paths:
            self._file_changed = True
            self._draw()

    def _why_outdated(self, state: State) -> str | None:
        if self._made_from is None:
            return None
        basis, request = self._made_from
        if request != self.form.request:
            return "The choice of inputs has changed"
        if self._file_changed:
            return "The file of inputs has changed"
        return state.outdates(basis, fields=bool(request.fields))

    def _draw(self) -> None:
        state, timing = self.workbench.state, self.timing
        busy, shown = state.job == _JOB, bool(self.view.snapshot.figures)
        self.form.draw(state)
        self._invitation.content.setVisible(not (busy or timing))
        self._invitation.setVisible(not shown)
        self.view.setVisible(shown)
        reason = None if busy else self._why_outdated(state)
        mark_outdated(self.outdated, reason)
        self.verdict.setVisible(timing is not None and not (busy or reason))
        self.fault.setVisible(timing is not None and timing.first_fault is not None and not busy)
        self.view.plot.save.setEnabled(state.idle)
        for control in self._export, self.export_button:
            control.setEnabled(state.idle and timing is not None)
