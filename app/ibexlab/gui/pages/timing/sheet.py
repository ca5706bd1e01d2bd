"""A still picture of a timing session, taken on the thread on which the session grows."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from ibexlab.base.figure import Axis, Figure, Series
from ibexlab.gui.widgets.table import Entry, Heading
from ibexlab.measure.timing.summary import Timing
from ibexlab.measure.timing.trials import Histogram

SPREAD_HEADINGS = (Heading("of"), *(Heading(n, numeric=True) for n in ("min", "median", "max")))
_MAX_BARS = 200


@dataclass(frozen=True)
class Snapshot:
    figures: Mapping[str, Figure]
    """By title. Empty while no run has been measured."""
    spreads: Sequence[Sequence[Entry]]
    simulated: bool = True


def snapshot_of(timing: Timing) -> Snapshot:
    if not timing.total:
        return Snapshot({}, ())
    origin = "simulated" if timing.provenance.simulated else "measured"
    stem = timing.provenance.experiment
    histograms = dict(timing.windows)
    if len(histograms) != 1:
        histograms = {"All windows": timing.total, **histograms}
    figures = {
        title: _histogram(f"{stem}-{title}".replace(" ", "-").lower(), found, origin)
        for title, found in histograms.items()
    }
    if fit := timing.fit:
        figures = {
            "Against length": _against_length(f"{stem}-lengths", timing, fit, origin),
            **figures,
        }
        histograms |= {f"{n:,} bytes": timing.by_length[n] for n in sorted(timing.by_length)}
    if timing.divergence and timing.divergence.instruction:
        figures = {name: replace(each, hint="Click for the line") for name, each in figures.items()}
    spreads = [
        [Entry(title), *(Entry(f"{value:,}", value) for value in _spread(found))]
        for title, found in histograms.items()
    ]
    return Snapshot(figures, spreads, timing.provenance.simulated)


def _spread(histogram: Histogram) -> tuple[int, float, int]:
    return min(histogram), histogram.median, max(histogram)


def _histogram(name: str, histogram: Histogram, origin: str) -> Figure:
    bins = histogram.binned(_MAX_BARS)
    middles = [low if low == high else (low + high) / 2 for low, high, _ in bins]
    width = bins[0][1] - bins[0][0] + 1
    bars = Series("runs", middles, [runs for _, _, runs in bins], "bars", width)
    caption = "min {:,} · median {:,} · max {:,}".format(*_spread(histogram))
    axes = Axis(f"Time, {origin}", "cycles"), Axis("", "runs")
    return Figure(name, *axes, [bars], caption)


def _against_length(name: str, timing: Timing, fit: tuple[float, float], origin: str) -> Figure:
    (slope, fixed), lengths = fit, sorted(timing.by_length)
    ends = [lengths[0], lengths[-1]]
    series = [
        Series("median", lengths, [timing.by_length[n].median for n in lengths], "points"),
        Series("fit", ends, [fixed + slope * length for length in ends], "dashes"),
    ]
    caption = f"{slope:,.2f} cycles a byte, and {fixed:,.0f} besides"
    axes = Axis("Length", "bytes"), Axis(f"Time, {origin}", "cycles")
    return Figure(name, *axes, series, caption)
