"""Options that several commands have."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from ibexlab.chip.core import Core
from ibexlab.errors import InputError
from ibexlab.experiment.experiment import open_experiment
from ibexlab.measure.session import Session
from ibexlab.progress import Progress
from ibexlab.targets import SIMULATOR

_WARNINGS_SHOWN = 30

ExperimentName = Annotated[
    str,
    typer.Argument(
        metavar="EXP",
        help="A folder of sources, a bundled experiment, an ELF, or a folder of VMEM images.",
    ),
]
CoreName = Annotated[
    str, typer.Option("--core", metavar="CORE", help="ibex, and options such as +zkn.")
]
ExtensionsOf = Annotated[
    str | None,
    typer.Option("--experiment", metavar="EXP", help="Whose own extensions --core may name."),
]
TargetAddress = Annotated[
    str, typer.Option("--target", metavar="TARGET", help="sim, serial:PORT or pynq:HOST.")
]
Jobs = Annotated[
    int | None, typer.Option(metavar="N", help="Simulators at a time (default: one a processor).")
]
Vary = Annotated[
    list[str] | None,
    typer.Option(metavar="FIELD", help="A field or range to vary, as in sk[0:768]. Repeat it."),
]


def named_core(name: str, experiment: str | None) -> Core:
    return open_experiment(experiment).core(name) if experiment else Core.parse(name)


def assignments(option: str, texts: Sequence[str] | None) -> dict[str, str]:
    """The NAME=VALUE arguments of one option."""
    values: dict[str, str] = {}
    for text in texts or []:
        name, equals, value = text.partition("=")
        if not equals:
            raise InputError(f"{option} {text} has no value.", f"Write {option} NAME=VALUE.")
        if name.strip() in values:
            raise InputError(f"{option} gives {name} twice.", "Leave one out.")
        values[name.strip()] = value.strip()
    return values


@dataclass(frozen=True)
class BuildOptions:
    experiment: ExperimentName
    parameters: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="Choose a parameter. May be repeated."),
    ] = None
    flags: Annotated[
        list[str] | None,
        typer.Option("--flags", metavar="FLAGS", help="More compiler flags, as in --flags=-Os."),
    ] = None
    core: CoreName = "ibex"


@dataclass(frozen=True)
class TargetOptions:
    target: TargetAddress = SIMULATOR
    seed: Annotated[
        int, typer.Option(metavar="N", help="From which every random choice follows.")
    ] = 0
    max_cycles: Annotated[
        int | None,
        typer.Option(metavar="N", help="End a run after this many cycles (default: 100 million)."),
    ] = None
    rng: Annotated[
        str, typer.Option(metavar="seeded|zero", help="zero makes proact_random() give zeros.")
    ] = "seeded"
    secure_send: Annotated[
        bool, typer.Option("--secure-send", help="Read the program back after uploading it.")
    ] = False


@dataclass(frozen=True)
class InputOptions:
    input: Annotated[
        str | None,
        typer.Option("--input", metavar="DATA", help="The primary input: hex text, or @FILE."),
    ] = None
    field: Annotated[
        list[str] | None,
        typer.Option("--field", metavar="NAME=DATA", help="Another input. May be repeated."),
    ] = None

    @property
    def fields(self) -> dict[str, str]:
        return assignments("--field", self.field)


def open_session(
    what: BuildOptions, where: TargetOptions, progress: Progress, waves: Path | None = None
) -> Session:
    """A session whose program is built, with the compiler's warnings shown."""
    session = Session(
        what.experiment,
        parameters=assignments("--set", what.parameters),
        flags=what.flags or (),
        core=what.core,
        target=where.target,
        seed=where.seed,
        max_cycles=where.max_cycles,
        rng=where.rng,
        secure_send=where.secure_send,
        waves=waves,
        progress=progress,
    )
    diagnostics = session.build().diagnostics
    for diagnostic in diagnostics[:_WARNINGS_SHOWN]:
        progress.note(f"{diagnostic.severity}: {diagnostic}")
    if rest := len(diagnostics[_WARNINGS_SHOWN:]):
        progress.note(f"And {rest:,} more. The command build lists every warning with --json.")
    return session
