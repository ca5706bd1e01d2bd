"""A campaign's rows, prepared, block by block: aligned, without outliers, and smoothed.

    rows = PreparedRows(campaign, Preparation(align=True, smooth=5))
    for batch in rows.batches(rows.usable()): ...

The stored traces stay as they are, and a sample keeps its number. No step sees a row's class or
its fields, so none can make two classes differ that did not.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from ibexlab.base import limits
from ibexlab.base.errors import InputError
from ibexlab.base.options import IntegerOption, NumberOption, SwitchOption, check_fields
from ibexlab.base.presentation import count
from ibexlab.base.progress import Progress
from ibexlab.traces.analysis.alignment import Shifts, best_shifts, sharp_mean, shifted
from ibexlab.traces.samples import Samples
from ibexlab.traces.store import Batch, Campaign

Align = Annotated[bool, SwitchOption("Shift each trace to where it matches the mean trace.")]
MaxShift = Annotated[
    int | None,
    IntegerOption("How far to shift, in samples.", limit=limits.SHIFT, empty="a tenth, up to 100"),
]
Smooth = Annotated[int, IntegerOption("A moving average of N samples.", limit=limits.SMOOTHING)]
DropOutliers = Annotated[
    float | None,
    NumberOption(
        "Leave out traces that lie X standard deviations further from the mean trace than usual.",
        limit=limits.OUTLIERS,
        empty="none",
    ),
]

_USUAL_REACH = 100
_FEWEST_TO_ALIGN = 32  # samples; with fewer, noise and the leak itself would decide the shifts
_MOST_SAMPLES_COMPARED = 1 << 16
_ROWS_OF_THE_MEAN, _VALUES_OF_THE_MEAN = 512, 1 << 21
_DEVIATIONS_PER_MAD = 1.4826  # of a normal distribution
_MANY_DROPPED = 0.05


@dataclass(frozen=True)
class Preparation:
    """The steps to take. By default none."""

    align: Align = False
    max_shift: MaxShift = None
    smooth: Smooth = 1
    drop_outliers: DropOutliers = None

    def __post_init__(self) -> None:
        check_fields(self)
        if self.max_shift and not self.align:
            raise InputError("A largest shift is given, but no alignment.", "Add --align.")

    def __bool__(self) -> bool:
        return self != Preparation()

    @property
    def spread(self) -> tuple[int, int]:
        """How many samples before and after its own enter a smoothed one."""
        return (self.smooth - 1) // 2, self.smooth // 2


class PreparedRows:
    """To align or to drop outliers, making one reads the campaign once."""

    def __init__(
        self, campaign: Campaign, steps: Preparation, progress: Progress | None = None
    ) -> None:
        self.campaign, self.steps = campaign, steps
        self._compared = range(min(campaign.shortest, _MOST_SAMPLES_COMPARED))
        usual = min(len(self._compared) // 10, _USUAL_REACH) or 1
        self.reach = (steps.max_shift or usual) if steps.align else 0
        """The largest shift that is tried."""
        self.shifts: Shifts = np.broadcast_to(np.int16(0), campaign.rows)
        self.is_outlier = np.broadcast_to(False, campaign.rows)
        """Both go by row."""
        self.rows_by_shift: dict[int, int] = {}
        """Of the rows that are kept. Empty without alignment."""
        self.dropped = 0
        if steps.align or steps.drop_outliers:
            self._survey(progress)

    def usable(self, *, common: bool = True) -> range:
        """The samples that all rows have, or else any, without the edges that a step has spoilt."""
        before, after = self.steps.spread
        length, shifts = self.campaign.shortest if common else self.campaign.samples, self._extremes
        return range(before - shifts[0], length - shifts[1] - after)

    def batches(
        self, samples: range, *, progress: Progress | None = None, title: str = "Reading"
    ) -> Iterator[Batch]:
        """As `Campaign.batches`. The `samples` must be among the usable ones."""
        if not self.steps:
            yield from self.campaign.batches(samples, progress=progress, title=title)
            return
        (before, after), (least, most) = self.steps.spread, self._extremes
        stored = range(samples.start - before + least, samples.stop + after + most)
        for batch in self.campaign.batches(
            stored if samples else samples, progress=progress, title=title
        ):
            if not (kept := ~self.is_outlier[batch.rows]).any():
                continue
            rows, traces, lengths = batch.rows[kept], batch.traces[kept], batch.lengths[kept]
            if samples:
                offsets = self.shifts[rows].astype(np.int64) - least
                traces = shifted(traces, offsets, range(len(samples) + before + after))
                traces = _moving_average(traces, self.steps.smooth)
                lengths = (lengths - offsets - before - after).clip(0, len(samples))
                traces[np.arange(len(samples)) >= lengths[:, None]] = 0
            yield Batch(rows, traces, lengths, batch.fixed[kept])

    def trace(self, row: int) -> tuple[int, Samples]:
        """All that the steps leave of any one row, after the number of its first sample."""
        one = np.array([row])
        stored = self.campaign.values("traces", one)[:, : self.campaign.values("lengths", one)[0]]
        first = self.steps.spread[0] - int(self.shifts[row])
        return max(first, 0), _moving_average(stored, self.steps.smooth)[0, max(-first, 0) :]

    @property
    def _extremes(self) -> tuple[int, int]:
        return min([0, *self.rows_by_shift]), max([0, *self.rows_by_shift])

    def _survey(self, progress: Progress | None) -> None:
        campaign, compared, reach = self.campaign, self._compared, self.reach
        if reach and len(compared) < _FEWEST_TO_ALIGN:
            cause = f"Traces of {count(len(compared), 'sample')} are too short to align."
            raise InputError(cause, f"Capture more cycles: it takes {_FEWEST_TO_ALIGN} samples.")
        if 4 * reach > len(compared) or not compared:
            cause = f"{count(len(compared), 'sample')} are too few to compare with a mean trace"
            shifts = f" at shifts of up to {reach:,}" * bool(reach)
            raise InputError(f"{cause}{shifts}.", "Shift by at most a quarter of a trace.")
        first = self._first_traces()
        mean = sharp_mean(first, reach) if reach else first.mean(axis=0)
        self.shifts = np.zeros(campaign.rows, np.int16)
        distances = np.zeros(campaign.rows if self.steps.drop_outliers else 0, np.float32)
        good = np.zeros(campaign.rows, bool)
        for batch in campaign.batches(compared, progress=progress, title="Preparing"):
            good[batch.rows] = True
            if reach:
                self.shifts[batch.rows] = best_shifts(batch.traces, mean)
            if self.steps.drop_outliers:
                middle = shifted(
                    batch.traces, self.shifts[batch.rows], compared[reach:][: len(mean)]
                )
                distances[batch.rows] = np.linalg.norm(middle - mean, axis=1)
        if self.steps.drop_outliers:
            # By medians, which the outliers themselves cannot move.
            usual = np.median(distances[good])
            deviation = _DEVIATIONS_PER_MAD * np.median(np.abs(distances[good] - usual))
            if deviation:
                self.is_outlier = distances > usual + self.steps.drop_outliers * deviation
                self.dropped = int(self.is_outlier.sum())
        if reach:
            found = np.unique(self.shifts[good & ~self.is_outlier], return_counts=True)
            self.rows_by_shift = dict(zip(*(each.tolist() for each in found), strict=True))

    def _first_traces(self) -> Samples:
        wanted = min(_ROWS_OF_THE_MEAN, _VALUES_OF_THE_MEAN // len(self._compared))
        parts: list[Samples] = []
        for batch in self.campaign.batches(self._compared):
            parts.append(batch.traces[: wanted - sum(map(len, parts))].copy())
            if sum(map(len, parts)) == wanted:
                break
        return np.concatenate(parts)

    @property
    def moved(self) -> int:
        return sum(rows for shift, rows in self.rows_by_shift.items() if shift)

    def settings(self) -> Iterator[tuple[str, str]]:
        """What each step did, as labelled rows for a report."""
        steps, (least, most) = self.steps, self._extremes
        if steps.align:
            far = f", by {least} to {most} samples" * bool(self.moved)
            tried = f"shifts of up to {self.reach:,} were tried"
            yield "aligned", f"{count(self.moved, 'trace')} moved{far}; {tried}"
        if steps.drop_outliers:
            beyond = f"beyond {steps.drop_outliers:g} standard deviations"
            yield "outliers", f"{self.dropped:,} dropped, {beyond}"
        if steps.smooth > 1:
            yield "smoothed", f"each sample is the mean of {steps.smooth:,}"

    def warnings(self) -> Iterator[str]:
        if stuck := sum(self.rows_by_shift.get(end, 0) for end in (-self.reach, self.reach)):
            yield (
                f"{count(stuck, 'trace')} moved by all of {count(self.reach, 'sample')}, and may "
                "not be aligned. Raise --max-shift, or add --drop-outliers."
            )
        if self.dropped > _MANY_DROPPED * (good := self.campaign.rows - self.campaign.faults):
            yield f"{self.dropped:,} of {good:,} traces were dropped, which is many for outliers."

    def to_json(self) -> dict[str, Any]:
        usable = self.usable(common=False)
        return vars(self.steps) | {
            "max_shift": self.reach,
            "moved": self.moved,
            "shifts": [{"shift": by, "traces": rows} for by, rows in self.rows_by_shift.items()],
            "dropped": self.dropped,
            "usable_samples": [usable.start, usable.stop],
        }


def _moving_average(traces: Samples, length: int) -> Samples:
    """Only where the whole window fits, so the result is shorter by `length` - 1."""
    if length == 1:
        return traces
    # Doubles add singles of like size without rounding, so what was constant stays so.
    sums = np.zeros((len(traces), traces.shape[1] + 1))
    np.cumsum(traces, axis=1, dtype=np.float64, out=sums[:, 1:])
    return np.asarray((sums[:, length:] - sums[:, :-length]) / length, np.float32)
