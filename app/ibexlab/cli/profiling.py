"""`ibexlab profile` and `ibexlab disassemble`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

from ibexlab.base import limits
from ibexlab.base.options import FileOption, IntegerOption
from ibexlab.base.progress import Progress
from ibexlab.cli.command import OptionsOf, Report, Values, command, status_of
from ibexlab.cli.options import (
    ExperimentName,
    SessionValues,
    built,
    chart_saver,
    open_session,
)
from ibexlab.measure import disassembly
from ibexlab.measure import profile as profiling
from ibexlab.measure.other_build import other_build, profile_to_compare
from ibexlab.measure.profile_comparison import ProfileComparison
from ibexlab.measure.profile_result import LINES_SHOWN

OtherBuild = Annotated[Values, OptionsOf(other_build)]


@command
def profile(
    experiment: ExperimentName,
    given: Annotated[Values, OptionsOf(profiling.profile)],
    setup: SessionValues,
    other: OtherBuild,
    progress: Progress,
    top: Annotated[
        int, IntegerOption("How many lines to show.", limit=limits.SHOWN_ROWS)
    ] = LINES_SHOWN,
    chart: Annotated[Path | None, FileOption("Save the flame graph as .svg, .pdf or .png.")] = None,
) -> Report:
    save_chart = chart_saver(chart, progress)
    with open_session(experiment, setup, progress) as session:
        found = profiling.profile(session, **given)
    save_chart(found)
    if not any(other.values()) or found.cycles is None:
        return Report(found.to_json(), lambda: found.present(top), status_of(found.ok))

    with built(other_build(experiment, setup, progress, **other)) as session:
        before = profile_to_compare(session, **given)
    return Report.of(ProfileComparison(before, found), passed=found.ok)


@command
def disassemble(
    experiment: ExperimentName,
    given: Annotated[Values, OptionsOf(disassembly.disassemble)],
    setup: SessionValues,
    other: OtherBuild,
    progress: Progress,
) -> Report:
    with open_session(experiment, setup, progress) as session:
        found = disassembly.disassemble(session, **given)
    if any(other.values()):
        with built(other_build(experiment, setup, progress, **other)) as session:
            given.pop("function", None)  # which the other build may lack
            found = found.against(disassembly.disassemble(session, **given))
    return Report.of(found, passed=found.ok)
