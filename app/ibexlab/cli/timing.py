"""`ibexlab time`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

from ibexlab.base import charts
from ibexlab.base.files import require_writable
from ibexlab.base.options import FileOption
from ibexlab.base.progress import Progress
from ibexlab.cli.command import OptionsOf, Report, Values, command
from ibexlab.cli.options import ExperimentName, SessionValues, open_session
from ibexlab.measure.timing.engine import time_runs
from ibexlab.measure.timing.inputs import TimingPlan


@command
def time(
    experiment: ExperimentName,
    plan: Annotated[Values, OptionsOf(TimingPlan)],
    setup: SessionValues,
    progress: Progress,
    out: Annotated[Path | None, FileOption("Save every run as CSV.")] = None,
    chart: Annotated[Path | None, FileOption("Save the charts as .svg, .pdf or .png.")] = None,
) -> Report:
    if out:
        require_writable(out)
    if chart:
        charts.check_destination(chart)
    with open_session(experiment, setup, progress) as session:
        timing = time_runs(session, TimingPlan(**plan))
    if out:
        timing.save_csv(out)
    if chart and timing.figures():
        timing.save_chart(chart)
    elif chart:
        progress.note("No run was timed, so no chart is saved.")
    return Report.of(timing, passed=timing.ok, stopped=not timing.complete)
