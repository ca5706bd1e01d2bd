"""`ibexlab verify`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from ibexlab.cli import console
from ibexlab.cli.command import ExitStatus, Report, command, verdict
from ibexlab.cli.options import BuildOptions, InputOptions, TargetOptions, open_session
from ibexlab.measure import verify as verifying
from ibexlab.measure.result import Finding
from ibexlab.measure.verify import NoVerdictError
from ibexlab.progress import Progress


@command
def verify(
    what: BuildOptions,
    given: InputOptions,
    where: TargetOptions,
    progress: Progress,
    vectors: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A NIST .rsp, LWC KAT or CSV file.")
    ] = None,
    random: Annotated[
        int | None,
        typer.Option(metavar="N", help="Check this many seeded inputs (default: 100)."),
    ] = None,
    parity: Annotated[
        bool, typer.Option("--parity", help="Also demand the simulator's output and cycles.")
    ] = False,
) -> Report:
    """Check an experiment against a file of vectors, or against its reference."""
    with open_session(what, where, progress) as session:
        try:
            outcome = verifying.verify(
                session,
                vectors=vectors,
                random=random,
                input=given.input,
                fields=given.fields,
                parity=parity,
            )
        except NoVerdictError as error:
            console.print_error(error)
            counts = error.verification.to_json()
            summary = {"status": "error", **counts, "error": Finding.of(error).to_json()}
            return Report(summary, list, ExitStatus.BAD_INPUT)
    status = verdict(outcome.ok) if outcome.complete else ExitStatus.INTERRUPTED
    return Report(outcome.to_json() | {"error": None}, outcome.present, status)
