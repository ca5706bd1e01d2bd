"""`ibexlab time`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Group, RenderableType

from ibexlab.cli import console
from ibexlab.cli.command import ExitStatus, Report, command, verdict
from ibexlab.cli.console import marked_hex, plain
from ibexlab.cli.options import BuildOptions, InputOptions, Jobs, TargetOptions, Vary, open_session
from ibexlab.files import require_writable
from ibexlab.measure.sweep.plan import parse_lengths
from ibexlab.measure.timing.engine import time_runs
from ibexlab.measure.timing.inputs import TimingPlan
from ibexlab.measure.timing.summary import Divergence, Histogram, Timing
from ibexlab.progress import Progress

_BARS, _BAR_WIDTH, _ACCESSES_SHOWN = 12, 40, 10


@command
def time(
    what: BuildOptions,
    given: InputOptions,
    where: TargetOptions,
    progress: Progress,
    runs: Annotated[
        int | None, typer.Option(metavar="N", help="How many inputs to try (default: 1000).")
    ] = None,
    vary: Vary = None,
    length: Annotated[
        list[str] | None, typer.Option(metavar="N,M", help="Lengths of the primary input.")
    ] = None,
    inputs: Annotated[
        Path | None, typer.Option(metavar="FILE", help="One hex input a line, or a CSV of fields.")
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Save every run as CSV.")] = None,
    jobs: Jobs = None,
) -> Report:
    """Find out whether the cycle count depends on the input, and at which instruction."""
    if out:
        require_writable(out)
    lengths = parse_lengths(",".join(length or []))
    plan = TimingPlan(runs, vary or (), lengths, inputs, given.input, given.fields, jobs)
    with open_session(what, where, progress) as session:
        timing = time_runs(session, plan)
    if out:
        timing.save_csv(out)
    status = verdict(timing.ok) if timing.complete else ExitStatus.INTERRUPTED
    return Report(timing.to_json(), lambda: Group(*_shown(timing)), status)


def _shown(timing: Timing) -> Iterator[RenderableType]:
    yield plain(timing.verdict, "green" if timing.ok else "bold red")
    if not timing.complete:
        yield plain("The session was stopped early.", "yellow")
    if timing.first_fault:
        yield plain(f"{timing.faults:,} runs went wrong. {timing.first_fault.message}", "red")
    if not timing.total:
        return

    windows = timing.windows if len(timing.windows) > 1 else {}
    yield from ("", _spread_table("window", [*windows.items(), ("total", timing.total)]))
    if fit := timing.fit:
        yield from ("", _spread_table("length", sorted(timing.by_length.items())))
        yield f"Fitted: {fit[0]:,.2f} cycles a byte, and {fit[1]:,.0f} besides."
    elif len(timing.total) > 1:
        yield from ("", console.facts(_bars(timing.total)))
    if timing.divergence:
        yield from ("", console.facts(_divergence_rows(timing.divergence)))
    if timing.moving_accesses:
        yield ""
        yield (
            f"For information: the addresses of {len(timing.moving_accesses):,} loads and stores "
            "depend on the input. That is harmless on this chip, and a leak on one with a cache."
        )
        places = Counter(access.place for access in timing.moving_accesses)
        yield console.facts((f"{n:>5}", place) for place, n in places.most_common(_ACCESSES_SHOWN))
        if len(places) > _ACCESSES_SHOWN:
            yield f"--json lists all {len(places):,} places."


def _spread_table(heading: str, spreads: Iterable[tuple[object, Histogram]]) -> RenderableType:
    rows = ((name, f"{min(h):,}", f"{h.median:,}", f"{max(h):,}") for name, h in spreads)
    return console.table([heading, "min", "median", "max"], rows, 3)


def _bars(histogram: Histogram) -> Iterator[tuple[str, str]]:
    bins = histogram.binned(_BARS)
    tallest = max(runs for _, _, runs in bins)
    for low, high, runs in bins:
        label = f"{low:,}" if low == high else f"{low:,} to {high:,}"
        yield label, f"{'#' * -(-runs * _BAR_WIDTH // tallest)} {runs:,}"


def _divergence_rows(divergence: Divergence) -> Iterator[tuple[str, object]]:
    if found := divergence.instruction:
        yield "runs part at", plain(f"{found.text} in {found.place}", "bold")
        yield "why", f"{divergence.why}, in {divergence.window}"
    for inputs, other, cycles in zip(
        divergence.inputs, divergence.inputs[::-1], divergence.cycles, strict=True
    ):
        yield "cycles", f"{cycles:,}"
        yield from ((f"  {name}", marked_hex(value, other[name])) for name, value in inputs.items())
