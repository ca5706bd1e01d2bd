"""`ibexlab build`."""

from __future__ import annotations

from typing import Annotated

from ibexlab.base.presentation import Facts
from ibexlab.base.progress import Progress
from ibexlab.cli.command import OptionsOf, Report, Values, command
from ibexlab.cli.options import CopyTo, ExperimentName, open_session
from ibexlab.measure.session import Session

_FOR_RUNS = ("target", "seed", "max_cycles", "rng", "secure_send", "waves")


@command
def build(
    experiment: ExperimentName,
    setup: Annotated[Values, OptionsOf(Session, without=_FOR_RUNS)],
    progress: Progress,
    out: CopyTo = None,
) -> Report:
    program = open_session(experiment, setup, progress).program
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
