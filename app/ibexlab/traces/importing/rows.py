"""A file's rows as a campaign stores them, with what is doubtful about them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ibexlab.base.errors import InputError
from ibexlab.base.presentation import count
from ibexlab.traces.attributes import lengths_array
from ibexlab.traces.export import SCALE
from ibexlab.traces.importing.mapping import Assignment, Part
from ibexlab.traces.importing.source import Source, reading
from ibexlab.traces.shots import Mark

_HARMLESS_ROUNDING = 1e-3  # of a trace's range


class RowReader:
    """Converts some rows at a time, in ascending order, and keeps count."""

    def __init__(self, source: Source, assignment: Assignment, types: dict[str, str]) -> None:
        """`types` has the campaign's arrays."""
        self._source, self._assignment, self._types = source, assignment, types
        self.total, self.samples = source.arrays[assignment.traces].shape
        self.faults = self.fixed = self._blank = self._rounded = 0
        self.extremes: list[int] = []
        """The lengths of the shortest and of the longest good trace."""

    def read(self, rows: range) -> dict[str, NDArray[Any]]:
        assignment = self._assignment
        arrays = {"traces": self._traces(rows)}
        arrays["lengths"] = self._numbers("lengths", rows, self.samples, self.samples)
        arrays["marks"] = self._numbers("marks", rows, Mark.GOOD, max(Mark))
        for name in "cycles", "run_seeds", "retries", "disturbed":
            arrays[name] = self._numbers(name, rows, 0)
        arrays["fixed"] = np.zeros(len(rows), np.bool_)
        if assignment.fixed:
            name, value = assignment.fixed
            arrays["fixed"] = self._read(name, rows).ravel() == value
        for name, part in assignment.parts.items():
            arrays[name], lengths = self._bytes(part, rows), lengths_array(name)
            width = len(part.columns)
            unchanged = assignment.own and assignment.own.columns.get(name) == part.array
            if unchanged and width == (*self._source.arrays[part.array].shape, 1)[1]:
                arrays[lengths] = self._numbers(lengths, rows, width, width)
            else:
                arrays[lengths] = np.full(len(rows), width, np.uint32)
            arrays[name] = _cut(arrays[name], arrays[lengths])
        arrays["traces"] = _cut(arrays["traces"], arrays["lengths"])
        good = arrays["marks"] == Mark.GOOD
        lengths_seen = arrays["lengths"][good].tolist() + self.extremes
        self.extremes = [min(lengths_seen), max(lengths_seen)] if lengths_seen else []
        self.faults += int(np.count_nonzero(~good))
        self.fixed += int(np.count_nonzero(arrays["fixed"]))
        self._blank += int(np.count_nonzero(good & ~arrays["traces"].any(axis=1)))
        return arrays

    def warnings(self) -> Iterator[str]:
        if self._blank:
            yield f"The file has {count(self._blank, 'trace')} of only zeros: never written?"
        if self._rounded:
            yield (
                f"Rounding to float32 has changed {count(self._rounded, 'trace')} by more than a "
                "thousandth of their range. Subtract their offset, and import them again."
            )
        if self._assignment.fixed and self.fixed in (0, self.total):
            name, value = self._assignment.fixed
            yield f"A class is empty: {name} is {value} in {'every' if self.fixed else 'no'} row."

    def _read(self, name: str, rows: range) -> NDArray[Any]:
        with reading(self._source.file, self._source.layout):
            return self._source.arrays[name].read(rows)

    def _traces(self, rows: range) -> NDArray[Any]:
        name, own = self._assignment.traces, self._assignment.own
        given = self._read(name, rows)
        with np.errstate(over="ignore"):
            traces = given.astype(np.float32)
            if own and given.dtype == np.int16 and isinstance(s := own.settings.get(SCALE), float):
                traces *= np.float32(s)
        self._require(name, rows, np.isfinite(traces), "a sample that is not a finite float32")
        if not np.can_cast(given.dtype, np.float32):
            exact = given.astype(np.float64)
            error = np.abs(exact - traces).max(axis=1)
            spread = np.ptp(exact, axis=1)
            self._rounded += int(
                np.count_nonzero((error > _HARMLESS_ROUNDING * spread) & (spread > 0))
            )
        return traces

    def _numbers(self, name: str, rows: range, usual: int, most: int | None = None) -> NDArray[Any]:
        """A column that only our own exports have."""
        own = self._assignment.own
        if not own or name not in own.columns:
            return np.full(len(rows), usual, self._types[name])
        values = self._read(own.columns[name], rows).reshape(len(rows), -1)[:, 0]
        if most is not None:
            sound = (values >= 0) & (values <= most)
            self._require(own.columns[name], rows, sound, f"a value outside 0 to {most:,}")
        return values.astype(self._types[name])

    def _bytes(self, part: Part, rows: range) -> NDArray[Any]:
        values = self._read(part.array, rows).reshape(len(rows), -1)
        values = values[:, part.columns.start : part.columns.stop]
        if values.dtype.itemsize > 1:  # a signed byte is a byte all the same
            self._require(
                part.array, rows, (values >= 0) & (values < 256), "a value that is no byte"
            )
        return values.astype(np.uint8)

    def _require(self, name: str, rows: range, sound: NDArray[Any], what: str) -> None:
        if not sound.all():
            row = rows[int(np.argmin(sound.reshape(len(rows), -1).all(axis=1)))]
            cause = f"Row {row:,} of {name} in {self._source.file} has {what}."
            raise InputError(cause, "Mend or remove that row, or choose another array.")


def _cut(values: NDArray[Any], lengths: NDArray[Any]) -> NDArray[Any]:
    """With zeros beyond each row's length, which the store relies on."""
    if lengths.min() < values.shape[1]:
        values[np.arange(values.shape[1]) >= lengths[:, None]] = 0
    return values
