"""Still pictures of a set-up and of a campaign. Only jobs import this, since it needs NumPy."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ibexlab.base.figure import SAMPLES, Axis, Clock, Figure, Series
from ibexlab.base.progress_text import duration
from ibexlab.gui.widgets.basics import count
from ibexlab.traces.analysis.ttest import Curve
from ibexlab.traces.live import Live
from ibexlab.traces.plan import PROBE, CapturePlan
from ibexlab.traces.setup import Setup
from ibexlab.traces.store import Campaign

_PILOTS_SHOWN = 3


@dataclass(frozen=True)
class Checked:
    headline: str
    facts: str
    warnings: Sequence[str]
    figures: Mapping[str, Figure]


@dataclass(frozen=True)
class Overview:
    campaign: Campaign
    """For its settings and its sources. While it is captured, its count of rows lags."""
    rows: int
    faults: int
    figures: Mapping[str, Figure]
    warnings: Sequence[str]
    """Those of the set-up, and of the rows so far."""

    @property
    def planned(self) -> int:
        return self.campaign.attributes.planned

    @property
    def probed(self) -> bool:
        return self.campaign.attributes.plan.probed

    @property
    def summary(self) -> str:
        part = f"{self.rows:,} of " * (self.rows < self.planned)
        traces = part + count(max(self.rows, self.planned), "trace")
        faults = f", {count(self.faults, 'fault')}" if self.faults else ""
        return f"{self.campaign.folder.name} · {traces}{faults}"

    @property
    def subject(self) -> str:
        """What was captured, which need not be what the window has open."""
        stored = self.campaign.attributes
        snapshot = stored.snapshot
        chosen = (f"{name}={value}" for name, value in snapshot.parameters.items())
        parts = [
            stored.plan.kind,
            "random source at zero" * (snapshot.rng == "zero"),
            f"{stored.provenance.experiment} on {snapshot.core}",
            " ".join([*chosen, *snapshot.flags]),
        ]
        return " · ".join(filter(None, parts))


def origin(simulated: bool) -> str:
    return "simulated" if simulated else "measured"


def power_axis(*, simulated: bool, probed: bool) -> Axis:
    return Axis(origin(simulated).capitalize(), "bit flips" if probed else "scope units", False)


def sample_figure(campaign: Campaign, y: Axis, line: Series, caption: str) -> Figure:
    stored = campaign.attributes
    clock = Clock(stored.plan.first_cycle, stored.cycles_per_sample, stored.chip.clock)
    name = f"{campaign.folder.name}-{line.name}"
    return Figure(name, SAMPLES, y, [line], caption, clock, "Click a peak for its line")


def line_of(name: str, values: NDArray[np.floating], first: int = 0) -> Series:
    return Series(name, np.arange(first, first + len(values)), values)


def with_levels(figure: Figure, name: str, *levels: float) -> Figure:
    start = [figure.series[0].x[0]] * len(levels)
    return replace(figure, series=[*figure.series, Series(name, start, levels, "levels")])


def t_figure(campaign: Campaign, curve: Curve, first: int = 0) -> Figure:
    """Of pairs it shows, for each sample, the strongest pair that has it."""
    limit = curve.threshold
    if curve.t.ndim == 1:
        line, levels = line_of("t", curve.t.copy(), first), [limit, -limit]
    else:
        strength = np.abs(curve.t)
        strongest = np.maximum(strength.max(axis=0), strength.max(axis=1))
        line, levels = line_of("strongest-pair", strongest, first), [limit]
    axis = Axis(f"{origin(campaign.simulated).capitalize()} t", "", whole=False)
    caption = f"max |t| {curve.max_t:,.1f} · threshold {limit:.2f}"
    return with_levels(sample_figure(campaign, axis, line, caption), "threshold", *levels)


def checked(setup: Setup, plan: CapturePlan) -> Checked:
    answer, provenance = setup.answer, setup.answer.result.provenance
    known = "matches the reference" if answer.result.match else "ran, unchecked"
    facts = (
        f"Window {answer.window_name}: {count(answer.cycles, 'cycle')}, "
        f"{count(setup.samples, 'sample')}, {origin(provenance.simulated)}.\n"
        f"{count(setup.traces, 'trace')}: about {duration(max(setup.seconds, 1))}, "
        f"and {_size(setup.disk_bytes)} of disk."
    )
    headline = f"{'✓ ' * (not setup.warnings)}The known answer {known}"
    return Checked(headline, facts, setup.warnings, _pilot_figures(setup, plan))


def _size(size: int) -> str:
    unit, name = (1e9, "GB") if size >= 1e9 else (1e6, "MB") if size >= 1e6 else (1e3, "kB")
    return f"{size / unit:,.1f} {name}"


def _pilot_figures(setup: Setup, plan: CapturePlan) -> dict[str, Figure]:
    """A few on top of each other show their alignment, and the extremes of all any clipping."""
    if not (pilots := setup.pilots):
        return {}
    provenance = setup.answer.result.provenance
    power = power_axis(simulated=provenance.simulated, probed=plan.scope == PROBE)
    clock = Clock(plan.first_cycle, setup.cycles_per_sample, provenance.clock_hz)

    def figure(name: str, lines: Sequence[Series], caption: str) -> Figure:
        return Figure(f"{provenance.experiment}-{name}", SAMPLES, power, lines, caption, clock)

    first = [line_of(f"pilot {n}", trace) for n, trace in enumerate(pilots[:_PILOTS_SHOWN], 1)]
    shortest = min(map(len, pilots))
    stack = np.array([trace[:shortest] for trace in pilots])
    extremes = [line_of("highest", stack.max(axis=0)), line_of("lowest", stack.min(axis=0))]
    return {
        "Pilots": figure("pilots", first, f"the first {len(first)} of {len(pilots)}"),
        "Extremes": figure("extremes", extremes, f"of {count(len(pilots), 'pilot')}"),
    }


def overview(campaign: Campaign, live: Live) -> Overview:
    """Call it on the thread on which `live` grows. Nothing that it keeps is changed later."""
    probed = campaign.attributes.plan.probed
    power = power_axis(simulated=campaign.simulated, probed=probed)
    figures = {}
    if live.curve and live.curve.varying:
        figures["t-curve"] = t_figure(campaign, live.curve)
    if len(latest := live.latest if len(live.latest) else _last_stored(campaign)):
        caption = count(len(latest), "sample")
        figures["Latest trace"] = sample_figure(campaign, power, line_of("trace", latest), caption)
    if len(mean := live.mean):
        caption = f"of {count(live.rows - live.faults, 'trace')}"
        figures["Mean"] = sample_figure(campaign, power, line_of("mean", mean.copy()), caption)
    return Overview(campaign, live.rows, live.faults, figures, live.campaign.warnings)


def _last_stored(campaign: Campaign) -> NDArray[np.float32]:
    if not campaign.rows:
        return np.empty(0, np.float32)
    last = np.array([campaign.rows - 1])
    return np.asarray(campaign.values("traces", last)[0, : campaign.values("lengths", last)[0]])
