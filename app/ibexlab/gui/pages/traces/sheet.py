"""Still pictures of a set-up and of a campaign. Only jobs import this, since it needs NumPy."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta

import numpy as np
from numpy.typing import NDArray

from ibexlab.gui.widgets.basics import count
from ibexlab.gui.widgets.figure import Axis, Figure, Series
from ibexlab.traces.analysis.ttest import Curve
from ibexlab.traces.live import Live
from ibexlab.traces.plan import PROBE
from ibexlab.traces.setup import Setup
from ibexlab.traces.store import Campaign

_PILOTS_SHOWN = 3
_SAMPLES = Axis("Time", "samples")


@dataclass(frozen=True)
class Chart:
    figure: Figure
    caption: str
    by_sample: bool = True
    """Whether a place along x is a sample, and so has a line of source."""


@dataclass(frozen=True)
class Checked:
    headline: str
    facts: str
    warnings: Sequence[str]
    pilots: Figure


@dataclass(frozen=True)
class Overview:
    campaign: Campaign
    """For its settings and its sources. While it is captured, its count of rows lags."""
    rows: int
    faults: int
    charts: Mapping[str, Chart]

    @property
    def planned(self) -> int:
        return int(self.campaign.details["planned"])

    @property
    def probed(self) -> bool:
        return bool(self.campaign.details["plan"]["scope"] == PROBE)

    @property
    def summary(self) -> str:
        part = f"{self.rows:,} of " * (self.rows < self.planned)
        traces = part + count(max(self.rows, self.planned), "trace")
        faults = f", {count(self.faults, 'fault')}" if self.faults else ""
        return f"{self.campaign.folder.name} · {traces}{faults}"

    @property
    def subject(self) -> str:
        """What was captured, which need not be what the window has open."""
        details = self.campaign.details
        snapshot = details["snapshot"]
        chosen = (f"{name}={value}" for name, value in snapshot["parameters"].items())
        parts = [
            details["plan"]["kind"],
            "random source at zero" * (snapshot["rng"] == "zero"),
            f"{details['provenance']['experiment']} on {snapshot['core']}",
            " ".join([*chosen, *snapshot["flags"]]),
        ]
        return " · ".join(filter(None, parts))


def origin(simulated: bool) -> str:
    return "simulated" if simulated else "measured"


def power_axis(*, simulated: bool, probed: bool) -> Axis:
    return Axis(origin(simulated).capitalize(), "bit flips" if probed else "scope units", False)


def sample_figure(
    campaign: Campaign, name: str, y: Axis, values: NDArray[np.floating], first: int = 0
) -> Figure:
    line = Series(name, np.arange(first, first + len(values)), values)
    return Figure(f"{campaign.folder.name}-{name}", _SAMPLES, y, [line])


def with_levels(figure: Figure, name: str, *levels: float) -> Figure:
    """Add dashed lines across. They are one series, broken at each NaN, to have one colour."""
    along = figure.series[0].x
    ends = [float(along[0]), float(along[-1]), float(along[-1])]
    heights = [height for level in levels for height in (level, level, np.nan)]
    dashes = Series(name, (ends * len(levels))[:-1], heights[:-1], "dashes")
    return Figure(figure.name, figure.x, figure.y, [*figure.series, dashes])


def t_chart(campaign: Campaign, curve: Curve, first: int = 0) -> Chart:
    """Of pairs it shows, for each sample, the strongest pair that has it."""
    axis, limit = Axis(origin(campaign.simulated).capitalize(), "t", False), curve.threshold
    if curve.t.ndim == 1:
        figure = sample_figure(campaign, "t", axis, curve.t.copy(), first)
        levels = [limit, -limit]
    else:
        strength = np.abs(curve.t)
        strongest = np.maximum(strength.max(axis=0), strength.max(axis=1))
        figure, levels = sample_figure(campaign, "best-pair", axis, strongest, first), [limit]
    caption = f"max |t| {curve.max_t:,.1f} · threshold {limit:.2f}"
    return Chart(with_levels(figure, "threshold", *levels), caption)


def checked(setup: Setup, *, probed: bool) -> Checked:
    answer, provenance = setup.answer, setup.answer.result.provenance
    known = "matches the reference" if answer.result.match else "ran, unchecked"
    facts = (
        f"Window {answer.window_name}: {count(answer.cycles, 'cycle')}, "
        f"{count(setup.samples, 'sample')}, {origin(provenance.simulated)}.\n"
        f"{count(setup.traces, 'trace')}: about {timedelta(seconds=round(setup.seconds))}, "
        f"and {setup.disk_bytes / 1e6:,.1f} MB of disk."
    )
    lines = [
        Series(f"pilot {number}", np.arange(len(trace)), trace)
        for number, trace in enumerate(setup.pilots[:_PILOTS_SHOWN], 1)
    ]
    power = power_axis(simulated=provenance.simulated, probed=probed)
    figure = Figure(f"{provenance.experiment}-pilots", _SAMPLES, power, lines)
    headline = f"{'✓ ' * (not setup.warnings)}The known answer {known}"
    return Checked(headline, facts, setup.warnings, figure)


def overview(campaign: Campaign, live: Live) -> Overview:
    """Call it on the thread on which `live` grows. Nothing that it keeps is changed later."""
    probed = campaign.details["plan"]["scope"] == PROBE
    power = power_axis(simulated=campaign.simulated, probed=probed)
    charts = {}
    if live.curve:
        charts["t-curve"] = t_chart(campaign, live.curve)
    if len(latest := live.latest if len(live.latest) else _last_stored(campaign)):
        figure = sample_figure(campaign, "trace", power, latest)
        charts["Latest trace"] = Chart(figure, count(len(latest), "sample"))
    if len(mean := live.mean):
        figure = sample_figure(campaign, "mean", power, mean.copy())
        charts["Mean"] = Chart(figure, f"of {count(live.rows - live.faults, 'trace')}")
    return Overview(campaign, live.rows, live.faults, charts)


def _last_stored(campaign: Campaign) -> NDArray[np.float32]:
    if not campaign.rows:
        return np.empty(0, np.float32)
    last = np.array([campaign.rows - 1])
    return np.asarray(campaign.values("traces", last)[0, : campaign.values("lengths", last)[0]])
