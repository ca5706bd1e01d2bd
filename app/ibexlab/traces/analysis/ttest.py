"""The t-test of a campaign, and the lines and signals behind its peaks."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Annotated, Any

import numpy as np

from ibexlab.base import limits
from ibexlab.base.errors import InputError
from ibexlab.base.figure import Figure
from ibexlab.base.options import SwitchOption
from ibexlab.base.presentation import Block, Message, Table, Text, Tone, count, number
from ibexlab.base.progress import Progress
from ibexlab.experiment.interface import Inputs
from ibexlab.traces.analysis.evidence import (
    difference_taken_away,
    limits_of_prepared_pass,
    limits_of_verdict,
    why_no_verdict,
)
from ibexlab.traces.analysis.points import Order
from ibexlab.traces.analysis.prepare import Align, DropOutliers, MaxShift, Preparation, Smooth
from ibexlab.traces.analysis.result import WHOLE, AnalysisResult, SampleRange, prepared_samples
from ibexlab.traces.analysis.welch import FEWEST_TRACES, Curve, PairTest, TTest
from ibexlab.traces.explain.causes import Cause, Causes
from ibexlab.traces.explain.search import explain_leaks
from ibexlab.traces.keeping import kept_as
from ibexlab.traces.plan import CORE_SIGNALS, NO_END, RANDOM, SIGNALS
from ibexlab.traces.probe import flips
from ibexlab.traces.result import line_of, sample_figure
from ibexlab.traces.samples import Floats
from ibexlab.traces.schedule import PlannedRows
from ibexlab.traces.snapshot import session_of
from ibexlab.traces.store import Campaign, require_campaign

MAX_PAIR_SAMPLES = limits.PAIR_SAMPLES.most
MAX_LEAKS_LISTED = 1000
SPLIT_TRACES = 2000
LEAKS_PRINTED = 10


@dataclass(frozen=True)
class Leak:
    sample: int
    t: float
    other_sample: int | None = None
    """The second of a pair."""

    @property
    def samples(self) -> list[int]:
        return [self.sample] if self.other_sample is None else [self.sample, self.other_sample]


@dataclass(frozen=True)
class Assessment(AnalysisResult):
    rows_printed = LEAKS_PRINTED

    order: int
    curve: Curve
    signals: dict[str, float] | None = None
    """The t of each of the probe's signals at the strongest leak, if that was asked for."""
    explanation: Causes | None = None
    """If that was asked for."""

    @classmethod
    def of(cls, campaign: Campaign, samples: range, order: int, curve: Curve) -> Assessment:
        cautions = limits_of_verdict(campaign, curve)
        return cls(campaign, samples, sum(curve.traces), order, curve, cautions=cautions)

    @property
    def leak_count(self) -> int:
        return int(np.count_nonzero(np.abs(self.curve.t) > self.curve.threshold))

    @functools.cached_property
    def leaks(self) -> list[Leak]:
        """The points above the threshold, strongest first; at most a thousand."""
        t, leaks = self.curve.t, []
        above = np.flatnonzero(np.abs(t) > self.curve.threshold)
        for index in above[np.argsort(-np.abs(t.flat[above]), kind="stable")][:MAX_LEAKS_LISTED]:
            first, *other = (self.samples[i] for i in np.unravel_index(index, t.shape))
            leaks.append(Leak(first, float(t.flat[index]), *other))
        return leaks

    @property
    def leaking_samples(self) -> dict[int, float]:
        """All of them, with their t. Of pairs, each sample has that of its strongest."""
        t = _by_sample(self.curve)
        above = np.flatnonzero(np.abs(t) > self.curve.threshold)
        return {self.samples[index]: float(t[index]) for index in above}

    @property
    def causes(self) -> list[Cause]:
        """Line by line, the strongest first. Empty unless an explanation was asked for."""
        return list(self.explanation.causes) if self.explanation else []

    @property
    def ok(self) -> bool:
        return not self.leaks

    @property
    def verdict(self) -> Message:
        curve, kind = self.curve, f"{'first' if self.order == 1 else 'second'}-order leak"
        points = count(curve.points, "pair" if curve.t.ndim == 2 else "sample")
        found = f"No {kind} shows at" if self.ok else f"A {kind} at {self.leak_count:,} of"
        return self.say(
            Tone.GOOD if self.ok else Tone.BAD,
            f"{found} {points}: max |t| is {curve.max_t:,.2f}, "
            f"and the threshold {curve.threshold:.2f}.",
            " ({:,} fixed, {:,} random)".format(*curve.traces),
        )

    def remarks(self) -> Iterable[Message]:
        return [*super().remarks(), *(self.explanation.remarks() if self.explanation else ())]

    def details(self) -> Iterable[Block]:
        return self.explanation.present() if self.explanation else ()

    def tables(self) -> dict[str, Table]:
        tables = self.explanation.tables() if self.explanation else {}
        if not self.causes and (leaks := self.leaks):
            rows = [[Text(f"{leak.t:+,.1f}", number=abs(leak.t))] for leak in leaks]
            tables["Leaks"] = self.sample_table(["t"], rows, [leak.samples for leak in leaks])
        if self.signals:
            by_signal = [(name, number(t, "+,.1f")) for name, t in self.signals.items()]
            headings = ["signal at the strongest leak", "t without noise"]
            tables["Signals"] = Table(headings, by_signal)
        return tables

    def figures(self) -> dict[str, Figure]:
        return self.annotated({"t-curve": t_figure(self.campaign, self.curve, self.samples.start)})

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {
            "classes": dict(zip(("fixed", "random"), self.curve.traces, strict=True)),
            "order": self.order,
            "max_t": self.curve.max_t,
            "threshold": self.curve.threshold,
            "points": self.curve.points,
            "varying_points": self.curve.varying,
            "leak_count": self.leak_count,
            "leaks": [self.place_json(*leak.samples) | {"t": leak.t} for leak in self.leaks],
            **({"signals": self.signals} if self.signals else {}),
            **(self.explanation.to_json() if self.explanation else {}),
        }


def _by_sample(curve: Curve) -> Floats:
    if curve.t.ndim == 1:
        return curve.t
    return np.asarray(np.maximum(np.abs(curve.t).max(axis=0), np.abs(curve.t).max(axis=1)))


def t_figure(campaign: Campaign, curve: Curve, first: int = 0) -> Figure:
    """Of pairs it shows, for each sample, the strongest pair that has it."""
    line, levels = line_of("t", curve.t, first), [curve.threshold, -curve.threshold]
    if curve.t.ndim == 2:
        line, levels = line_of("strongest-pair", _by_sample(curve), first), levels[:1]
    caption = f"max |t| {curve.max_t:,.1f} · threshold {curve.threshold:.2f}"
    return sample_figure(campaign, "t", line, caption, *levels)


@kept_as("ttest")
def t_test(
    campaign: Campaign,
    *,
    order: Order = 1,
    pairs: Annotated[bool, SwitchOption("Second order, on every pair of samples.")] = False,
    split: Annotated[
        bool, SwitchOption("Split the strongest leak by the probe's signals.")
    ] = False,
    explain: Annotated[
        bool, SwitchOption("Name the wire and the two values behind each leak.")
    ] = False,
    samples: SampleRange = WHOLE,
    align: Align = False,
    max_shift: MaxShift = None,
    smooth: Smooth = 1,
    drop_outliers: DropOutliers = None,
    progress: Progress | None = None,
) -> Assessment:
    """Compare the fixed class with the other. Raises InputError if no leak could have shown.

    Args:
        campaign: Traces of two classes.
        order: 1 compares each sample's means, and 2 its variances.
        pairs: Test every two samples instead, which is of second order.
        split: Also give `signals`, which is `split_by_signal` at the strongest leak.
        explain: Also give `causes`, from a replay of the rows on the model.
        samples: The range (start, end) to test, without its end. By default all.
        align: Shift each trace to where it matches the mean trace.
        max_shift: How far, in samples. By default a tenth of a trace, and at most 100.
        smooth: Take a moving average of so many samples.
        drop_outliers: Leave out traces that lie so many standard deviations too far from the mean.
        progress: Gets the steps of the work, and can cancel it.
    """
    _require_classes(campaign, order)
    if pairs and split:
        raise InputError("Pairs do not go with a split by signal.", "Choose one or the other.")
    steps = Preparation(align, max_shift, smooth, drop_outliers)
    if split and (align or smooth > 1):
        cause = "A split by signal is of one stored sample, and not of a shifted or smoothed one."
        raise InputError(cause, "Choose one or the other.")
    rows, chosen = prepared_samples(campaign, samples, steps, progress, common=pairs)
    if pairs and len(chosen) > MAX_PAIR_SAMPLES:
        cause = f"{len(chosen):,} samples make too many pairs."
        raise InputError(cause, f"Choose a range of at most {MAX_PAIR_SAMPLES:,}.")
    test = PairTest(len(chosen)) if pairs else TTest(order)
    for batch in rows.batches(chosen, progress=progress, title="Testing"):
        test.add(batch)
    curve = test.curve()
    if (why := why_no_verdict(campaign, curve, test.traces)) or curve is None:
        raise InputError(f"No verdict. {why}")
    found = Assessment.of(campaign, chosen, 2 if pairs else order, curve)
    hidden = difference_taken_away(rows)
    if hidden and found.ok:
        raise InputError(f"No verdict. {hidden}", "Test the traces as they are.")
    doubts = limits_of_prepared_pass(rows) if found.ok else [hidden] if hidden else []
    found = replace(found, prepared=rows, cautions=[*found.cautions, *doubts])
    if split and found.leaks:
        signals = split_by_signal(campaign, found.leaks[0].sample, order=order, progress=progress)
        found = replace(found, signals=signals)
    if explain:
        why_so = explain_leaks(
            campaign, found.leaking_samples, found.order, progress or Progress(), steps.spread
        )
        found = replace(found, explanation=why_so)
    return found


def split_by_signal(
    campaign: Campaign, sample: int, *, order: int = 1, progress: Progress | None = None
) -> dict[str, float]:
    """The t of each of the probe's signals alone at one sample, without noise.

    Args:
        campaign: Of two classes, from the probe. Its first 2,000 rows are simulated again.
        sample: The one to split, such as that of a leak.
        order: Of the t-test: 1 or 2.
        progress: Gets the steps of the work, and can cancel it.
    """
    _require_classes(campaign, order)
    stored, progress = campaign.recipe, progress or Progress()
    campaign.verify(progress, traces=False)
    if not stored.plan.probed:
        raise InputError("A scope's trace cannot be split by signal.", "Rehearse it on the probe.")
    if not 0 <= sample < campaign.samples:
        raise InputError(f"There is no sample {sample}: the traces have {campaign.samples:,}.")
    first = campaign.cycle_of(sample)
    end = min(campaign.cycle_of(sample + 1), stored.plan.end_cycle or NO_END)
    stored_rows = itertools.islice(_stored_rows(campaign, sample), SPLIT_TRACES)

    test, done, has_unit = TTest(order), 0, False
    with session_of(campaign.folder, stored, progress) as session:
        while block := list(itertools.islice(stored_rows, 50)):
            progress.step("Splitting by signal", done, min(SPLIT_TRACES, campaign.rows))
            span = stored.window, first, end
            rows = PlannedRows(*zip(*block, strict=True))
            _, runs = flips(
                session, rows, *span, without_extensions=stored.probe_ignores_extensions
            )
            signals = np.array([counts.sum(axis=0) for counts in runs])
            has_unit |= bool(signals[:, -1].any())
            test.add_values(signals, np.array(rows.fixed))
            done += len(block)
    if (curve := test.curve()) is None:
        cause = f"A t-test needs at least {FEWEST_TRACES} good traces of each class."
        raise InputError(cause, "Resume the campaign with more.")
    return dict(zip(SIGNALS if has_unit else CORE_SIGNALS, curve.t.tolist(), strict=False))


def _stored_rows(campaign: Campaign, sample: int) -> Iterator[tuple[int, Inputs, bool]]:
    """The number, input and class of each good row that has that sample."""
    for batch in campaign.batches(range(sample, sample + 1)):
        columns = batch.rows.tolist(), campaign.inputs_of(batch.rows), batch.fixed.tolist()
        yield from itertools.compress(zip(*columns, strict=True), batch.lengths)


def _require_classes(campaign: Campaign, order: int) -> None:
    require_campaign(campaign)
    if order not in (1, 2):
        raise InputError(f"There is no t-test of order {order}.", "Choose 1 or 2.")
    if campaign.attributes.kind == RANDOM and not campaign.attributes.capture:
        cause = "No fixed class is known in the imported traces, and a t-test compares two classes."
        raise InputError(cause, "Import them again, with --fixed ARRAY.")
    if campaign.attributes.kind == RANDOM:
        cause = "The campaign has only random inputs, and a t-test compares two classes."
        raise InputError(cause, "Capture with the plan fixed-vs-random.")
