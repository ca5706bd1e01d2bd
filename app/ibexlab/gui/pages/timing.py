"""The Timing page: whether the cycle count depends on the input, and where."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from ibexlab.base.errors import IbexLabError
from ibexlab.gui.model.job import Context
from ibexlab.gui.model.state import State
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.pages.job_page import JobPage, Origin, Request
from ibexlab.gui.pages.links import debug_link, links_to, run_link
from ibexlab.gui.pages.result_view import ResultContent, ResultView
from ibexlab.gui.pages.taint import TaintPage
from ibexlab.gui.panels.options import HeldFields, SessionForm
from ibexlab.gui.widgets.basics import (
    action,
    action_button,
    column,
    frame,
    label,
    row,
    tab_set,
    yielding,
)
from ibexlab.gui.widgets.fold import Fold
from ibexlab.gui.widgets.hex_view import HexView
from ibexlab.gui.widgets.notice import Notice
from ibexlab.gui.widgets.option_form import OptionForm
from ibexlab.measure.timing.engine import time_runs
from ibexlab.measure.timing.inputs import DEFAULT_RUNS, TimingPlan
from ibexlab.measure.timing.report import about_addresses
from ibexlab.measure.timing.summary import Timing

_REDRAW_SECONDS = 0.2


class TimingPage(JobPage[Timing]):
    title, verb, wide = "Timing", "Time", True
    editor_share = 0.33
    command, owners, activity = "time", (TimingPlan,), "Timing"
    introduction = (
        "Find out whether the time is constant",
        "The program runs on many inputs, and their cycle counts gather in a histogram here. If "
        "any two differ, you get those inputs and the instruction at which their runs part. The "
        "bundled timing-leaks has four leaks to try it on.",
    )

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        names = "vary", "lengths", "runs", "inputs_file"
        self.form = OptionForm((self.options[name] for name in names), columns=4)
        self.session = SessionForm(workbench, columns=3)
        self.hold = HeldFields(workbench, "They replace the examples, and stay fixed unless named")
        self._export = action(self, "Export timed ru&ns…", self._export_runs, "Ctrl+Shift+T")
        self.export_button = action_button(self._export, "Export runs…", "link", "Each, as CSV")

        self.difference, self.pair = Notice(), yielding(HexView(), lines=3)
        self.pair.setAccessibleName("Two inputs that the program treats differently")
        self._addresses = label(role="muted", wrap=True)
        pair = frame(column(self.difference, self.pair, spacing=4))
        view = ResultView(workbench, above=self._addresses, tabs={"Difference": pair})
        view.footer.addWidget(self.export_button)
        self.how = OptionForm([self.options["jobs"]], columns=3)
        self.more = Fold(self.session, self.how)
        below = row((self.more.link, 1), self.hold)
        self.lay_out(frame(column(self.form, below, self.more, spacing=6)), view)
        self.taint = TaintPage(workbench)
        methods = {"Time many inputs": frame(self.body), "Follow the secrets": self.taint}
        self.methods = tab_set("Method", methods)
        self.methods.setProperty("role", "inset")
        self.setLayout(column(self.methods))
        self.setContentsMargins(0, 6, 0, 0)
        for body in self.body, self.taint.body:
            body.setContentsMargins(14, 6, 14, 10)
        self.remembered = [self.form, self.hold, self.how]

        self.methods.currentChanged.connect(self._change_verb)
        view.plot.clicked.connect(self._reveal_difference)
        self.form.changed.connect(self.redraw)
        self.hold.toggled.connect(self.redraw)

    @property
    def on_show(self) -> JobPage[Any]:
        return self.taint if self.methods.currentWidget() is self.taint else self

    def remembered_forms(self) -> Mapping[str, Sequence[QWidget]]:
        return {self.title: self.remembered, "Taint": self.taint.remembered}

    def go(self) -> None:
        JobPage.go(self.on_show)

    def command_line(self, *more: str, origin: Origin | None = None) -> str:
        return JobPage.command_line(self if origin else self.on_show, *more, origin=origin)

    def request(self) -> Request:
        held = self.workbench.state.input_values(self.hold.fields)
        return self.form.values() | self.how.values() | held

    @staticmethod
    def work(request: Request, context: Context) -> Timing:
        growing: Timing | None = None
        due = 0.0

        def update(timing: Timing) -> None:
            nonlocal growing, due
            growing = timing
            if time.monotonic() >= due:
                context.publish(timing.so_far())
                due = time.monotonic() + _REDRAW_SECONDS

        try:
            return time_runs(context.session, TimingPlan(**request), update)
        except IbexLabError:
            if growing:  # when a board fails, the runs before that still count
                context.publish(growing.so_far())
            raise

    def show_result(self, result: Timing, content: ResultContent) -> None:
        difference, tabs = result.difference, self.view.tabs
        if difference and difference.places:
            hint = "Click for the line"
            figures = {name: replace(each, hint=hint) for name, each in content.figures.items()}
            content = replace(content, figures=figures)
        super().show_result(result, content)
        self._addresses.setText(about_addresses(len(result.moving_accesses)))
        self._addresses.setVisible(bool(result.moving_accesses))
        tabs.setTabVisible(0, difference is not None)
        if difference and result.divergence:
            workbench, pair = self.workbench, dict(zip("AB", result.pair, strict=True))
            links = links_to(workbench, difference.places)
            for verb, link in ("Run", run_link), ("Debug", debug_link):
                for name, point in pair.items():
                    links |= link(workbench, point, f"{verb} {name}")
            self.difference.show_message(workbench.glossary.message(difference), links)
            self.pair.show_pair(*result.divergence.inputs)
            tabs.setCurrentIndex(0)
        elif suspects := self.view.tables.get("Suspects"):
            tabs.setCurrentWidget(suspects)

    def forget(self) -> None:
        self.form.reset()
        super().forget()

    def draw(self, state: State, outdated: str | None) -> None:
        self.how.offer("jobs", not state.kind.exclusive)
        boxes = self.form.boxes
        from_file = bool(boxes["inputs_file"].text().strip())
        for name in "vary", "lengths":
            boxes[name].setEnabled(not from_file)
        boxes["runs"].setPlaceholderText("all" if from_file else f"{DEFAULT_RUNS:,}")
        names = ", ".join(each.name for each in state.interface.inputs) if state.interface else ""
        generated = state.configuration and state.configuration.settings.generator
        boxes["vary"].setPlaceholderText("the generator's inputs" if generated else names)
        self.view.remarks.setVisible(not self.busy)  # one would say that it has ended early
        self._export.setEnabled(state.idle and self.result is not None)

    def menu_actions(self) -> Sequence[QAction]:
        return [self._export]

    def _change_verb(self) -> None:
        self.verb = type(self.on_show).verb
        self.verb_changed.emit()

    def _reveal_difference(self) -> None:
        if self.result and (difference := self.result.difference) and difference.places:
            self.workbench.go_to(difference.places[0])

    def _export_runs(self) -> None:
        if timing := self.result:
            start = Path(f"{timing.provenance.experiment}-timing.csv")
            self.export(start, "CSV (*.csv)", "--out", timing.save_csv)
