"""`ibexlab run`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from ibexlab.cli.command import ExitStatus, Report, command, verdict
from ibexlab.cli.options import BuildOptions, InputOptions, TargetOptions, open_session
from ibexlab.experiment.hexdata import save_data
from ibexlab.files import require_writable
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
    return Report(result.to_json(), result.present, status)
