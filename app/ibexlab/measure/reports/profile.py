"""The report of a profile, and of two side by side."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING

from ibexlab.presentation import Block, Facts, Table, Text, Tone

if TYPE_CHECKING:
    from ibexlab.measure.profile import Cost, Difference, Profile

LINES_SHOWN = 15
_NO_LINES = "none: the code is a library's, was built without -g, or its sources have moved"


def profile_report(found: Profile, top: int = LINES_SHOWN) -> Iterator[Block]:
    yield _headline(found, None)
    yield from _tables(found, top)


def comparison_report(
    before: Profile, after: Profile, differences: Mapping[str, list[Difference]]
) -> Iterator[Block]:
    yield _headline(after, before)
    for kind, changes in differences.items():
        cells = ((d.name, f"{d.before:,}", f"{d.after:,}", f"{d.change:+,}") for d in changes)
        yield from ("", Table([kind, "other", "this", "change"], cells, 3))


def _headline(found: Profile, before: Profile | None) -> Block:
    result = found.result
    rows: list[tuple[str, object]] = [("status", result.status)]
    if result.error:
        rows.append(("cause", result.error.message))
    if result.comparison and not result.comparison.match:
        rows.append(("MISMATCH", Text(result.comparison.summary, Tone.BAD)))
    if found.cycles is None:
        rows.append(("cycles", f"not measured: {result.not_measured}"))
    else:
        rows.append(("cycles", f"{found.cycles:,} in {found.window or 'all windows'}, simulated"))
    if before is not None:
        change = (found.cycles or 0) - (before.cycles or 0)
        rows.append(("this", _described(found, before)))
        rows.append(("other", f"{_described(before, found)}: {before.cycles:,} cycles"))
        rows.append(("change", f"{change:+,}"))
        if before.result.inputs != result.inputs:
            rows.append(("warning", Text("The two builds ran on different inputs.", Tone.WARNING)))
    if result.stack_bytes is not None:
        rows.append(("peak stack", f"{result.stack_bytes:,} bytes"))
    rows += [("warning", Text(warning.message, Tone.WARNING)) for warning in result.warnings]
    for instruction, count in found.misaligned.items():
        text = f"{count:,} x {instruction.text} in {instruction.place}"
        rows.append(("misaligned", Text(text, Tone.WARNING)))
    if found.instructions and not any(instruction.file for instruction in found.instructions):
        rows.append(("lines", _NO_LINES))
    rows += result.provenance.facts()
    if before is not None:
        theirs = before.result.provenance.facts()
        rows += [(f"other {name}", text) for name, text in theirs if (name, text) not in rows]
    return Facts(rows)


def _described(found: Profile, other: Profile) -> str:
    """With the flags that the other build lacks, but for the macros, which parameters give."""
    built, theirs = found.result.provenance, other.result.provenance
    flags = Counter(built.flags) - Counter(theirs.flags)
    own = [f for f in flags if built.parameters == theirs.parameters or not f.startswith("-D")]
    return " ".join([built.experiment, *(f"{n}={v}" for n, v in built.parameters.items()), *own])


def _tables(found: Profile, top: int) -> Iterator[Block]:
    if not (total := found.cycles):
        return

    def table(heading: str, costs: Iterable[tuple[str, Cost]]) -> Iterator[Block]:
        cells = (
            (name, f"{cost.executions:,}", f"{cost.cycles:,}", f"{cost.cycles / total:.1%}")
            for name, cost in costs
        )
        yield from ("", Table([heading, "instructions", "cycles", "share"], cells, 3))

    lines = found.by(lambda i: (i.source_line, i.file, i.macro))  # two files may have one name
    yield from table("function", found.functions.items())
    yield from table("line", [(key[0], cost) for key, cost in lines.items()][:top])
    yield from table("class", found.kinds.items())
    shares = (
        (name, f"{cycles:,}", f"{cycles / total:.1%}") for name, cycles in found.causes.items()
    )
    yield from ("", Table(["cause", "cycles", "share"], shares, 2))
