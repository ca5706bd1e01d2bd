"""`ibexlab run`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

from ibexlab.base.files import require_writable
from ibexlab.base.options import FileOption
from ibexlab.base.progress import Progress
from ibexlab.cli.command import OptionsOf, Report, Values, command
from ibexlab.cli.options import ExperimentName, open_session
from ibexlab.experiment.hexdata import save_data
from ibexlab.measure.session import Session


@command
def run(
    experiment: ExperimentName,
    given: Annotated[Values, OptionsOf(Session.run)],
    setup: Annotated[Values, OptionsOf(Session)],
    progress: Progress,
    save: Annotated[Path | None, FileOption("Save the output: raw if .bin, else hex.")] = None,
) -> Report:
    if save:
        require_writable(save)
    with open_session(experiment, setup, progress) as session:
        result = session.run(**given)
    if save and result.status == "ok":
        save_data(save, result.output)
    elif save:
        progress.note(f"{save} is not written, because the run did not end well.")
    return Report.of(result, passed=result.passed, stopped=result.status == "stopped")
