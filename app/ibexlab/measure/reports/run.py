"""The report of one run."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ibexlab.presentation import Block, Facts, Text, Tone, hex_text

if TYPE_CHECKING:
    from ibexlab.measure.result import RunResult


def run_report(result: RunResult) -> Iterator[Block]:
    yield Facts(_rows(result))


def _rows(result: RunResult) -> Iterator[tuple[str, object]]:
    yield "status", Text(result.status, Tone.GOOD if result.status == "ok" else Tone.BAD)
    if result.error:
        yield "cause", result.error.message
    if result.status in ("ok", "failed"):
        yield from _output_rows(result)

    if result.cycles is None:
        yield "cycles", f"not measured: {result.not_measured}"
    else:
        megahertz = result.provenance.clock_hz / 1e6
        yield (
            "cycles",
            Text(f"{result.cycles:,}  ({result.ns:,.0f} ns at {megahertz:g} MHz)", Tone.STRONG),
        )
    if result.window_count > 1:
        yield from ((f"  {window.name}", f"{window.cycles:,}") for window in result.windows)
    if change := result.change:
        sizes = f"{change.code_bytes:+,} bytes of code, {change.data_bytes:+,} of data"
        yield "change", f"{change.cycles:+,} cycles, {sizes}, since the previous build"
    if result.runs > 1:
        yield "chunks", f"{result.runs:,}"
    if result.log:
        yield "log", result.log.rstrip("\n")
    yield from (("note", Text(warning.message, Tone.WARNING)) for warning in result.warnings)
    origin = result.provenance
    yield "target", f"{'simulated' if origin.simulated else 'measured'} on {origin.core}"


def _output_rows(result: RunResult) -> Iterator[tuple[str, object]]:
    comparison = result.comparison
    if comparison and not comparison.match and comparison.expected is not None:
        yield "output", hex_text(result.output, comparison.expected)
        yield "expected", hex_text(comparison.expected, result.output)
    else:
        yield from ((name, hex_text(content)) for name, content in result.fields.items())
    if comparison:
        label, style = ("match", Tone.GOOD) if comparison.match else ("MISMATCH", Tone.BAD)
        yield label, Text(comparison.summary, style)
