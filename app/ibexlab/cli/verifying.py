"""`ibexlab verify`."""

from __future__ import annotations

from typing import Annotated

from ibexlab.base.progress import Progress
from ibexlab.cli import console
from ibexlab.cli.command import ExitStatus, OptionsOf, Report, Values, command
from ibexlab.cli.options import ExperimentName, SessionValues, open_session
from ibexlab.measure import verify as verifying


@command
def verify(
    experiment: ExperimentName,
    given: Annotated[Values, OptionsOf(verifying.verify)],
    setup: SessionValues,
    progress: Progress,
) -> Report:
    with open_session(experiment, setup, progress) as session:
        try:
            outcome = verifying.verify(session, **given)
        except verifying.NoVerdictError as error:
            console.print_error(error)
            summary = {"status": "error", **error.verification.to_json()}
            return Report(summary, list, ExitStatus.BAD_INPUT)
    return Report.of(outcome, passed=outcome.ok, stopped=not outcome.complete)
