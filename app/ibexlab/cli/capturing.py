"""`ibexlab capture` and `ibexlab export`. NumPy and Zarr load only when these run."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ibexlab import files
from ibexlab.cli.command import ExitStatus, Report, command, verdict
from ibexlab.cli.options import (
    BuildOptions,
    InputOptions,
    Jobs,
    TargetOptions,
    Vary,
    assignments,
    open_session,
)
from ibexlab.errors import InputError
from ibexlab.presentation import Block, Facts, Text, Tone
from ibexlab.progress import Progress
from ibexlab.traces.plan import DEFAULT_NOISE, KINDS, PROBE, RANDOM, CapturePlan, parse_span

if TYPE_CHECKING:
    from ibexlab.traces.setup import Setup

_Texts = list[str] | None


@dataclass(frozen=True)
class _PlanOptions:
    plan: Annotated[str, typer.Option(metavar="KIND", help=f"{', '.join(KINDS)}.")] = RANDOM
    vary: Vary = None
    inputs: Annotated[
        Path | None, typer.Option(metavar="FILE", help="One hex input a line, or a CSV of fields.")
    ] = None
    window: Annotated[
        str | None, typer.Option(metavar="NAME", help="The window to capture, by name or number.")
    ] = None
    cycles: Annotated[str, typer.Option(metavar="A:B", help="Only these of its cycles.")] = ":"
    decimate: Annotated[
        int, typer.Option(metavar="N", help="Keep the mean of every N samples.")
    ] = 1
    scope: Annotated[
        str, typer.Option("--scope", metavar="NAME[:ADDRESS]", help="sim is the simulated probe.")
    ] = PROBE
    scope_option: Annotated[
        _Texts, typer.Option(metavar="NAME=VALUE", help="A setting of the scope's driver.")
    ] = None
    noise: Annotated[
        float, typer.Option(metavar="SIGMA", help="The probe's noise, in bit flips.")
    ] = DEFAULT_NOISE
    weight: Annotated[
        _Texts, typer.Option(metavar="SIGNAL=W", help="The weight of one of the probe's signals.")
    ] = None

    def to_plan(self, given: InputOptions) -> CapturePlan:
        try:
            weights = {
                name: float(text) for name, text in assignments("--weight", self.weight).items()
            }
        except ValueError as error:
            raise InputError(f"A weight is no number: {error}.") from error
        first, end = parse_span(self.cycles, "cycles")
        return CapturePlan(
            kind=self.plan,
            vary=tuple(self.vary or ()),
            input=given.input,
            fields=given.fields,
            inputs_file=self.inputs,
            window=self.window,
            first_cycle=first,
            end_cycle=end,
            decimate=self.decimate,
            scope=self.scope,
            scope_options=assignments("--scope-option", self.scope_option),
            noise=self.noise,
            weights=weights,
        )


@command
def capture(
    what: BuildOptions,
    given: InputOptions,
    where: TargetOptions,
    how: _PlanOptions,
    context: typer.Context,
    progress: Progress,
    traces: Annotated[
        int | None, typer.Option(metavar="N", help="How many rows in all (default: 1000).")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A new folder for the campaign.")
    ] = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Continue or extend the campaign.")
    ] = False,
    check: Annotated[
        bool, typer.Option("--check", help="Only run the known answer and the pilot traces.")
    ] = False,
    jobs: Jobs = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Simulate on this Dask cluster.")
    ] = None,
    max_faults: Annotated[
        int, typer.Option(metavar="N", help="Stop after this many wrong runs in a row.")
    ] = 10,
    board: Annotated[
        str | None, typer.Option(metavar="NAME", help="Show how to wire this board to the scope.")
    ] = None,
) -> Report:
    """Capture power traces, with the simulated probe or an oscilloscope."""
    from ibexlab.cli.resuming import require_no_conflict
    from ibexlab.traces import capture as engine
    from ibexlab.traces.store import Campaign
    from ibexlab.traces.wiring import wiring

    def announce(setup: Setup) -> None:
        for label, text in _setup_rows(setup):
            progress.note(f"{label}: {text}")

    plan = how.to_plan(given)
    wires = wiring(board, plan.scope, plan.scope_options) if board else []
    for wire in wires:  # before anything is contacted, which fails without them
        progress.note(f"wire {wire.signal}: {wire.board} -> {wire.scope}")
    options = engine.CaptureOptions(
        traces, jobs, scheduler, max_faults, None if check else announce
    )
    if check:
        with open_session(what, where, progress) as session:
            setup = engine.check_setup(session, plan, options, out)
        summary = setup.to_json() | {"wiring": [wire._asdict() for wire in wires]}
        origin = setup.answer.result.provenance
        summary["provenance"] = origin.to_json()
        rows = [*origin.facts(), *_setup_rows(setup)]
        return Report(summary, lambda: [Facts(rows)], verdict(not setup.faults))
    if out is None:
        raise InputError("The campaign needs a folder.", "Name a new one with --out DIR.")

    files.clear_drafts(out)
    if resume and out.exists() and any(out.glob("*")):
        require_no_conflict(Campaign(out), _typed_options(context), what, where, plan)
        done = engine.resume(out, options, where.target, progress, secure_send=where.secure_send)
    else:
        with open_session(what, where, progress) as session:
            done = engine.capture(session, out, plan, options)

    status = (
        ExitStatus.INTERRUPTED if done.ending == "stopped" else verdict(not done.campaign.faults)
    )
    return Report(done.to_json(), done.present, status)


def _typed_options(context: typer.Context) -> set[str]:
    sources = {name: context.get_parameter_source(name) for name in context.params}
    return {name for name, source in sources.items() if source and source.name == "COMMANDLINE"}


def _setup_rows(setup: Setup) -> list[tuple[str, str]]:
    answer = setup.answer
    return [
        ("known answer", "matches the reference" if answer.result.match else "ran, unchecked"),
        ("window", f"{answer.window_name}, {answer.cycles:,} cycles, {setup.samples:,} samples"),
        (
            "estimate",
            f"{setup.traces:,} traces in {timedelta(seconds=round(setup.seconds))}, "
            f"{setup.disk_bytes / 1e6:,.1f} MB",
        ),
        *(("warning", warning) for warning in setup.warnings),
    ]


@command
def export(
    campaign: Annotated[Path, typer.Argument(metavar="DIR")],
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Ends in .trs, .h5 or .npz.")],
    progress: Progress,
    with_faults: Annotated[
        bool, typer.Option("--with-faults", help="Also the rows whose run went wrong.")
    ] = False,
) -> Report:
    """Export a campaign as Riscure TRS, HDF5 or NPZ."""
    from ibexlab.traces.export import export_traces
    from ibexlab.traces.store import Campaign

    opened = Campaign(campaign)
    count = export_traces(opened, file, with_faults=with_faults, progress=progress)
    left_out, samples = opened.rows - count, opened.width(faults=with_faults)
    summary = {"file": str(file), "traces": count, "samples": samples, "left_out": left_out}
    rows = [
        ("file", file),
        ("traces", f"{count:,}, and {left_out:,} faults left out"),
        ("origin", opened.notice),
        *opened.settings(),
    ]
    blocks: list[Block] = [Facts(rows), *(Text(text, Tone.WARNING) for text in opened.warnings)]
    return Report(summary | opened.origin_json(), lambda: blocks)
