"""Small results for the library."""

import contextlib
import sqlite3

from ibexlab import Plan, Progress, TimingPlan, library, sweep, time, traces
from ibexlab.library import store

AWKWARD = "<b>é & \"q\" 'r' $HOME $x$ `ls` 漢"
TWO_CLASSES = traces.CapturePlan(kind="fixed-vs-random")
LONGER = {"of": "timing-leaks", "parameters": {"VERSION": "repaired"}}
"""Those of masking have two samples."""


def execute(statement, *values):
    with contextlib.closing(sqlite3.connect(store.DATABASE.path)) as database, database:
        database.execute(statement, values)


def newest():
    return max(library.entries(), key=lambda entry: entry.id)


def timed(version="leaking", runs=40):
    time("timing-leaks", TimingPlan(runs, jobs=1), parameters={"VERSION": version})
    return newest()


def swept(*versions):
    sweep("masking", Plan({"VERSION": versions or ["leaking", "repaired"]}))
    return newest()


def captured(folder, rows=200, plan=TWO_CLASSES, of="masking", **session):
    traces.capture_traces(of, folder, plan, traces.CaptureOptions(rows, 1), **session)
    return newest()


def interrupted(folder, planned=5000):
    """A campaign that was stopped with its first rows."""

    def step(step):
        if step.title.startswith("Capturing"):
            progress.cancel()

    progress = Progress(step)
    entry = captured(folder, planned, progress=progress)
    assert 0 < entry.state.rows < planned
    return entry
