"""What every analysis does: choose samples, read a campaign, and say where a sample comes from."""

from __future__ import annotations

from collections.abc import Iterator
from numbers import Integral
from typing import Any

from ibexlab.base.errors import InputError
from ibexlab.base.progress import Progress
from ibexlab.traces.store import Batch, Campaign

Span = tuple[int, int | None]
WHOLE: Span = (0, None)


def chosen_samples(campaign: Campaign, span: Span, available: int) -> range:
    # Also a range, whose first two members would pass for the ends.
    ends = span if isinstance(span, tuple | list) else ()
    if len(ends) != 2 or not all(end is None or isinstance(end, Integral) for end in ends):
        raise InputError(f"samples cannot be {span!r:.40}.", "Give (start, end).")
    if campaign.rows == campaign.faults:
        raise InputError(f"{campaign.folder} has no good trace.", "Resume the campaign.")
    samples = range(available)[span[0] : span[1]]
    if not samples:
        raise InputError(f"The range holds none of the traces' {available:,} samples.")
    return samples


def read(campaign: Campaign, samples: range, progress: Progress, title: str) -> Iterator[Batch]:
    for batch in campaign.batches(samples):
        progress.check()
        progress.step(title, int(batch.rows[-1]) + 1, campaign.rows)
        yield batch


def place_json(campaign: Campaign, sample: int) -> dict[str, Any]:
    instruction = campaign.instruction_at(sample)
    where = instruction.to_json() if instruction else {"file": None, "line": None}
    return {"sample": sample, "cycle": campaign.cycle_of(sample), **where}


def origin_json(campaign: Campaign, traces: int, samples: range) -> dict[str, Any]:
    """What a result rests on: how many `traces`, which of their `samples`, and the settings."""
    return {
        "traces": traces,
        "left_out": campaign.faults,
        "unused": campaign.rows - campaign.faults - traces,
        "samples": [samples.start, samples.stop],
        "trace_samples": campaign.samples,
        **campaign.origin_json(),
    }
