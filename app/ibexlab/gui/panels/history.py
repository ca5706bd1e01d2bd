"""The latest runs of the experiment, from wherever they were started."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from ibexlab.experiment.experiment import Experiment
from ibexlab.experiment.parameters import defaults, describe
from ibexlab.gui.model.background import LatestAnswer
from ibexlab.gui.model.state import State
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.widgets.basics import column, placeholder
from ibexlab.gui.widgets.table import Entry, Heading, Table
from ibexlab.measure import history

_RUNS_SHOWN = 100
_EMPTY = "No runs yet. Every run of this experiment is kept here."
_HEADINGS = (
    Heading("time"),
    Heading("status"),
    Heading("cycles", numeric=True),
    Heading("origin"),
    Heading("code (B)", numeric=True),
    Heading("data (B)", numeric=True),
    Heading("parameters"),
    Heading("image"),
    Heading("flags"),
)


def _read(experiment: Experiment) -> list[list[Entry]]:
    default = defaults(experiment.manifest)
    return [_row(run, default) for run in history.recent(experiment.path, _RUNS_SHOWN)]


def _row(run: history.Entry, default: dict[str, str]) -> list[Entry]:
    def number(key: str) -> Entry:
        return Entry("" if details[key] is None else f"{details[key]:,}", details[key])

    details, origin = run.details, run.details["provenance"]
    chosen = {k: value for k, value in origin["parameters"].items() if value != default.get(k)}
    return [
        Entry(f"{datetime.fromisoformat(run.time).astimezone():%d %b %H:%M}", run.id),
        Entry(run.status, tone="good" if run.status == "ok" else "bad"),
        number("cycles"),
        Entry("simulated", tone="simulated")
        if origin["simulated"]
        else Entry("measured", tone="info"),
        number("code_bytes"),
        number("data_bytes"),
        Entry(describe(chosen) or "defaults"),
        Entry(origin["image_hash"][:8], tone="neutral"),
        Entry(" ".join(origin["flags"]), tone="neutral"),
    ]


class HistoryView(QWidget):
    """Reads the history when it comes into view, and after each job while it stays there."""

    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self._workbench = workbench
        self._idle = True
        self._reader = LatestAnswer(self, lambda error: self._show([], str(error)))
        self.table = Table("History")
        self._empty = placeholder("", margin=8)
        self.setLayout(column(self.table, self._empty, spacing=0))
        self._show([])
        workbench.changed.connect(self._follow)
        workbench.opened.connect(self._start_afresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _start_afresh(self) -> None:
        self._reader.forget()
        self._show([])
        self._refresh()

    def _follow(self, state: State) -> None:
        if state.idle and not self._idle:
            self._refresh()
        self._idle = state.idle

    def _refresh(self) -> None:
        if self.isVisible() and (experiment := self._workbench.state.experiment):
            self._reader.ask(partial(_read, experiment), self._show)

    def _show(self, rows: Sequence[Sequence[Entry]], otherwise: str = _EMPTY) -> None:
        self.table.show_rows(_HEADINGS, rows)
        self.table.setVisible(bool(rows))
        self._empty.setText(otherwise)
        self._empty.setVisible(not rows)
