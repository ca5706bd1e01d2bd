"""`ibexlab profile`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from typing import Annotated

import typer
from rich.console import Group, RenderableType

from ibexlab.cli import console
from ibexlab.cli.command import Report, command, verdict
from ibexlab.cli.console import plain
from ibexlab.cli.options import BuildOptions, InputOptions, TargetOptions, assignments, open_session
from ibexlab.errors import InputError
from ibexlab.measure import profile as profiling
from ibexlab.measure.profile import CAUSES, Cost, Difference, Profile, compare_profiles
from ibexlab.progress import Progress


@dataclass(frozen=True)
class _Other:
    """The build to compare with: this one, but for what these options change."""

    against: Annotated[
        str | None, typer.Option(metavar="EXP", help="Compare with another folder or ELF.")
    ] = None
    against_set: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="Compare with another parameter.")
    ] = None
    against_flags: Annotated[
        list[str] | None, typer.Option(metavar="FLAGS", help="Compare with other compiler flags.")
    ] = None

    def options(self, what: BuildOptions) -> BuildOptions | None:
        if self == _Other():
            return None
        base = BuildOptions(self.against, core=what.core) if self.against else what
        chosen = assignments("--set", base.parameters) | assignments(
            "--against-set", self.against_set
        )
        parameters = [f"{name}={value}" for name, value in chosen.items()]
        return replace(base, parameters=parameters, flags=self.against_flags or base.flags)


@command
def profile(
    what: BuildOptions,
    given: InputOptions,
    where: TargetOptions,
    other: _Other,
    progress: Progress,
    window: Annotated[
        str | None, typer.Option(metavar="NAME", help="Profile one window, by name or number.")
    ] = None,
    top: Annotated[int, typer.Option(metavar="N", help="How many lines to show.")] = 15,
) -> Report:
    """Charge every cycle of the windows to an instruction, a line and a function."""

    def measured(options: BuildOptions) -> Profile:
        with open_session(options, where, progress) as session:
            return profiling.profile(session, given.input, fields=given.fields, window=window)

    found = measured(what)
    summary, differences = found.to_json(), None
    if options := other.options(what):
        before = measured(options)
        if before.cycles is None or not before.result.passed:
            raise InputError(
                "The build to compare with gives no valid count.", "Try it with 'run'."
            )
        differences = compare_profiles(before, found)
        summary["comparison"] = {"cycles": before.cycles} | {
            kind: [asdict(row) for row in rows] for kind, rows in differences.items()
        }
    return Report(
        summary,
        lambda: Group(*_headline(found), *_tables(found, differences, top)),
        verdict(found.result.passed and found.cycles is not None),
    )


def _headline(found: Profile) -> Iterator[RenderableType]:
    result = found.result
    rows: list[tuple[str, object]] = [("status", result.status)]
    if result.error:
        rows.append(("cause", result.error.message))
    if result.comparison and not result.comparison.match:
        rows.append(("MISMATCH", plain(result.comparison.summary, "bold red")))
    if found.cycles is None:
        rows.append(("cycles", f"not measured: {result.not_measured}"))
    else:
        rows.append(("cycles", f"{found.cycles:,} in {found.window or 'all windows'}, simulated"))
    rows.append(("peak stack", f"{result.stack_bytes or 0:,} bytes"))
    for instruction, count in found.misaligned.items():
        rows.append(
            (
                "misaligned",
                plain(f"{count:,} x {instruction.text} in {instruction.place}", "yellow"),
            )
        )
    yield console.facts(rows)


def _tables(
    found: Profile, differences: Mapping[str, list[Difference]] | None, top: int
) -> Iterator[RenderableType]:
    if not (total := found.cycles):
        return
    if differences:
        for kind, changes in differences.items():
            cells = ((d.name, f"{d.before:,}", f"{d.after:,}", f"{d.change:+,}") for d in changes)
            yield from ("", console.table([kind, "other", "this", "change"], cells, 3))
        return

    def table(heading: str, costs: Mapping[str, Cost]) -> Iterator[RenderableType]:
        cells = (
            (name, f"{cost.executions:,}", f"{cost.cycles:,}", f"{cost.cycles / total:.1%}")
            for name, cost in costs.items()
        )
        yield from ("", console.table([heading, "instructions", "cycles", "share"], cells, 3))

    yield from table("function", found.functions)
    yield from table("line", dict(list(found.by(lambda i: i.source_line).items())[:top]))
    yield from table("class", found.kinds)
    causes = found.total.causes
    shares = ((name, f"{causes[name]:,}", f"{causes[name] / total:.1%}") for name in CAUSES)
    yield from ("", console.table(["cause", "cycles", "share"], shares, 2))
