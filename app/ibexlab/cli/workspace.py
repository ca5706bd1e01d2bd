"""The commands that run no experiment: `list` and `new`."""

from __future__ import annotations

import shlex
from pathlib import Path
from typing import Annotated, Any

import typer

from ibexlab import installation
from ibexlab.cli.command import Report, command
from ibexlab.experiment.experiment import Experiment, bundled_experiments, open_experiment
from ibexlab.experiment.parameters import defaults
from ibexlab.experiment.starters import create_experiment
from ibexlab.presentation import Facts, Table, Text


@command
def list_experiments(
    experiment: Annotated[
        str | None, typer.Argument(metavar="[EXP]", help="Show this one's parameters and fields.")
    ] = None,
) -> Report:
    """List the bundled experiments, or describe one."""
    found = [open_experiment(experiment)] if experiment else bundled_experiments()
    summaries = [_summary(each) for each in found]
    if experiment:
        return Report({"experiments": summaries}, lambda: [Facts(_details(summaries[0]))])
    rows = [(summary["name"], summary["description"]) for summary in summaries]
    return Report({"experiments": summaries}, lambda: [Table(["name", "description"], rows)])


def _summary(experiment: Experiment) -> dict[str, Any]:
    manifest, interface = experiment.manifest, experiment.configure().interface
    return {
        "name": experiment.name,
        "path": str(experiment.path),
        "description": manifest.description,
        "parameters": {
            name: {"values": manifest.parameters[name].values, "default": default}
            for name, default in defaults(manifest).items()
        },
        "inputs": {field.name: field.sizes for field in interface.inputs},
        "outputs": {field.name: field.sizes for field in interface.outputs},
        "windows": list(interface.windows),
        "sweeps": {name: sweep.description for name, sweep in manifest.sweeps.items()},
    }


def _details(summary: dict[str, Any]) -> list[tuple[str, object]]:
    rows: list[tuple[str, object]] = [(summary["name"], summary["description"])]
    for name, parameter in summary["parameters"].items():
        rows.append(
            (f"--set {name}", f"{', '.join(parameter['values'])} (default {parameter['default']})")
        )
    rows += [(f"--field {name}", sizes) for name, sizes in summary["inputs"].items()]
    rows += [(f"output {name}", sizes) for name, sizes in summary["outputs"].items()]
    rows.append(("windows", ", ".join(summary["windows"]) or "unnamed"))
    return rows + [(f"sweep {name}", text) for name, text in summary["sweeps"].items()]


@command
def new(
    folder: Annotated[Path, typer.Argument(help="A folder that is new or empty.")],
    template: Annotated[
        str, typer.Option(metavar="NAME", help="c, asm, extension, or a bundled experiment.")
    ] = "c",
) -> Report:
    """Start an experiment from a C or assembly starter, or from a copy of a bundled one."""
    created = create_experiment(folder, template)
    next_step = shlex.join([*installation.command(), "run", str(folder)])
    hint = f"Created {created.path}. Try: {next_step}"
    return Report({"path": str(created.path)}, lambda: [Text(hint)])
