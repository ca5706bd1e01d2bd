"""Whether a t-test rests on enough for a verdict."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from typing import Any

import numpy as np

from ibexlab.base.presentation import count
from ibexlab.traces.analysis.prepare import PreparedRows
from ibexlab.traces.analysis.welch import BASE_THRESHOLD, FEWEST_TRACES, Curve, TTest
from ibexlab.traces.plan import FIXED_VS_FIXED
from ibexlab.traces.settings import NO_SIGNAL, has_no_signal
from ibexlab.traces.store import Campaign

FEWEST_TO_PASS = 10
"""Of each class. With fewer the threshold is so high that hardly any leak could reach it."""


def why_no_verdict(campaign: Campaign, curve: Curve | None, traces: tuple[int, int]) -> str | None:
    """The cause and the remedy, if the test could not have shown a leak."""
    if curve and curve.max_t > curve.threshold:
        return None
    if min(traces) < FEWEST_TO_PASS:
        return (
            f"A t-test needs at least {FEWEST_TRACES} good traces of each class to find a leak, "
            f"and {FEWEST_TO_PASS} to pass. There are {traces[0]:,} fixed and {traces[1]:,} "
            "random ones. Resume the campaign with more."
        )
    if curve is None:
        return "Too few traces are long enough to have these samples. Choose earlier ones."
    if has_no_signal(campaign.attributes):
        return f"{NO_SIGNAL} Capture with other weights."
    if not curve.varying:
        return (
            f"What is compared is the same in every trace, at all {curve.points:,} points. "
            "Check that the window and the range hold the work, or capture with noise."
        )
    if campaign.attributes.kind != FIXED_VS_FIXED and not _classes_differ(campaign):
        return (
            f"Fewer than {FEWEST_TO_PASS} good traces have another input than the fixed one, so "
            "the classes cannot be told apart. Capture with other inputs, or mend the faults."
        )
    if curve.t.ndim == 1 and curve.points < len(curve.t) and _lengths_differ(campaign):
        return (
            "The classes differ in how long they take, and only the samples that most traces have "
            "could be tested. 'ibexlab time' finds the cause; or choose a range of samples."
        )
    return None


def limits_of_verdict(campaign: Campaign, curve: Curve) -> list[str]:
    """What limits the verdict, beside the campaign's own warnings."""
    found = []
    if campaign.shortest != campaign.samples:
        found.append(
            "The traces differ in length, which may itself be a leak: see 'ibexlab time'. Samples "
            "that few traces have are not tested, and lines are those of the fixed input."
        )
    if campaign.faults:
        found.append(
            f"{campaign.faults:,} of {campaign.rows:,} runs went wrong, and their inputs are not "
            "tested."
        )
    if campaign.attributes.kind == FIXED_VS_FIXED:
        found.append(
            "Both classes have the same input, so this tests the set-up, and says nothing of "
            "whether the program leaks."
        )
    if curve.max_t <= curve.threshold > 2 * BASE_THRESHOLD:
        found.append(
            f"With so few traces the threshold is {curve.threshold:.1f}, which only a very "
            "strong leak reaches. Resume the campaign with more."
        )
    return found


def difference_taken_away(rows: PreparedRows) -> str | None:
    """What told the classes apart before the traces were prepared, if anything did."""
    campaign, shifts = rows.campaign, rows.shifts
    if rows.moved and _tells_apart(campaign, lambda at: shifts[at], lambda at: np.abs(shifts[at])):
        return "The classes differ in how far their traces were shifted, which is itself a leak."
    if rows.dropped and _tells_apart(campaign, lambda at: rows.is_outlier[at]):
        return "The classes differ in how many outliers they have, which is itself a leak."
    return None


def limits_of_prepared_pass(rows: PreparedRows) -> list[str]:
    found, usable = [], rows.usable(common=False)
    if lost := rows.campaign.samples - len(usable):
        found.append(
            f"Preparing the traces leaves {count(lost, 'sample')} at their edges untested."
        )
    if rows.steps.smooth > 1:
        found.append("Smoothing weakens a short leak. Test the traces without it too.")
    if rows.dropped:
        found.append("A leak that shows in few traces may have gone with the outliers.")
    return found


def _lengths_differ(campaign: Campaign) -> bool:
    return _tells_apart(campaign, lambda rows: campaign.values("cycles", rows))


def _tells_apart(campaign: Campaign, *measures: Callable[[Any], Any]) -> bool:
    """By a t-test of traces whose samples are those `measures` of their rows."""
    test = TTest(order=1)
    for batch in campaign.batches(range(0)):
        test.add_values(np.column_stack([measure(batch.rows) for measure in measures]), batch.fixed)
    curve = test.curve()
    return curve is not None and curve.max_t > curve.threshold


def _classes_differ(campaign: Campaign) -> bool:
    if not set(campaign.attributes.inputs) - {"key"} and not campaign.attributes.capture:
        return True  # an import without the inputs has only the user's word for its classes
    first = next(batch for batch in campaign.batches(range(0)) if batch.fixed.any())
    (fixed,) = campaign.inputs_of(first.rows[first.fixed][:1])
    inputs = (row for batch in campaign.batches(range(0)) for row in campaign.inputs_of(batch.rows))
    return FEWEST_TO_PASS in itertools.accumulate(int(row != fixed) for row in inputs)
