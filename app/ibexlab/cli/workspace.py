"""The commands that run no experiment: `list` and `new`."""

from __future__ import annotations

import shlex
from itertools import groupby
from pathlib import Path
from typing import Annotated

import typer

from ibexlab.base import installation
from ibexlab.base.options import Option, SwitchOption
from ibexlab.base.presentation import Table, Text, Tone
from ibexlab.cli.command import Report, command
from ibexlab.experiment.cores import described_options
from ibexlab.experiment.experiment import bundled_experiments, open_experiment
from ibexlab.experiment.starters import create_experiment


@command
def list_(
    experiment: Annotated[
        str | None, typer.Argument(metavar="[EXP]", help="Show this one's parameters and fields.")
    ] = None,
    cores: Annotated[bool, SwitchOption("Describe the options of --core instead.")] = False,
) -> Report:
    if cores:
        return _list_core_options(experiment)
    found = [open_experiment(experiment)] if experiment else bundled_experiments()
    summary = {"experiments": [each.to_json() for each in found]}
    if experiment:
        hint = Text("Choose with --set NAME=VALUE, and --field NAME=DATA.", Tone.QUIET)
        return Report(summary, lambda: [*found[0].present(), hint])
    rows = [(each.name, each.manifest.description) for each in found]
    return Report(summary, lambda: [Table(["name", "description"], rows)])


def _list_core_options(experiment: str | None) -> Report:
    options = described_options(open_experiment(experiment).manifest if experiment else None)
    rows = [
        ("" if index else group, option.name, option.description)
        for group, members in groupby(options, lambda option: option.group)
        for index, option in enumerate(members)
    ]
    hint = Text("Put each after a +, as in --core ibex+zkn+mem256k.", Tone.QUIET)
    summary = {"core_options": [option._asdict() for option in options]}
    return Report(summary, lambda: [Table(["group", "option", "adds"], rows), hint])


@command
def new(
    folder: Annotated[Path, typer.Argument(help="A folder that is new or empty.")],
    template: Annotated[
        str, Option("c, asm, extension, coprocessor, or a bundled experiment.")
    ] = "c",
) -> Report:
    created = create_experiment(folder, template)
    next_step = shlex.join([*installation.command(), "run", str(folder)])
    hint = f"Created {created.path}. Try: {next_step}"
    return Report({"path": str(created.path)}, lambda: [Text(hint)])
