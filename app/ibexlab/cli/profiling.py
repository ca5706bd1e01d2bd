"""`ibexlab profile`."""

from __future__ import annotations

from dataclasses import asdict, dataclass, replace
from typing import Annotated

import typer

from ibexlab.cli.command import Report, command, verdict
from ibexlab.cli.options import BuildOptions, InputOptions, TargetOptions, assignments, open_session
from ibexlab.errors import InputError
from ibexlab.experiment.experiment import open_experiment
from ibexlab.measure import profile as profiling
from ibexlab.measure.profile import Profile, compare_profiles
from ibexlab.measure.reports.profile import LINES_SHOWN, comparison_report, profile_report
from ibexlab.progress import Progress


@dataclass(frozen=True)
class _Other:
    """The build to compare with: this one, but for what these options change."""

    against: Annotated[
        str | None, typer.Option(metavar="EXP", help="Compare with another folder or ELF.")
    ] = None
    against_set: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="Compare with another parameter.")
    ] = None
    against_flags: Annotated[
        list[str] | None, typer.Option(metavar="FLAGS", help="Compare with other compiler flags.")
    ] = None

    def options(self, what: BuildOptions) -> BuildOptions | None:
        if self == _Other():
            return None
        chosen = assignments("--set", what.parameters)
        flags = what.flags
        if self.against:  # it keeps the choices that it knows, so that like is compared with like
            experiment = open_experiment(self.against)
            chosen = {n: v for n, v in chosen.items() if n in experiment.manifest.parameters}
            flags = None if experiment.prebuilt else flags
        chosen |= assignments("--against-set", self.against_set)
        return replace(
            what,
            experiment=self.against or what.experiment,
            parameters=[f"{name}={value}" for name, value in chosen.items()],
            flags=self.against_flags or flags,
        )


def _fault(found: Profile) -> str:
    result = found.result
    if result.error:
        return result.error.message
    if result.comparison and not result.comparison.match:
        return result.comparison.summary
    return f"Not measured: {result.not_measured}."


@command
def profile(
    what: BuildOptions,
    given: InputOptions,
    where: TargetOptions,
    other: _Other,
    progress: Progress,
    window: Annotated[
        str | None, typer.Option(metavar="NAME", help="Profile one window, by name or number.")
    ] = None,
    top: Annotated[
        int, typer.Option(metavar="N", min=1, help="How many lines to show.")
    ] = LINES_SHOWN,
) -> Report:
    """Charge every cycle of the windows to an instruction, a line and a function."""

    def measured(options: BuildOptions) -> Profile:
        with open_session(options, where, progress) as session:
            return profiling.profile(session, given.input, fields=given.fields, window=window)

    found, options = measured(what), other.options(what)
    summary = found.to_json()
    status = verdict(found.result.passed and found.cycles is not None)
    if options is None or found.cycles is None:
        return Report(summary, lambda: profile_report(found, top), status)

    before = measured(options)
    if before.cycles is None or not before.result.passed:
        raise InputError(f"The build to compare with gives no valid count. {_fault(before)}")
    differences = compare_profiles(before, found)
    summary["comparison"] = {
        "cycles": before.cycles,
        "same_inputs": before.result.inputs == found.result.inputs,
        "provenance": before.result.provenance.to_json(),
        **{kind: [asdict(row) for row in rows] for kind, rows in differences.items()},
    }
    return Report(summary, lambda: comparison_report(before, found, differences), status)
