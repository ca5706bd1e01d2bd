"""`ibexlab profile`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from typing import Annotated

import typer
from rich.console import Group, RenderableType

from ibexlab.cli import console
from ibexlab.cli.command import Report, command, verdict
from ibexlab.cli.console import plain
from ibexlab.cli.options import BuildOptions, InputOptions, TargetOptions, assignments, open_session
from ibexlab.errors import InputError
from ibexlab.experiment.experiment import open_experiment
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
        chosen = assignments("--set", what.parameters)
        flags = what.flags
        if self.against:  # it keeps the choices that it knows, so that like is compared with like
            experiment = open_experiment(self.against)
            chosen = {n: v for n, v in chosen.items() if n in experiment.manifest.parameters}
            flags = None if experiment.prebuilt else flags
        chosen |= assignments("--against-set", self.against_set)
        return replace(
            what,
            experiment=self.against or what.experiment,
            parameters=[f"{name}={value}" for name, value in chosen.items()],
            flags=self.against_flags or flags,
        )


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
    top: Annotated[int, typer.Option(metavar="N", min=1, help="How many lines to show.")] = 15,
) -> Report:
    """Charge every cycle of the windows to an instruction, a line and a function."""

    def measured(options: BuildOptions) -> Profile:
        with open_session(options, where, progress) as session:
            return profiling.profile(session, given.input, fields=given.fields, window=window)

    found, options = measured(what), other.options(what)
    summary = found.to_json()
    status = verdict(found.result.passed and found.cycles is not None)
    if options is None or found.cycles is None:
        return Report(summary, lambda: Group(_headline(found, None), *_tables(found, top)), status)

    before = measured(options)
    if before.cycles is None or not before.result.passed:
        raise InputError("The build to compare with gives no valid count.", "Try it with 'run'.")
    differences = compare_profiles(before, found)
    summary["comparison"] = {
        "cycles": before.cycles,
        "same_inputs": before.result.inputs == found.result.inputs,
        "provenance": before.result.provenance.to_json(),
        **{kind: [asdict(row) for row in rows] for kind, rows in differences.items()},
    }
    return Report(summary, lambda: Group(_headline(found, before), *_changes(differences)), status)


def _headline(found: Profile, before: Profile | None) -> RenderableType:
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
    if before is not None:
        change = (found.cycles or 0) - (before.cycles or 0)
        rows.append(("this", _described(found)))
        rows.append(("other", f"{_described(before)}: {before.cycles:,} cycles"))
        rows.append(("change", f"{change:+,}"))
        if before.result.inputs != result.inputs:
            rows.append(("warning", plain("The two builds ran on different inputs.", "yellow")))
    if result.stack_bytes is not None:
        rows.append(("peak stack", f"{result.stack_bytes:,} bytes"))
    rows += [("warning", plain(warning.message, "yellow")) for warning in result.warnings]
    for instruction, count in found.misaligned.items():
        text = f"{count:,} x {instruction.text} in {instruction.place}"
        rows.append(("misaligned", plain(text, "yellow")))
    return console.facts(rows)


def _described(found: Profile) -> str:
    built = found.result.provenance
    return " ".join([built.experiment, *(f"{n}={v}" for n, v in built.parameters.items())])


def _changes(differences: Mapping[str, list[Difference]]) -> Iterator[RenderableType]:
    for kind, changes in differences.items():
        cells = ((d.name, f"{d.before:,}", f"{d.after:,}", f"{d.change:+,}") for d in changes)
        yield from ("", console.table([kind, "other", "this", "change"], cells, 3))


def _tables(found: Profile, top: int) -> Iterator[RenderableType]:
    if not (total := found.cycles):
        return

    def table(heading: str, costs: Iterable[tuple[str, Cost]]) -> Iterator[RenderableType]:
        cells = (
            (name, f"{cost.executions:,}", f"{cost.cycles:,}", f"{cost.cycles / total:.1%}")
            for name, cost in costs
        )
        yield from ("", console.table([heading, "instructions", "cycles", "share"], cells, 3))

    lines = found.by(lambda i: (i.source_line, i.file, i.macro))  # two files may have one name
    yield from table("function", found.functions.items())
    yield from table("line", [(key[0], cost) for key, cost in lines.items()][:top])
    yield from table("class", found.kinds.items())
    causes = found.total.causes
    shares = ((name, f"{causes[name]:,}", f"{causes[name] / total:.1%}") for name in CAUSES)
    yield from ("", console.table(["cause", "cycles", "share"], shares, 2))
