"""The latest runs of the experiment, from wherever they were started."""

from __future__ import annotations

import shlex
from collections.abc import Sequence
from datetime import datetime
from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from ibexlab.base.errors import InputError
from ibexlab.base.presentation import Table, Text, Tone, number
from ibexlab.base.run_point import RunPoint
from ibexlab.experiment.experiment import Experiment
from ibexlab.experiment.parameters import defaults, describe
from ibexlab.gui.model.background import LatestAnswer
from ibexlab.gui.model.repeating import take_run
from ibexlab.gui.model.state import State
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.widgets.basics import button, column, placeholder
from ibexlab.gui.widgets.table_view import TableView
from ibexlab.measure import history

_RUNS_SHOWN = 100
_EMPTY = "No runs yet. Every run of this experiment is kept here."
_HEADINGS = (
    "time",
    "status",
    "cycles",
    "origin",
    "code (B)",
    "data (B)",
    "parameters",
    "image",
    "flags",
)

_Listed = Sequence[tuple[history.Entry, list[object]]]


def _read(experiment: Experiment) -> _Listed:
    default = defaults(experiment.manifest)
    return [(run, _row(run, default)) for run in history.recent(experiment.path, _RUNS_SHOWN)]


def _row(run: history.Entry, default: dict[str, str]) -> list[object]:
    details, origin = run.details, run.details["provenance"]
    chosen = {k: value for k, value in origin["parameters"].items() if value != default.get(k)}
    return [
        Text(f"{datetime.fromisoformat(run.time).astimezone():%d %b %H:%M}", number=run.id),
        Text(run.status, Tone.GOOD if run.status == "ok" else Tone.BAD),
        number(details["cycles"]),
        ", ".join(filter(None, ["simulated", origin.get("engine")]))
        if origin["simulated"]
        else Text("measured", Tone.STRONG),
        number(details["code_bytes"]),
        number(details["data_bytes"]),
        describe(chosen) or "defaults",
        Text(origin["image_hash"][:8], Tone.QUIET),
        Text(" ".join(origin["flags"]), Tone.QUIET),
    ]


def _point(run: history.Entry) -> RunPoint:
    details, origin = run.details, run.details["provenance"]
    options = {name: origin[name] for name in ("parameters", "core", "seed")} | {
        "flags": [shlex.join(details.get("extra_flags", ()))],
        "compiler": details.get("chosen_compiler"),
        "rng": origin.get("rng", "seeded"),
    }
    inputs = {name: bytes.fromhex(text) for name, text in details["inputs"].items()}
    return RunPoint(inputs, int(str(details.get("run_seed")), 16), options=options)


class HistoryView(QWidget):
    """Reads the history when it comes into view, and after each job while it stays there."""

    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self._workbench = workbench
        self._idle = True
        self._reader = LatestAnswer(self, lambda error: self._show([], str(error)))
        self._runs: Sequence[history.Entry] = ()
        self._chosen: history.Entry | None = None
        self.table = TableView("History")
        self.table.setProperty("role", "")
        self.table.chosen.connect(lambda index: self._choose(self._runs[index]))
        self.table.activated.connect(self._restore)
        tip = "Its parameters, flags, core, input and seed. Sources stay as they are (Enter)"
        self.restore = button("Use its settings", self._restore, "link", tip)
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
        self._choose(self._chosen)

    def _choose(self, run: history.Entry | None) -> None:
        self._chosen = run
        self.restore.setEnabled(self._can_restore)

    @property
    def _can_restore(self) -> bool:
        """Of a chunked run only one chunk's input is kept."""
        run = self._chosen
        return run is not None and run.details.get("runs", 1) == 1 and self._workbench.state.ready

    def _restore(self) -> None:
        if not (self._chosen and self._can_restore):
            return
        workbench = self._workbench
        try:
            point = _point(self._chosen)
        except ValueError:
            workbench.report(InputError("That run's inputs or seed are damaged in the history."))
            return
        if take_run(workbench, point, workbench.state):
            workbench.log("Took the parameters, flags, core, input and seed of an earlier run.")

    def _refresh(self) -> None:
        if self.isVisible() and (experiment := self._workbench.state.experiment):
            self._reader.ask(partial(_read, experiment), self._show)

    def _show(self, listed: _Listed, otherwise: str = _EMPTY) -> None:
        self._runs, rows = [run for run, _ in listed], [row for _, row in listed]
        self._choose(None)
        self.table.show_table(Table(_HEADINGS, rows))
        self.table.setVisible(bool(rows))
        self._empty.setText(otherwise)
        self._empty.setVisible(not rows)
