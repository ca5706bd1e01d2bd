"""`ibexlab taint`."""

from __future__ import annotations

from typing import Annotated

from ibexlab.base.progress import Progress
from ibexlab.cli.command import OptionsOf, Report, Values, command
from ibexlab.cli.options import ExperimentName, SessionValues, open_session
from ibexlab.measure.taint.engine import follow_secrets
from ibexlab.measure.taint.plan import TaintPlan


@command
def taint(
    experiment: ExperimentName,
    plan: Annotated[Values, OptionsOf(TaintPlan)],
    setup: SessionValues,
    progress: Progress,
) -> Report:
    with open_session(experiment, setup, progress) as session:
        result = follow_secrets(session, TaintPlan(**plan))
    return Report.of(result, passed=result.clean)
