"""`ibexlab build`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from ibexlab.cli.command import Report, command
from ibexlab.cli.options import BuildOptions, TargetOptions, open_session
from ibexlab.presentation import Facts
from ibexlab.progress import Progress


@command
def build(
    what: BuildOptions,
    progress: Progress,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Copy the files here, out of the cache.")
    ] = None,
) -> Report:
    """Compile an experiment to an ELF, a listing and VMEM images."""
    program = open_session(what, TargetOptions(), progress).program
    files = [str(file) for file in (program.export(out) if out else program.files).values()]
    summary = {
        "status": "ok",
        "files": files,
        "code_bytes": program.code_bytes,
        "data_bytes": program.data_bytes,
        "image_hash": program.image_hash,
        "warnings": [str(found) for found in program.diagnostics if found.severity == "warning"],
        "error": None,
    }
    return Report(summary, lambda: [Facts([*program.sizes(), ("files", "\n".join(files))])])
