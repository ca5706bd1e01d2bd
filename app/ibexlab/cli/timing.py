"""`ibexlab time`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from ibexlab.cli.command import ExitStatus, Report, command, verdict
from ibexlab.cli.options import BuildOptions, InputOptions, Jobs, TargetOptions, Vary, open_session
from ibexlab.files import require_writable
from ibexlab.measure.sweep.plan import parse_lengths
from ibexlab.measure.timing.engine import time_runs
from ibexlab.measure.timing.inputs import TimingPlan
from ibexlab.progress import Progress


@command
def time(
    what: BuildOptions,
    given: InputOptions,
    where: TargetOptions,
    progress: Progress,
    runs: Annotated[
        int | None, typer.Option(metavar="N", help="How many inputs to try (default: 1000).")
    ] = None,
    vary: Vary = None,
    length: Annotated[
        list[str] | None, typer.Option(metavar="N,M", help="Lengths of the primary input.")
    ] = None,
    inputs: Annotated[
        Path | None, typer.Option(metavar="FILE", help="One hex input a line, or a CSV of fields.")
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Save every run as CSV.")] = None,
    jobs: Jobs = None,
) -> Report:
    """Find out whether the cycle count depends on the input, and at which instruction."""
    if out:
        require_writable(out)
    lengths = parse_lengths(",".join(length or []))
    plan = TimingPlan(runs, vary or (), lengths, inputs, given.input, given.fields, jobs)
    with open_session(what, where, progress) as session:
        timing = time_runs(session, plan)
    if out:
        timing.save_csv(out)
    status = verdict(timing.ok) if timing.complete else ExitStatus.INTERRUPTED
    return Report(timing.to_json(), timing.present, status)
