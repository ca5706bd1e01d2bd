"""What can be said of a campaign while it is being captured."""

from __future__ import annotations

import time
from collections.abc import Callable

import numpy as np

from ibexlab.base.progress import Progress
from ibexlab.traces.analysis.welch import Curve, TTest
from ibexlab.traces.plan import RANDOM
from ibexlab.traces.samples import Floats, Samples
from ibexlab.traces.shots import Shots
from ibexlab.traces.store import Batch, Campaign

_UPDATE_SECONDS = 0.25
_ENOUGH_FOR_A_MEAN = 2000


class Live:
    """The latest trace, the mean, and the first-order t-curve if the plan has two classes.

    With one class and nobody watching, the mean is of the first rows only, which saves time.
    """

    def __init__(self, campaign: Campaign, on_update: Callable[[Live], None] | None) -> None:
        self.campaign = campaign
        self.rows = campaign.rows
        self.faults = campaign.faults
        self.latest: Samples = np.empty(0, np.float32)
        self.curve: Curve | None = None
        self.summary = ""
        self.caught_up = False
        self._has_classes = campaign.attributes.kind != RANDOM
        self._on_update = on_update
        self._takes_all = self._has_classes or on_update is not None
        self._test = TTest(order=1)
        self._updated = time.monotonic()

    @property
    def mean(self) -> Floats:
        return self._test.mean()

    @property
    def max_t(self) -> float | None:
        return self.curve.max_t if self.curve and self.curve.varying else None

    @property
    def classes(self) -> tuple[int, int]:
        return self._test.traces

    def catch_up(self, progress: Progress) -> None:
        """Check and take in the rows that are stored: all, or if it is cancelled none."""
        test, latest = TTest(order=1), self.latest
        for batch in self.campaign.batches(progress=progress, title="Reading the rows so far"):
            latest = self._take(batch, test)
        self._test, self.latest, self.caught_up = test, latest, True

    def add(self, shots: Shots) -> None:
        self.rows += len(shots.rows)
        self.faults += len(shots.faults)
        if shots.good.any():
            self.latest = self._take(Batch.of(shots), self._test)
        if time.monotonic() - self._updated > _UPDATE_SECONDS:
            self.flush()

    def _take(self, batch: Batch, test: TTest) -> Samples:
        """Returns its last trace."""
        if self._takes_all or sum(test.traces) < _ENOUGH_FOR_A_MEAN:
            test.add(batch)
        return batch.traces[-1, : batch.lengths[-1]]

    def flush(self) -> None:
        if self._has_classes:
            self.curve = self._test.curve()
            self.summary = f"max |t| {self.max_t:.1f}" if self.max_t is not None else ""
        self._updated = time.monotonic()
        if self._on_update:
            self._on_update(self)
