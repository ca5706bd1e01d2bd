"""The tables and figures of a timing session."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ibexlab.base.figure import Axis, Figure, Series
from ibexlab.base.presentation import Block, Facts, Table, Text, Tone, hex_text, number
from ibexlab.measure.provenance import Provenance
from ibexlab.measure.timing.trials import Divergence, Histogram
from ibexlab.toolchain.code_map import Instruction

_TEXT_BARS, _TEXT_BAR_WIDTH, _FIGURE_BARS, _ADDRESSES_SHOWN = 12, 40, 200, 10


def spread_table(heading: str, histograms: Mapping[Any, Histogram]) -> Table:
    rows = [(name, *map(number, _spread(each))) for name, each in histograms.items()]
    return Table([heading, "min", "median", "max"], rows)


def address_table(accesses: Sequence[Instruction]) -> Table:
    counts = Counter(access.place for access in accesses).most_common()
    places = {access.place: access.source for access in accesses}
    rows = [(number(amount), text) for text, amount in counts]
    return Table(["instructions", "place"], rows, [places[text] for text, _ in counts])


def about_addresses(accesses: int) -> str:
    return (
        f"For information: the addresses of {accesses:,} loads and stores depend on the input. "
        "That is harmless on this chip, and a leak on one with a cache."
    )


def first_addresses(table: Table, accesses: int) -> Iterator[Block]:
    yield about_addresses(accesses)
    yield replace(table, rows=table.rows[:_ADDRESSES_SHOWN])
    if len(table.rows) > _ADDRESSES_SHOWN:
        yield f"The JSON form lists all {len(table.rows):,} places."


def divergence_facts(divergence: Divergence) -> Facts:
    rows: list[tuple[str, object]] = []
    if found := divergence.instruction:
        rows.append(("runs part at", Text(f"{found.text} in {found.place}", Tone.STRONG)))
        rows.append(("why", f"{divergence.why}, in {divergence.window}"))
    runs = zip("AB", divergence.inputs, divergence.inputs[::-1], divergence.cycles, strict=True)
    for letter, inputs, other, cycles in runs:
        rows.append((f"cycles of {letter}", f"{cycles:,}"))
        rows += [(f"  {name}", hex_text(value, other[name])) for name, value in inputs.items()]
    rows += [("debug", point) for point in divergence.points if point]
    return Facts(rows)


def fit_text(fit: tuple[float, float]) -> str:
    return f"{fit[0]:,.2f} cycles a byte, and {fit[1]:,.0f} besides"


def text_histogram(cycles: Histogram) -> Facts:
    bins = cycles.binned(_TEXT_BARS)
    tallest = max(runs for _, _, runs in bins)
    return Facts(
        (
            f"{low:,}" if low == high else f"{low:,} to {high:,}",
            f"{'#' * -(-runs * _TEXT_BAR_WIDTH // tallest)} {runs:,}",
        )
        for low, high, runs in bins
    )


def histogram(title: str, cycles: Histogram, origin: Provenance) -> Figure:
    bins = cycles.binned(_FIGURE_BARS)
    middles = [low if low == high else (low + high) / 2 for low, high, _ in bins]
    width = bins[0][1] - bins[0][0] + 1
    bars = Series("runs", middles, [runs for _, _, runs in bins], "bars", width)
    name = f"{origin.experiment}-{title}".replace(" ", "-").lower()
    caption = "min {:,} · median {:,} · max {:,}".format(*_spread(cycles))
    return Figure(name, _time_axis(origin), Axis("", "runs"), [bars], caption)


def against_length(
    by_length: Mapping[int, Histogram], fit: tuple[float, float], origin: Provenance
) -> Figure:
    (slope, fixed), lengths = fit, sorted(by_length)
    ends = [lengths[0], lengths[-1]]
    series = [
        Series("median", lengths, [by_length[length].median for length in lengths], "points"),
        Series("fit", ends, [fixed + slope * length for length in ends], "dashes"),
    ]
    axes = Axis("Length", "bytes"), _time_axis(origin)
    return Figure(f"{origin.experiment}-lengths", *axes, series, fit_text(fit))


def _time_axis(origin: Provenance) -> Axis:
    return Axis(f"Time, {origin.kind}", "cycles")


def _spread(cycles: Histogram) -> tuple[int, float, int]:
    return min(cycles), cycles.median, max(cycles)
