"""`ibexlab verify`."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from ibexlab.cli import console
from ibexlab.cli.command import ExitStatus, Report, command, verdict
from ibexlab.cli.console import marked_hex, plain
from ibexlab.cli.options import BuildOptions, InputOptions, TargetOptions, open_session
from ibexlab.measure import verify as verifying
from ibexlab.measure.result import Finding
from ibexlab.measure.verify import Failure, NothingToRunError, Verification
from ibexlab.progress import Progress

_FAILURES_SHOWN = 3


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
        except NothingToRunError as error:
            console.print_error(error)
            counts = error.verification.to_json()
            summary = {"status": "error", **counts, "error": Finding.of(error).to_json()}
            return Report(summary, lambda: "", ExitStatus.BAD_INPUT)
    status = verdict(outcome.ok) if outcome.complete else ExitStatus.INTERRUPTED
    return Report(
        outcome.to_json() | {"error": None}, lambda: console.facts(_rows(outcome)), status
    )


def _rows(outcome: Verification) -> Iterator[tuple[str, object]]:
    for failure in outcome.failures[:_FAILURES_SHOWN]:
        yield from _failure_rows(failure)
        yield "", ""
    yield "checked", outcome.source + ("" if outcome.complete else ", until stopped")
    rejected = f", of which {outcome.rejected:,} rightly rejected" if outcome.rejected else ""
    yield "passed", plain(f"{outcome.passed:,}{rejected}", "green" if outcome.passed else "")
    yield "failed", plain(f"{outcome.failed:,}", "bold red" if outcome.failed else "")
    yield "skipped", f"{outcome.skipped:,}"
    for reason, count in outcome.skip_reasons.most_common():
        yield "", f"{count:,} because {reason}"


def _failure_rows(failure: Failure) -> Iterator[tuple[str, object]]:
    result = failure.result
    line = f", line {failure.line}" if failure.line else ""
    yield "FAILED", plain(failure.record + line, "bold red")
    yield from ((f"  {name}", marked_hex(value, value)) for name, value in result.inputs.items())
    if result.status == "ok" and result.comparison and result.comparison.expected is not None:
        yield "  output", marked_hex(result.output, result.comparison.expected)
        yield "  expected", marked_hex(result.comparison.expected, result.output)
    yield "", failure.message
