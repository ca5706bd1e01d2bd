"""`ibexlab run`."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from ibexlab.cli import console
from ibexlab.cli.command import ExitStatus, Report, command, verdict
from ibexlab.cli.console import marked_hex, plain
from ibexlab.cli.options import BuildOptions, InputOptions, TargetOptions, open_session
from ibexlab.experiment.hexdata import save_data
from ibexlab.files import require_writable
from ibexlab.measure.result import RunResult
from ibexlab.progress import Progress


@command
def run(
    what: BuildOptions,
    given: InputOptions,
    progress: Progress,
    where: TargetOptions,
    expect: Annotated[
        str | None, typer.Option(metavar="DATA", help="Compare the output with this.")
    ] = None,
    save: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save the output: raw if .bin, else hex.")
    ] = None,
    chunk: Annotated[
        int | None,
        typer.Option(metavar="BYTES", help="Cut the input into independent runs of this size."),
    ] = None,
    waves: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Record the run as .vcd or .fst.")
    ] = None,
) -> Report:
    """Build, upload and run an experiment, and show its output and cycles."""
    if save:
        require_writable(save)
    with open_session(what, where, progress, waves) as session:
        result = session.run(given.input, fields=given.fields, expect=expect, chunk=chunk)
    if save and result.status == "ok":
        save_data(save, result.output)
    elif save:
        progress.note(f"{save} is not written, because the run did not end well.")
    status = ExitStatus.INTERRUPTED if result.status == "stopped" else verdict(result.passed)
    return Report(result.to_json(), lambda: console.facts(_rows(result)), status)


def _rows(result: RunResult) -> Iterator[tuple[str, object]]:
    yield "status", plain(result.status, "green" if result.status == "ok" else "bold red")
    if result.error:
        yield "cause", result.error.message
    if result.status in ("ok", "failed"):
        yield from _output_rows(result)

    if result.cycles is None:
        yield "cycles", f"not measured: {result.not_measured}"
    else:
        megahertz = result.provenance.clock_hz / 1e6
        yield (
            "cycles",
            plain(f"{result.cycles:,}", "bold") + f"  ({result.ns:,.0f} ns at {megahertz:g} MHz)",
        )
    if result.window_count > 1:
        yield from ((f"  {window.name}", f"{window.cycles:,}") for window in result.windows)
    if change := result.change:
        sizes = f"{change.code_bytes:+,} bytes of code, {change.data_bytes:+,} of data"
        yield "change", f"{change.cycles:+,} cycles, {sizes}, since the previous build"
    if result.runs > 1:
        yield "chunks", f"{result.runs:,}"
    if result.log:
        yield "log", result.log.rstrip("\n")
    yield from (("note", plain(warning.message, "yellow")) for warning in result.warnings)
    origin = result.provenance
    yield "target", f"{'simulated' if origin.simulated else 'measured'} on {origin.core}"


def _output_rows(result: RunResult) -> Iterator[tuple[str, object]]:
    comparison = result.comparison
    if comparison and not comparison.match and comparison.expected is not None:
        yield "output", marked_hex(result.output, comparison.expected)
        yield "expected", marked_hex(comparison.expected, result.output)
    else:
        yield from ((name, marked_hex(content, content)) for name, content in result.fields.items())
    if comparison:
        label, style = ("match", "green") if comparison.match else ("MISMATCH", "bold red")
        yield label, plain(comparison.summary, style)
