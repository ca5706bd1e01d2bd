"""`ibexlab sweep`."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Annotated

from ibexlab.base.options import ListOption
from ibexlab.base.progress import Progress
from ibexlab.cli.command import ExitStatus, OptionsOf, Report, Values, command, status_of
from ibexlab.cli.options import ExperimentName
from ibexlab.experiment.experiment import open_experiment
from ibexlab.measure.sweep import export
from ibexlab.measure.sweep.engine import SweepOptions, sweep_together
from ibexlab.measure.sweep.plan import Plan, chosen_plans, other_experiments
from ibexlab.measure.sweep.sweeps import Sweeps


@command
def sweep(
    experiment: ExperimentName,
    named: Annotated[Values, OptionsOf(chosen_plans)],
    others: Annotated[Values, OptionsOf(other_experiments)],
    axes: Annotated[Values, OptionsOf(Plan)],
    options: Annotated[Values, OptionsOf(SweepOptions)],
    progress: Progress,
    out: Annotated[
        Sequence[str],
        ListOption(f"Export as {', '.join(export.FORMATS)}. Repeat it.", metavar="FILE"),
    ] = (),
) -> Report:
    opened = [open_experiment(experiment), *other_experiments(**others)]
    for file in out:
        export.check_destination(Path(file))
    plans_of = partial(chosen_plans, overlay=Plan(**axes), beside=opened[0], **named)
    results = sweep_together(opened, plans_of, SweepOptions(**options), progress)
    status = _exit_status(results)
    if status is ExitStatus.INTERRUPTED:
        progress.note("Stopped, and nothing exported. The same command resumes the sweep.")
    elif status is not ExitStatus.BAD_INPUT:
        for file in out:
            results.export(file)
    elif out:  # a typing error should not replace a good table
        progress.note("No cell ran, so nothing is exported.")
    return Report(results.to_json(), results.present, status)


def _exit_status(results: Sweeps) -> ExitStatus:
    if not all(result.complete for result in results):
        return ExitStatus.INTERRUPTED
    if all(row.measurement.status == "error" for result in results for row in result.rows):
        return ExitStatus.BAD_INPUT  # nothing ran, so there is no verdict
    return status_of(results.ok)
