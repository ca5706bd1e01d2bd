"""The t-test of a campaign, and the lines and signals behind its peaks."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ibexlab.base import limits
from ibexlab.base.errors import InputError
from ibexlab.base.presentation import Block, Presentable
from ibexlab.base.progress import Progress
from ibexlab.targets import SIMULATOR
from ibexlab.traces.analysis.evidence import limits_of_verdict, why_no_verdict
from ibexlab.traces.analysis.reading import (
    WHOLE,
    Span,
    chosen_samples,
    origin_json,
    place_json,
    read,
)
from ibexlab.traces.analysis.reports import t_test_report
from ibexlab.traces.analysis.ttest import FEWEST_TRACES, Curve, PairTest, TTest
from ibexlab.traces.plan import RANDOM, SIGNALS, Job
from ibexlab.traces.probe import flips
from ibexlab.traces.snapshot import require_program, session_of
from ibexlab.traces.store import Batch, Campaign, require_campaign

MAX_PAIR_SAMPLES = limits.PAIR_SAMPLES.most
MAX_LEAKS_LISTED = 1000
SPLIT_TRACES = 2000


@dataclass(frozen=True)
class Leak:
    sample: int
    t: float
    other_sample: int | None = None
    """The second of a pair."""


@dataclass(frozen=True)
class Assessment(Presentable):
    campaign: Campaign
    order: int
    samples: range
    curve: Curve
    leaks: list[Leak]
    """The points above the threshold, strongest first; at most a thousand."""
    leak_count: int

    @property
    def warnings(self) -> list[str]:
        return limits_of_verdict(self.campaign, self.curve) + self.campaign.warnings

    def present(self) -> Iterator[Block]:
        return t_test_report(self.to_json())

    def basis_json(self) -> dict[str, Any]:
        classes = dict(zip(("fixed", "random"), self.curve.traces, strict=True))
        return origin_json(self.campaign, sum(self.curve.traces), self.samples) | {
            "classes": classes
        }

    def to_json(self) -> dict[str, Any]:
        def described(leak: Leak) -> dict[str, Any]:
            other = leak.other_sample
            pair = {} if other is None else {"with": place_json(self.campaign, other)}
            return place_json(self.campaign, leak.sample) | {"t": leak.t} | pair

        return self.basis_json() | {
            "order": self.order,
            "max_t": self.curve.max_t,
            "threshold": self.curve.threshold,
            "points": self.curve.points,
            "varying_points": self.curve.varying,
            "leak_count": self.leak_count,
            "leaks": [described(leak) for leak in self.leaks],
            "warnings": self.warnings,
        }


def t_test(
    campaign: Campaign,
    *,
    order: int = 1,
    pairs: bool = False,
    samples: Span = WHOLE,
    progress: Progress | None = None,
) -> Assessment:
    """Compare the fixed class with the other. `pairs` is of second order, on every two samples.

    Raises InputError where the test could not have shown a leak.
    """
    _require_classes(campaign, order)
    campaign.verify(progress, traces=False)
    chosen = chosen_samples(campaign, samples, campaign.shortest if pairs else campaign.samples)
    if pairs and len(chosen) > MAX_PAIR_SAMPLES:
        cause = f"{len(chosen):,} samples make too many pairs."
        raise InputError(cause, f"Choose a range of at most {MAX_PAIR_SAMPLES:,}.")
    test = PairTest(len(chosen)) if pairs else TTest(order)
    for batch in read(campaign, chosen, progress or Progress(), "Testing"):
        test.add(batch)
    curve = test.curve()
    if (why := why_no_verdict(campaign, curve, test.traces)) or curve is None:
        raise InputError(f"No verdict. {why}")

    strength = np.abs(curve.t).ravel()
    above = np.flatnonzero(strength > curve.threshold)
    leaks = []
    for index in above[np.argsort(-strength[above], kind="stable")][:MAX_LEAKS_LISTED]:
        first, *other = (chosen.start + int(i) for i in np.unravel_index(index, curve.t.shape))
        leaks.append(Leak(first, float(curve.t.flat[index]), *other))
    return Assessment(campaign, 2 if pairs else order, chosen, curve, leaks, len(above))


def split_by_signal(
    campaign: Campaign, sample: int, *, order: int = 1, progress: Progress | None = None
) -> dict[str, float]:
    """The t of each of the probe's signals alone at one sample, without noise.

    The first two thousand rows are simulated again for it.
    """
    _require_classes(campaign, order)
    stored, progress = campaign.attributes, progress or Progress()
    campaign.verify(progress, traces=False)
    if not stored.plan.probed:
        raise InputError("A scope's trace cannot be split by signal.", "Rehearse it on the probe.")
    if not 0 <= sample < campaign.samples:
        raise InputError(f"There is no sample {sample}: the traces have {campaign.samples:,}.")
    first = campaign.cycle_of(sample)
    end = min(campaign.cycle_of(sample + 1), stored.plan.stop_cycle)
    jobs = itertools.islice(_stored_jobs(campaign, sample), SPLIT_TRACES)

    test, done = TTest(order), 0
    with session_of(campaign.folder, stored.snapshot, SIMULATOR, progress) as session:
        require_program(campaign.folder, stored, session)
        while block := list(itertools.islice(jobs, 50)):
            progress.step("Splitting by signal", done, min(SPLIT_TRACES, campaign.rows))
            span = stored.window, first, end
            runs = flips(session, block, *span, without_extensions=stored.probe_ignores_extensions)
            # Each signal takes the place of a sample.
            signals = np.array([counts.sum(axis=0) for _, counts in runs], np.float32)
            rows = np.array([job.row for job in block])
            fixed = np.array([job.fixed for job in block])
            test.add(Batch(rows, signals, np.full(len(block), len(SIGNALS)), fixed))
            done += len(block)
    return dict(zip(SIGNALS, _finished(test.curve()).t.tolist(), strict=True))


def _stored_jobs(campaign: Campaign, sample: int) -> Iterator[Job]:
    for batch in campaign.batches(range(sample, sample + 1)):
        jobs = map(Job, batch.rows.tolist(), campaign.inputs_of(batch.rows), batch.fixed.tolist())
        yield from itertools.compress(jobs, batch.lengths)


def _require_classes(campaign: Campaign, order: int) -> None:
    require_campaign(campaign)
    if order not in (1, 2):
        raise InputError(f"There is no t-test of order {order}.", "Choose 1 or 2.")
    if campaign.attributes.plan.kind == RANDOM:
        cause = "The campaign has only random inputs, and a t-test compares two classes."
        raise InputError(cause, "Capture with the plan fixed-vs-random.")


def _finished(curve: Curve | None) -> Curve:
    if curve is None:
        cause = f"A t-test needs at least {FEWEST_TRACES} good traces of each class."
        raise InputError(cause, "Resume the campaign with more.")
    return curve
