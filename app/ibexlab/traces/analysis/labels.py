"""The bytes of a field by which SNR and CPA sort the traces into classes."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Annotated, Any

import numpy as np

from ibexlab.base.arguments import require, suggest
from ibexlab.base.errors import InputError
from ibexlab.base.options import Option
from ibexlab.base.progress import Progress
from ibexlab.experiment.ranges import parse_range
from ibexlab.traces.analysis.classes import ClassSums
from ibexlab.traces.analysis.prepare import PreparedRows
from ibexlab.traces.plan import RANDOM

_BLOCK_BYTES = 16
_TRACES_AT_ONCE = 4096
_MOST_SUMS = 1 << 23  # 64 MB; longer traces are read in several passes

By = Annotated[
    str | None,
    Option(
        "The bytes, as in data[0:4].", label="Bytes", metavar="FIELD", empty="the primary input"
    ),
]


class Labels:
    def __init__(self, rows: PreparedRows, by: str | None, progress: Progress | None) -> None:
        self._rows, campaign = rows, rows.campaign
        require("by", by, str | None, "a field's name, or a range such as 'data[0:4]'")
        part = parse_range(by or campaign.attributes.primary)
        # An input wins over an output of the same name.
        arrays = {
            name.partition("/")[2]: name for name in reversed(campaign.attributes.field_arrays)
        }
        if part.field not in arrays:
            cause = f"There is no field called {part.field!r}."
            raise InputError(cause, suggest(part.field, arrays))
        self._campaign, self._progress = campaign, progress
        self.field, self.array = part.field, arrays[part.field]
        width = campaign.attributes.widths[self.array]
        self.columns = range(width)[part.start : part.stop or part.start + _BLOCK_BYTES]
        if not 0 < len(self.columns) <= 256 or (part.stop or 0) > width:
            raise InputError(f"Cannot use {part}: the field has {width} bytes.", "Choose 1 to 256.")

    def warnings(self) -> list[str]:
        campaign = self._campaign
        lengths = campaign.attributes.field_arrays[self.array]
        for batch in campaign.batches(range(0)):
            if (campaign.values(lengths, batch.rows)[~batch.fixed] < self.columns.stop).any():
                return [f"In some rows {self.field} lacks some of these bytes, which count as 0."]
        return []

    def passes(self, samples: range) -> Iterator[tuple[range, ClassSums]]:
        """As many samples at a time as fit in memory, with empty sums for them.

        Raises InputError at the end, if the sums show that none of the samples varies.
        """
        width, varying = _MOST_SUMS // (256 * len(self.columns)), 0
        for start in range(0, len(samples), width):
            part = samples[start : start + width]
            yield part, (sums := ClassSums(len(self.columns), len(part)))
            varying += sums.varying_samples
        if not varying:
            cause = f"No verdict. All traces are the same in these {len(samples):,} samples."
            raise InputError(cause, "Check that the window and the range hold the work.")

    def stream(self, samples: range, title: str) -> Iterator[tuple[Any, Any]]:
        """Traces and labels. The fixed class of a t-test would only skew the statistics."""
        traces, labels = [], []
        for batch in self._rows.batches(samples, progress=self._progress, title=title):
            if (random := ~batch.fixed).any():
                traces.append(batch.traces[random])
                labels.append(
                    self._campaign.values(self.array, batch.rows[random])[:, self.columns]
                )
            if sum(map(len, traces)) >= _TRACES_AT_ONCE:
                yield np.concatenate(traces), np.concatenate(labels)
                traces, labels = [], []
        if traces:
            yield np.concatenate(traces), np.concatenate(labels)

    def require_variety(self, sums: ClassSums, fewest: int) -> None:
        if sums.traces > 1 and sums.classes < 2:
            cause = f"{self.field} does not vary in this campaign."
            raise InputError(cause, f"Choose another field, or capture with the plan {RANDOM}.")
        if sums.traces < fewest:
            cause = f"No verdict. {sums.traces} good traces with random inputs are too few."
            raise InputError(cause, "Resume the campaign with more.")
