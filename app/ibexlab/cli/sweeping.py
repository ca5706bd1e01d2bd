"""`ibexlab sweep` and `ibexlab history`."""

from __future__ import annotations

from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from ibexlab.cli.command import ExitStatus, Report, command, verdict
from ibexlab.cli.options import ExperimentName, InputOptions, TargetOptions, assignments
from ibexlab.errors import InputError
from ibexlab.experiment.experiment import Experiment, open_experiment
from ibexlab.experiment.parameters import describe
from ibexlab.measure import history as kept
from ibexlab.measure.sweep import export
from ibexlab.measure.sweep.engine import SweepOptions, run_sweeps
from ibexlab.measure.sweep.plan import Plan, named_plans, parse_lengths, split_values
from ibexlab.measure.sweep.rows import SweepResult
from ibexlab.presentation import Table
from ibexlab.progress import Progress

_Texts = list[str] | None


@dataclass(frozen=True)
class _Axes:
    name: Annotated[
        _Texts,
        typer.Option("--name", metavar="NAME", help="A sweep of the manifest; * is a wildcard."),
    ] = None
    parameters: Annotated[
        _Texts, typer.Option("--set", metavar="NAME=a,b", help="Values of a parameter; * for all.")
    ] = None
    flags: Annotated[
        _Texts,
        typer.Option("--flags", metavar="FLAGS", help="One set of compiler flags. Repeat it."),
    ] = None
    length: Annotated[
        _Texts, typer.Option(metavar="N,M", help="Lengths of the primary input, in bytes.")
    ] = None
    core: Annotated[_Texts, typer.Option(metavar="A,B", help="Target cores.")] = None
    window: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The window to count per block, byte and baseline."),
    ] = None
    area: Annotated[
        bool, typer.Option("--area", help="Add the gate equivalents of each cell's core.")
    ] = False
    baseline: Annotated[
        _Texts,
        typer.Option(metavar="NAME=VALUE", help="Compare with the cells that have this value."),
    ] = None

    def plans(self, experiment: Experiment) -> list[Plan]:
        """The named sweeps with the other options laid over them, or one of those alone."""
        named = [plan for name in self.name or [] for plan in named_plans(experiment, name)]
        values = {
            name: split_values(experiment, name, text)
            for name, text in assignments("--set", self.parameters).items()
        }
        return [
            replace(
                plan,
                parameters={**plan.parameters, **values},
                flags=self.flags or plan.flags,
                lengths=parse_lengths(",".join(self.length or [])) or plan.lengths,
                cores=",".join(self.core).split(",") if self.core else plan.cores,
                area=self.area or plan.area,
                window=self.window or plan.window,
                baseline=assignments("--baseline", self.baseline) or plan.baseline,
            )
            for plan in named or [Plan()]
        ]


@command
def sweep(
    experiment: ExperimentName,
    axes: _Axes,
    given: InputOptions,
    where: TargetOptions,
    progress: Progress,
    out: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Export as .csv, .md, .tex, .json or .svg. Repeat it."),
    ] = None,
    jobs: Annotated[int | None, typer.Option(metavar="N", help="Cells at a time.")] = None,
    resume: Annotated[
        bool, typer.Option("--resume/--restart", help="Use the cells that a stopped sweep saved.")
    ] = True,
) -> Report:
    """Verify and time a matrix of parameters, flags, input lengths and cores."""
    opened = open_experiment(experiment)
    for path in out or []:
        export.check_destination(path)
    options = SweepOptions(
        where.target,
        given.input,
        given.fields,
        where.seed,
        where.max_cycles,
        where.rng,
        where.secure_send,
        jobs,
        resume,
    )
    results = run_sweeps(opened, axes.plans(opened), options, progress)
    summary = export.as_json(results)
    status = _exit_status(results)
    if status is ExitStatus.INTERRUPTED:
        progress.note("Stopped, and nothing exported. The same command resumes the sweep.")
    elif status is not ExitStatus.BAD_INPUT:
        for path in out or []:
            export.export(results, path)
    elif out:  # a typing error should not replace a good table
        progress.note("No cell ran, so nothing is exported.")
    blocks = (block for result in results for block in result.present())
    return Report(summary, lambda: blocks, status)


def _exit_status(results: list[SweepResult]) -> ExitStatus:
    if not all(result.complete for result in results):
        return ExitStatus.INTERRUPTED
    if all(row.measurement.status == "error" for result in results for row in result.rows):
        return ExitStatus.BAD_INPUT  # nothing ran, so there is no verdict
    return verdict(all(result.ok for result in results))


@command
def history(
    experiment: Annotated[str | None, typer.Argument(metavar="[EXP]")] = None,
    limit: Annotated[int, typer.Option(metavar="N", help="How many runs to show.")] = 20,
) -> Report:
    """Show the latest runs, of all experiments or of one."""
    if not 0 < limit < 1 << 63:
        raise InputError(f"Cannot show {limit} runs.", "Ask for one or more.")
    entries = kept.recent(open_experiment(experiment).path if experiment else None, limit)
    headings = [
        "time",
        "experiment",
        "parameters",
        "target",
        "image",
        "status",
        "cycles",
        "code (B)",
    ]
    return Report(
        {"runs": [entry.to_json() for entry in entries]},
        lambda: [Table(headings, map(_history_row, entries), 2) if entries else "No runs yet."],
    )


def _history_row(entry: kept.Entry) -> list[str]:
    run, origin = entry.details, entry.details["provenance"]
    return [
        f"{datetime.fromisoformat(entry.time).astimezone():%Y-%m-%d %H:%M:%S}",
        origin["experiment"],
        describe(origin["parameters"]),
        origin["target"],
        origin["image_hash"][:8],
        entry.status,
        "" if run["cycles"] is None else f"{run['cycles']:,}",
        f"{run['code_bytes']:,}",
    ]
