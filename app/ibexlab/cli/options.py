"""What several commands take: an experiment, and the options of its session."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from ibexlab.base import charts
from ibexlab.base.options import FileOption, Option
from ibexlab.base.presentation import Result
from ibexlab.base.progress import Progress
from ibexlab.chip.core import Core
from ibexlab.cli.command import OptionsOf, Values
from ibexlab.experiment.experiment import open_experiment
from ibexlab.measure.session import Session

_WARNINGS_SHOWN = 30

ExperimentName = Annotated[
    str,
    typer.Argument(
        metavar="EXP",
        help="A folder of sources, a bundled experiment, an ELF, or a folder of VMEM images.",
    ),
]
SessionValues = Annotated[Values, OptionsOf(Session, without=["waves"])]
ChartFile = Annotated[Path | None, FileOption("Save the charts as .svg, .pdf or .png.")]
CopyTo = Annotated[Path | None, FileOption("Copy the files here, out of the cache.", metavar="DIR")]
ExtensionsOf = Annotated[str | None, Option("Whose own extensions --core may name.", metavar="EXP")]


def named_core(name: str | Core, experiment: str | None) -> Core:
    return open_experiment(experiment).core(name) if experiment else Core.parse(name)


def open_session(experiment: str, setup: Values, progress: Progress) -> Session:
    return built(Session(experiment, **setup, progress=progress))


def built(session: Session) -> Session:
    """With its program built, and the compiler's warnings shown."""
    progress, diagnostics = session.progress, session.build().diagnostics
    for diagnostic in diagnostics[:_WARNINGS_SHOWN]:
        progress.note(f"{diagnostic.severity}: {diagnostic}")
    if rest := len(diagnostics[_WARNINGS_SHOWN:]):
        progress.note(f"And {rest:,} more. The command build lists every warning with --json.")
    return session


def chart_saver(file: Path | None, progress: Progress) -> Callable[[Result], None]:
    """What saves a result's charts. A bad destination is refused now, before the long work."""

    def save(result: Result) -> None:
        if file and result.figures():
            result.save_chart(file)
        elif file:
            progress.note("This result has no figure, so no chart is saved.")

    if file:
        charts.check_destination(file)
    return save
