"""The report of a timing session."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from ibexlab.measure.provenance import given_facts
from ibexlab.presentation import Block, Facts, Table, Text, Tone, hex_text

if TYPE_CHECKING:
    from ibexlab.measure.timing.summary import Divergence, Histogram, Timing

_BARS, _BAR_WIDTH, _ACCESSES_SHOWN = 12, 40, 10


def timing_report(timing: Timing) -> Iterator[Block]:
    yield Text(timing.verdict, Tone.GOOD if timing.ok else Tone.BAD)
    if not timing.complete:
        yield Text("The session was stopped early.", Tone.WARNING)
    if timing.first_fault:
        yield Text(f"{timing.faults:,} runs went wrong. {timing.first_fault.message}", Tone.BAD)
    yield from (Text(f"warning: {warning.message}", Tone.WARNING) for warning in timing.warnings)
    if timing.total:
        yield from _counts(timing)
    yield from ("", Facts([*given_facts(timing.given), *timing.provenance.facts()]))


def _counts(timing: Timing) -> Iterator[Block]:
    windows = timing.windows if len(timing.windows) > 1 else {}
    yield from ("", _spread_table("window", [*windows.items(), ("total", timing.total)]))
    if fit := timing.fit:
        yield from ("", _spread_table("length", sorted(timing.by_length.items())))
        yield f"Fitted: {fit[0]:,.2f} cycles a byte, and {fit[1]:,.0f} besides."
    elif len(timing.total) > 1:
        yield from ("", Facts(_bars(timing.total)))
    if timing.divergence:
        yield from ("", Facts(_divergence_rows(timing.divergence)))
    if timing.moving_accesses:
        yield ""
        yield (
            f"For information: the addresses of {len(timing.moving_accesses):,} loads and stores "
            "depend on the input. That is harmless on this chip, and a leak on one with a cache."
        )
        places = Counter(access.place for access in timing.moving_accesses)
        yield Facts((f"{n:>5}", place) for place, n in places.most_common(_ACCESSES_SHOWN))
        if len(places) > _ACCESSES_SHOWN:
            yield f"The JSON form lists all {len(places):,} places."


def _spread_table(heading: str, spreads: Iterable[tuple[object, Histogram]]) -> Block:
    rows = ((name, f"{min(h):,}", f"{h.median:,}", f"{max(h):,}") for name, h in spreads)
    return Table([heading, "min", "median", "max"], rows, 3)


def _bars(histogram: Histogram) -> Iterator[tuple[str, str]]:
    bins = histogram.binned(_BARS)
    tallest = max(runs for _, _, runs in bins)
    for low, high, runs in bins:
        label = f"{low:,}" if low == high else f"{low:,} to {high:,}"
        yield label, f"{'#' * -(-runs * _BAR_WIDTH // tallest)} {runs:,}"


def _divergence_rows(divergence: Divergence) -> Iterator[tuple[str, object]]:
    if found := divergence.instruction:
        yield "runs part at", Text(f"{found.text} in {found.place}", Tone.STRONG)
        yield "why", f"{divergence.why}, in {divergence.window}"
    for inputs, other, cycles in zip(
        divergence.inputs, divergence.inputs[::-1], divergence.cycles, strict=True
    ):
        yield "cycles", f"{cycles:,}"
        yield from ((f"  {name}", hex_text(value, other[name])) for name, value in inputs.items())
