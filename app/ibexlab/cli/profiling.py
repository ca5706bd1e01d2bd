"""`ibexlab profile`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated

from ibexlab.base import limits
from ibexlab.base.errors import InputError
from ibexlab.base.options import IntegerOption, ListOption, MappingOption, Option
from ibexlab.base.progress import Progress
from ibexlab.cli.command import OptionsOf, Report, Values, command, status_of
from ibexlab.cli.options import ExperimentName, SessionValues, open_session
from ibexlab.experiment.experiment import open_experiment
from ibexlab.measure import profile as profiling
from ibexlab.measure.profile_comparison import ProfileComparison


@command
def profile(
    experiment: ExperimentName,
    given: Annotated[Values, OptionsOf(profiling.profile)],
    setup: SessionValues,
    progress: Progress,
    against: Annotated[
        str | None, Option("Compare with another folder or ELF.", metavar="EXP")
    ] = None,
    against_set: Annotated[Values | None, MappingOption("Compare with another parameter.")] = None,
    against_flags: Annotated[
        Sequence[str], ListOption("Compare with other compiler flags.", metavar="FLAGS")
    ] = (),
    top: Annotated[
        int, IntegerOption("How many lines to show.", limit=limits.SHOWN_ROWS)
    ] = profiling.LINES_SHOWN,
) -> Report:
    with open_session(experiment, setup, progress) as session:
        found = profiling.profile(session, **given)
    if not (against or against_set or against_flags) or found.cycles is None:
        return Report(found.to_json(), lambda: found.present(top), status_of(found.ok))

    # The other build is this one, but for what the options change.
    parameters, flags = setup.get("parameters", {}), setup.get("flags", ())
    if against:  # it keeps the choices that it knows, so that like is compared with like
        other = open_experiment(against)
        parameters = {n: v for n, v in parameters.items() if n in other.manifest.parameters}
        if other.prebuilt:
            flags, setup = (), setup | {"compiler": None}
    changes = {"parameters": parameters | (against_set or {}), "flags": against_flags or flags}
    with open_session(against or experiment, setup | changes, progress) as session:
        before = profiling.profile(session, **given)
    if not before.ok:
        raise InputError(f"The build to compare with gives no valid count. {before.verdict}")
    return Report.of(ProfileComparison(before, found), passed=found.ok)
