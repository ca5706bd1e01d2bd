"""Browsing reads only the rows that it shows. What takes all rows is kept with the Campaign."""

from __future__ import annotations

import re
from collections.abc import Iterable
from numbers import Integral
from typing import Annotated

import numpy as np

from ibexlab.base import limits
from ibexlab.base.arguments import or_default, several
from ibexlab.base.errors import InputError
from ibexlab.base.options import IntegerOption, ObjectOption, Option, SwitchOption, checked
from ibexlab.base.progress import Progress
from ibexlab.traces.analysis.prepare import Align, MaxShift, Preparation, PreparedRows, Smooth
from ibexlab.traces.analysis.result import WHOLE, SampleRange, usable_part
from ibexlab.traces.browsing.result import Browsed, BrowsedRow
from ibexlab.traces.browsing.summaries import class_means, mean_spectrum
from ibexlab.traces.browsing.troubles import Troubles
from ibexlab.traces.plan import RANDOM
from ibexlab.traces.store import Campaign, require_campaign, require_rows

_ROWS = re.compile(r"(\d{1,18})(?::(\d{1,18}))?", re.ASCII)


@checked
def browse(
    campaign: Campaign,
    *,
    rows: Annotated[
        str | int | Iterable[int],
        ObjectOption("The rows to show, counted from 0, as in 0,7,20:24.", metavar="N,A:B"),
    ] = "0",
    means: Annotated[bool, SwitchOption("Also the mean of each class.")] = False,
    spectrum: Annotated[bool, SwitchOption("Also the mean spectrum.")] = False,
    align: Align = False,
    smooth: Smooth = 1,
    by: Annotated[
        str | None,
        Option(
            "The means by the Hamming weight of one byte, as in data[0].",
            label="Means by",
            metavar="FIELD",
            empty="class",
        ),
    ] = None,
    traces: Annotated[
        int,
        IntegerOption("How many good rows the means and the spectrum take.", limit=limits.TRACES),
    ] = 2000,
    samples: SampleRange = WHOLE,
    max_shift: MaxShift = None,
    progress: Progress | None = None,
) -> Browsed:
    """Some rows with their inputs and outputs, and a list of those that went wrong.

    Args:
        campaign: The traces to look at. Further calls with the same object are quicker.
        rows: A row's number, several, or text such as "0,7,20:24".
        means: Also give the mean of each class.
        spectrum: Also give the mean spectrum.
        align: Shift each good trace to where it matches the mean, as an analysis does.
        smooth: A moving average of so many samples.
        by: One byte, such as "data[0]", whose Hamming weights are the classes of the means.
        traces: How many good rows, from the first on, the means and the spectrum take.
        samples: The range (start, end) to show, without its end. By default all.
        max_shift: How far the alignment may shift, in samples.
        progress: Gets the steps of the work, and can cancel it.
    """
    require_campaign(campaign)
    work, numbers = or_default("progress", progress, Progress), row_numbers(rows, campaign.rows)
    wanted = range(campaign.width(faults=True))[samples[0] : samples[1]]
    if not wanted:
        cause = f"The range holds none of the traces' {campaign.width(faults=True):,} samples."
        raise InputError(cause, "Choose other samples.")
    steps, summed = Preparation(align, max_shift, smooth), bool(means or by or spectrum)
    if campaign.rows == campaign.faults and (summed or steps):
        raise InputError(f"{campaign.folder} has no good trace.", "Look at single, raw rows.")
    troubles = campaign.kept("troubles", (), lambda: Troubles.of(campaign, work))
    prepared = campaign.kept("prepared", steps, lambda: PreparedRows(campaign, steps, work))
    common = usable_part(prepared, wanted) if summed or steps else wanted
    basis, by_class, mean_power = (steps, common, traces), {}, None
    if means or by:
        by_class = campaign.kept(
            "means", (basis, by), lambda: class_means(prepared, common, traces, by, work)
        )
    if spectrum:
        mean_power = campaign.kept(
            "spectrum", basis, lambda: mean_spectrum(prepared, common, traces, work)
        )
    shown = [_row(prepared, troubles, number, wanted) for number in numbers]
    bands = campaign.kept("bands", (), campaign.bands)
    return Browsed(campaign, shown, troubles, bands, prepared, common, by_class, mean_power)


def row_numbers(rows: str | int | Iterable[int], total: int) -> list[int]:
    """Each one once, in the order given."""
    if isinstance(rows, str):
        words = [
            _ROWS.fullmatch(word)
            for word in re.sub(r"\s*:\s*", ":", rows).replace(",", " ").split()
        ]
        if not all(words):
            raise InputError(f"{rows!r:.40} is not a list of rows.", "Write it as in 0,7,20:24.")
        spans = [range(int(w[1]), int(w[2] or int(w[1]) + 1)) for w in words if w]
        for empty in (span for span in spans if not span):
            cause = f"The range {empty.start}:{empty.stop} holds no row."
            raise InputError(cause, "Write it as in 20:24, which leaves out its end.")
    elif isinstance(rows, range):
        spans = [rows]
    else:
        given = list(rows) if isinstance(rows, Iterable) else [rows]
        spans = [range(row, row + 1) for row in several("rows", given, Integral)]
    limits.OVERLAID_ROWS.check(sum(map(len, spans)))
    numbers = list(dict.fromkeys(row for span in spans for row in span))
    require_rows(numbers, total)
    return numbers


def _row(prepared: PreparedRows, troubles: Troubles, number: int, wanted: range) -> BrowsedRow:
    campaign, one = prepared.campaign, np.array([number])
    first, trace = prepared.trace(number)
    start, stored = max(wanted.start, first), campaign.attributes
    return BrowsedRow(
        number,
        start,
        trace[start - first : max(wanted.stop - first, 0)],
        int(campaign.values("lengths", one)[0]),
        None if stored.kind == RANDOM else bool(campaign.values("fixed", one)[0]),
        int(campaign.values("cycles", one)[0]) or None,
        troubles.of_row(campaign, number),
        campaign.inputs_of(one)[0],
        {name: campaign.field_values(f"outputs/{name}", one)[0] for name in stored.outputs},
    )
