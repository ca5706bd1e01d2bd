"""`ibexlab time`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

from ibexlab.base.files import require_writable
from ibexlab.base.options import FileOption
from ibexlab.base.progress import Progress
from ibexlab.cli.command import OptionsOf, Report, Values, command
from ibexlab.cli.options import ChartFile, ExperimentName, SessionValues, chart_saver, open_session
from ibexlab.measure.timing.engine import time_runs
from ibexlab.measure.timing.inputs import TimingPlan


@command
def time(
    experiment: ExperimentName,
    plan: Annotated[Values, OptionsOf(TimingPlan)],
    setup: SessionValues,
    progress: Progress,
    out: Annotated[Path | None, FileOption("Save every run as CSV.")] = None,
    chart: ChartFile = None,
) -> Report:
    if out:
        require_writable(out)
    save_chart = chart_saver(chart, progress)
    with open_session(experiment, setup, progress) as session:
        timing = time_runs(session, TimingPlan(**plan))
    if out:
        timing.save_csv(out)
    save_chart(timing)
    return Report.of(timing, passed=timing.ok, stopped=not timing.complete)
