"""The rows that went wrong, or that differ from the others in a way that may matter."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ibexlab.base.progress import Progress
from ibexlab.traces.shots import Mark
from ibexlab.traces.store import Campaign

LISTED = 200
"""The first so many rows of each kind."""

_ROWS_AT_ONCE = 1 << 14
_TITLE = "Looking for rows that went wrong"


@dataclass(frozen=True)
class Troubles:
    usual_length: int
    """The commonest among the good traces."""
    counts: dict[str, int]
    """The rows of each kind that occurs. A row may be of several."""
    first_rows: dict[str, list[int]]
    unknown: list[str]
    """The kinds of which the campaign has no record."""

    @classmethod
    def of(cls, campaign: Campaign, progress: Progress) -> Troubles:
        usual = _usual_length(campaign, progress)
        counts: Counter[str] = Counter()
        first: dict[str, list[int]] = {}
        for block in campaign.blocks(_ROWS_AT_ONCE, progress, _TITLE):
            for kind, applies in _kinds(campaign, block, usual):
                if len(rows := np.flatnonzero(applies) + block.start):
                    counts[kind] += len(rows)
                    first[kind] = (first.get(kind, []) + rows[:LISTED].tolist())[:LISTED]
        stored = campaign.attributes
        unknown = ["wrong output"] * (not stored.capture) + ["retried"] * campaign.imported
        unknown += ["clipped"] * (not stored.notes_clipping and not stored.probed)
        return cls(usual, dict(counts), first, unknown)

    def of_row(self, campaign: Campaign, row: int) -> list[str]:
        kinds = _kinds(campaign, range(row, row + 1), self.usual_length)
        return [kind for kind, applies in kinds if applies[0]]

    def by_row(self) -> dict[int, list[str]]:
        """Of those that are listed."""
        found: dict[int, list[str]] = {}
        for kind, rows in self.first_rows.items():
            for row in rows:
                found.setdefault(row, []).append(kind)
        return dict(sorted(found.items()))


def _kinds(campaign: Campaign, rows: range, usual: int) -> Iterator[tuple[str, NDArray[Any]]]:
    read, marks = campaign.arrays.read, campaign.arrays.read("marks", rows)
    for mark in set(Mark) - {Mark.GOOD}:
        yield mark.name.lower().replace("_", " "), marks == mark
    if campaign.attributes.notes_clipping:
        yield "clipped", read("clipped", rows)
    if not campaign.attributes.probed:
        yield "retried", read("retries", rows) > 0
    if campaign.shortest != campaign.samples:
        yield "odd length", (read("lengths", rows) != usual) & (marks == Mark.GOOD)


def _usual_length(campaign: Campaign, progress: Progress) -> int:
    if campaign.shortest == campaign.samples:
        return campaign.samples
    lengths: Counter[int] = Counter()
    for block in campaign.blocks(_ROWS_AT_ONCE, progress, _TITLE):
        good = campaign.arrays.read("marks", block) == Mark.GOOD
        lengths.update(campaign.arrays.read("lengths", block)[good].tolist())
    return lengths.most_common(1)[0][0]
