"""One run with its trace, and what makes them: the simulated probe, or a scope on the bench."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Generator, Iterable
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ibexlab.measure.result import RunResult
from ibexlab.traces.plan import Job

Samples = NDArray[np.float32]

_MOST_KINDS_OF_WARNING = 50
_ROW_OR_COUNT = re.compile(r"^First in row \d+: |\b\d[\d,]*\b(?= )")


class Mark(IntEnum):
    """What is stored about the outcome of a row's run. Only good rows are analysed."""

    GOOD = 0
    WRONG_OUTPUT = 1
    FAILED = 2
    TRAP = 3
    TIMEOUT = 4
    NOT_MEASURED = 5


_MARK_OF_STATUS = {"failed": Mark.FAILED, "trap": Mark.TRAP, "timeout": Mark.TIMEOUT}


@dataclass(frozen=True, slots=True)
class Shot:
    job: Job
    result: RunResult
    window: int
    """The one that was captured, counted from 0."""
    samples: Samples
    retries: int = 0
    clipped: bool = False
    cut_short: bool = False
    """The scope's record does not cover all that was asked for."""

    @property
    def cycles(self) -> int | None:
        windows = self.result.windows
        measured = self.result.cycles is not None and self.window < len(windows)
        return windows[self.window].cycles if measured else None

    @property
    def mark(self) -> Mark:
        # A rejection that the reference demands is a good run.
        if not self.result.match and self.result.status != "ok":
            return _MARK_OF_STATUS[self.result.status]
        if self.result.match is False:
            return Mark.WRONG_OUTPUT
        return Mark.NOT_MEASURED if self.cycles is None else Mark.GOOD

    @property
    def warnings(self) -> list[str]:
        """What to beware of in the trace of a good run."""
        found = run_warnings(self.result)
        if self.clipped:
            found.append("The trace is clipped.")
        if self.cut_short:
            found.append("The scope's record ends before the cycles to capture do.")
        return found


def run_warnings(result: RunResult) -> list[str]:
    found = [warning.message for warning in result.warnings]
    if result.match and result.status != "ok":
        found.append("The input is rejected, as the reference demands: the trace is of that path.")
    elif result.match and not result.output:
        found.append("The output is empty, so the reference has checked nothing.")
    return found


def merged(known: list[str], warnings: Iterable[str], row: int | None = None) -> list[str]:
    """`known`, and those of `warnings` that differ from them in more than a count."""
    for warning in warnings:
        kinds = {_ROW_OR_COUNT.sub("", text) for text in known}
        if len(kinds) < _MOST_KINDS_OF_WARNING and _ROW_OR_COUNT.sub("", warning) not in kinds:
            known = [*known, warning if row is None else f"First in row {row}: {warning}"]
    return known


class Acquirer(ABC):
    @abstractmethod
    def shots(self, jobs: Iterable[Job]) -> Generator[Shot, None, None]:
        """In order, and checked against the reference. Raises CancelledError when stopped."""

    @abstractmethod
    def settings(self) -> dict[str, Any]:
        """What must stay the same through a campaign. Known after the first shot."""

    @property
    @abstractmethod
    def cycles_per_sample(self) -> float:
        """After decimation. Known after the first shot."""

    @abstractmethod
    def close(self) -> None: ...


def decimated(samples: NDArray[Any], factor: int) -> Samples:
    """The mean of each `factor` samples; the last may be of fewer."""
    if factor == 1 or not len(samples):
        return samples.astype(np.float32)
    starts = np.arange(0, len(samples), factor)
    sums = np.add.reduceat(samples, starts, dtype=np.float64)
    return np.asarray(sums / np.diff(starts, append=len(samples)), np.float32)
