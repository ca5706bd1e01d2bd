"""What every analysis has: a range of samples to read, and a result that says what it rests on."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from numbers import Integral
from typing import Annotated, Any

from ibexlab.base.errors import InputError
from ibexlab.base.options import RangeOption
from ibexlab.base.presentation import Message, Table, Tone, count, number
from ibexlab.base.progress import Progress
from ibexlab.traces.analysis.prepare import Preparation, PreparedRows
from ibexlab.traces.result import CampaignResult
from ibexlab.traces.store import Campaign, require_campaign

SampleRange = Annotated[tuple[int, int | None], RangeOption("Only these samples.", empty="all")]
WHOLE = (0, None)
CEILING_CHANCE = 0.05


def checked_samples(
    campaign: Campaign, span: SampleRange, progress: Progress | None, *, common: bool = True
) -> range:
    """Check the campaign, and find `span` among the samples that all traces have, or else any."""
    require_campaign(campaign)
    campaign.verify(progress, traces=False)
    return samples_in(campaign, span, common=common)


def samples_in(campaign: Campaign, span: SampleRange, *, common: bool = True) -> range:
    # Also a range, whose first two members would pass for the ends.
    ends = span if isinstance(span, tuple | list) else ()
    if len(ends) != 2 or not all(end is None or isinstance(end, Integral) for end in ends):
        raise InputError(f"samples cannot be {span!r:.40}.", "Give (start, end).")
    if campaign.rows == campaign.faults:
        raise InputError(f"{campaign.folder} has no good trace.", "Resume the campaign.")
    available = campaign.shortest if common else campaign.samples
    if samples := range(available)[span[0] : span[1]]:
        return samples
    raise InputError(f"The range holds none of the traces' {available:,} samples.")


def prepared_samples(
    campaign: Campaign,
    span: SampleRange,
    steps: Preparation,
    progress: Progress | None,
    *,
    common: bool = True,
) -> tuple[PreparedRows, range]:
    """The rows after those `steps`, and what they leave of the `checked_samples`."""
    wanted = checked_samples(campaign, span, progress, common=common)
    rows = PreparedRows(campaign, steps, progress)
    return rows, usable_part(rows, wanted, common=common)


def usable_part(rows: PreparedRows, wanted: range, *, common: bool = True) -> range:
    usable = rows.usable(common=common)
    if samples := range(max(wanted.start, usable.start), min(wanted.stop, usable.stop)):
        return samples
    left = f"only the samples {usable.start}:{usable.stop}" if usable else "no sample"
    cause = f"Shifting and smoothing spoil the edges of the traces, and leave {left}."
    raise InputError(cause, "Choose other samples, or shift and smooth less.")


@dataclass(frozen=True)
class SampleTable(Table):
    samples: Sequence[Sequence[int]] = ()
    """For each row, the sample or the pair of samples that it is about."""


@dataclass(frozen=True)
class AnalysisResult(CampaignResult):
    samples: range
    traces: int
    """How many were used."""
    prepared: PreparedRows | None = field(default=None, kw_only=True, repr=False)

    @property
    def warnings(self) -> list[str]:
        return [*super().warnings, *(self.prepared.warnings() if self.prepared else ())]

    def settings(self) -> list[tuple[str, str]]:
        return [*super().settings(), *(self.prepared.settings() if self.prepared else ())]

    def say(self, tone: Tone, headline: str, classes: str = "") -> Message:
        """A verdict, with the traces, the samples and the build that it is of."""
        campaign, samples = self.campaign, self.samples
        steps = self._steps_taken
        parts = [
            f"{self.traces:,} traces{classes}",
            "aligned" * steps.align,
            f"smoothed over {steps.smooth:,}" * (steps.smooth > 1),
            f"samples {samples.start}:{samples.stop} of {campaign.samples:,}",
            f"{campaign.faults:,} faults left out" * bool(campaign.faults),
            f"{count(self._dropped, 'outlier')} left out" * bool(self._dropped),
            f"{self._unused:,} of the fixed class left out" * bool(self._unused),
        ]
        basis = f"From {', '.join(filter(None, parts))}. {self.subject}"
        return Message(self.cautious(tone), headline, basis)

    def sample_table(
        self,
        headings: list[str],
        rows: Iterable[Iterable[object]],
        samples: Sequence[Sequence[int]],
    ) -> SampleTable:
        """`rows`, each followed by its one or two `samples` and the source behind them."""
        cells, places = [list(row) for row in rows], []
        for row, its in zip(cells, samples, strict=True):
            found = list(map(self.campaign.instruction_at, its))
            places.append(found[0].source if found[0] else None)
            for sample, one in zip(its, found, strict=True):
                where = one and f"{one.source_line if one.file else one.function}  {one.text}"
                row += [number(sample), where or "no source"]
        more = ["sample", "source", "with", "its source"][: len(cells[0]) - len(headings)]
        points = [self.campaign.point_at(its[0]) for its in samples]
        return SampleTable([*headings, *more], cells, places, points, samples)

    def say_peak(self, what: str, peak: float, ceiling: float) -> Message:
        """The verdict on a statistic whose `ceiling` noise exceeds with the CEILING_CHANCE."""
        start = f"{what} peaks at {peak:.3f}"
        if peak > ceiling:
            chance = "that noise alone exceeds in one campaign of twenty"
            return self.say(Tone.STRONG, f"{start}, above the {ceiling:.3f} {chance}.")
        noise = f"noise alone gives peaks of up to {ceiling:.3f}"
        return self.say(Tone.PLAIN, f"{start}, which shows no leak: {noise}.")

    def place_json(self, sample: int, partner: int | None = None) -> dict[str, Any]:
        instruction = self.campaign.instruction_at(sample)
        where = instruction.to_json() if instruction else {"file": None, "line": None}
        clock = self.campaign.attributes.clock
        other = {} if partner is None else {"with": self.place_json(partner)}
        return {"sample": sample, "cycle": clock and clock.cycle_of(sample), **where, **other}

    def to_json(self) -> dict[str, Any]:
        used = self.prepared
        return {
            "traces": self.traces,
            "left_out": self.campaign.faults,
            "unused": self._unused,
            "samples": [self.samples.start, self.samples.stop],
            "trace_samples": self.campaign.samples,
            **super().to_json(),
            "settings": dict([*self.campaign.settings(), *(used.settings() if used else ())]),
            **({"preparation": used.to_json()} if used and used.steps else {}),
        }

    @property
    def _steps_taken(self) -> Preparation:
        return self.prepared.steps if self.prepared else Preparation()

    @property
    def _dropped(self) -> int:
        return self.prepared.dropped if self.prepared else 0

    @property
    def _unused(self) -> int:
        return self.campaign.rows - self.campaign.faults - self._dropped - self.traces
