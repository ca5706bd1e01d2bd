"""Runs with their traces, and what makes them: the simulated probe, or a scope on the bench."""

from __future__ import annotations

import contextlib
import re
from abc import ABC, abstractmethod
from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ibexlab.measure.block import Block
from ibexlab.measure.result import RunResult
from ibexlab.traces.attributes import lengths_array
from ibexlab.traces.samples import Lengths, Samples, padded, stacked
from ibexlab.traces.schedule import PlannedRows, Schedule
from ibexlab.traces.scopes import Gain

RowWarning = tuple[int, str]
"""A warning, after the first row that it is about."""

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
_WARNING_OF_FLAG = {
    "clipped": "The trace is clipped.",
    "cut_short": "The scope's record ends before the cycles to capture do.",
}


@dataclass(frozen=True)
class Shots:
    """Some consecutive rows of a campaign, as they are stored."""

    rows: range
    arrays: dict[str, NDArray[Any]]
    """By their names in the store. Beside those are a scope's flags `clipped` and `cut_short`."""
    faults: dict[int, str]
    """The mark of each row that is not good, and its reason."""
    warnings: list[RowWarning]
    """Of the good runs."""

    @classmethod
    def of(
        cls, planned: PlannedRows, block: Block, window: int, samples: Samples, lengths: Lengths
    ) -> Shots:
        """`block` has the runs, which are checked, and `samples` their traces, without padding."""
        first, size = planned.numbers[0], len(block)
        # A run that matches is like any other of its kind, so one result stands for them all.
        likeness, unmatched = np.array(block.kinds), np.array(block.unmatched(), np.int64)
        likeness[unmatched] = -1 - unmatched
        _, places, which = np.unique(likeness, return_index=True, return_inverse=True)
        results = [block.result(place) for place in places.tolist()]
        marks = [_mark(result, window) for result in results]
        arrays: dict[str, NDArray[Any]] = {
            "traces": padded(samples, lengths),
            "lengths": lengths.astype(np.uint32),
            "marks": np.array(marks, np.uint8)[which],
            "fixed": np.array(planned.fixed, np.bool_),
            "cycles": np.array([cycles_of(one, window) or 0 for one in results], np.uint64)[which],
            "run_seeds": np.array(block.seeds, np.uint64),
            "retries": np.zeros(size, np.uint8),
            "disturbed": np.array([one.disturbed for one in results], np.bool_)[which],
            **{flag: np.zeros(size, np.bool_) for flag in _WARNING_OF_FLAG},
            **dict(_field_arrays(block)),
        }
        faults = {
            first + place: _fault(marks[which[place]], results[which[place]])
            for place in np.flatnonzero(arrays["marks"]).tolist()
        }
        warnings: dict[str, int] = {}
        for index in places.argsort():
            for warning in run_warnings(results[index]) if marks[index] == Mark.GOOD else ():
                warnings.setdefault(warning, first + int(places[index]))
        found = [(row, warning) for warning, row in warnings.items()]
        return cls(range(first, first + size), arrays, faults, found)

    @classmethod
    def joined(cls, parts: Sequence[Shots]) -> Shots:
        return cls(
            range(parts[0].rows.start, parts[-1].rows.stop),
            {name: stacked([part.arrays[name] for part in parts]) for name in parts[0].arrays},
            {row: why for part in parts for row, why in part.faults.items()},
            [warning for part in parts for warning in part.warnings],
        )

    @property
    def good(self) -> NDArray[np.bool_]:
        return np.asarray(self.arrays["marks"] == Mark.GOOD)

    def trace(self, row: int) -> Samples:
        place = self.rows.index(row)
        return self.arrays["traces"][place, : self.arrays["lengths"][place]]

    def before(self, end: int) -> Shots:
        rows = range(self.rows.start, end)
        arrays = {name: values[: len(rows)] for name, values in self.arrays.items()}
        for name, values in arrays.items():
            if values.ndim == 2:  # no wider than the rows that are left
                arrays[name] = values[:, : arrays[lengths_array(name)].max()]
        return Shots(
            rows,
            arrays,
            {row: why for row, why in self.faults.items() if row < end},
            [(row, warning) for row, warning in self.warnings if row < end],
        )

    def scope_warnings(self) -> list[RowWarning]:
        flags = _WARNING_OF_FLAG.items()
        return [found for flag, text in flags for found in self._where(self.arrays[flag], text)]

    def range_warnings(self, known_cycles: int) -> list[RowWarning]:
        """For a range that was found in a window of `known_cycles`."""
        return self._where(
            self.arrays["cycles"] != known_cycles,
            "The window's length differs from the fixed input's. The function's range is fixed in "
            "cycles, which holds only for constant-time code: here it may hold other code.",
        )

    def _where(self, applies: NDArray[np.bool_], warning: str) -> list[RowWarning]:
        return [(self.rows[place], warning) for place in np.flatnonzero(applies & self.good)[:1]]


def cycles_of(result: RunResult, window: int) -> int | None:
    measured = result.cycles is not None and window < len(result.windows)
    return result.windows[window].cycles if measured else None


def _mark(result: RunResult, window: int) -> Mark:
    # A rejection that the reference demands is a good run.
    if not result.match and result.status != "ok":
        return _MARK_OF_STATUS[result.status]
    if result.match is False:
        return Mark.WRONG_OUTPUT
    return Mark.NOT_MEASURED if cycles_of(result, window) is None else Mark.GOOD


def _fault(mark: Mark, result: RunResult) -> str:
    unmeasured = result.not_measured or "the window was not opened"
    why = unmeasured if mark == Mark.NOT_MEASURED else result.verdict.headline
    return f"{mark.name.lower()}: {why}"


def _field_arrays(block: Block) -> Iterator[tuple[str, NDArray[Any]]]:
    for kind, names, column in (
        ("input", block.inputs[0], block.input_column),
        ("output", block.output_names, block.output_column),
    ):
        for name in names:
            values = column(name)
            lengths = np.fromiter(map(len, values), np.uint32, len(values))
            yield f"{kind}s/{name}", padded(np.frombuffer(b"".join(values), np.uint8), lengths)
            yield f"{kind}_lengths/{name}", lengths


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
    workers = 1
    """How many make shots side by side in a long capture, as far as that is known."""

    @abstractmethod
    def shots(self, schedule: Schedule, rows: range) -> Generator[Shots, None, None]:
        """In order, and checked against the reference. Raises CancelledError when stopped."""

    def attempt(self, schedule: Schedule, row: int) -> Shots:
        """One row, without the retries that `shots` may make."""
        with contextlib.closing(self.shots(schedule, range(row, row + 1))) as taken:
            return next(taken)

    def gain(self) -> Gain | None:
        """None if it has none that can be set."""
        return None

    @abstractmethod
    def settings(self) -> dict[str, Any]:
        """What must stay the same through a campaign. Known after the first shot."""

    @property
    @abstractmethod
    def cycles_per_sample(self) -> float:
        """After decimation. Known after the first shot."""

    @abstractmethod
    def close(self) -> None: ...
