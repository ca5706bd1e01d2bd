"""Two ways to correlate traces with what each guess predicts. They give the same numbers.

Most attacks depend on one byte of a row, so that the rows fall into 256 classes. Summing the traces
by class is then about a hundred times less work than multiplying each with every prediction.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from ibexlab.base.progress import Progress
from ibexlab.traces.analysis.attack import AttackRun
from ibexlab.traces.analysis.classes import ClassSums, ratio
from ibexlab.traces.analysis.fields import Bytes, FieldRows, RowNumbers, random_rows
from ibexlab.traces.analysis.leakage_model import Leakage
from ibexlab.traces.samples import Floats, Samples

_CLASSES = 256
_GUESSES_AT_ONCE = 256
_ROWS_STUDIED = 8192
_GUESSES_WORTH_SORTING = range(17, 4097)  # fewer are quick anyway; more make large tables


class Sums(Protocol):
    @property
    def traces(self) -> int: ...

    @property
    def varying_samples(self) -> int: ...

    def add(self, traces: Samples, rows: RowNumbers) -> None: ...

    def correlations(self, part: int) -> Floats:
        """Pearson's, by guess and point. Zero where either side does not vary."""

    def varies(self, part: int) -> bool:
        """Whether any guess predicts different values for two rows."""


class Predictions(Protocol):
    """What each guess at each part predicts of the rows: ByClass or RowByRow."""

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of parts and of guesses."""

    @property
    def sums_per_point(self) -> int: ...

    def sums(self, width: int) -> Sums: ...


@dataclass(frozen=True)
class ByClass:
    classes_of: Callable[[RowNumbers], Bytes]
    """A column a part."""
    tables: Sequence[Floats]
    """For each part, the predictions by guess and class."""

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.tables), len(self.tables[0])

    @property
    def sums_per_point(self) -> int:
        return max(len(self.tables) * _CLASSES, len(self.tables[0]))

    def sums(self, width: int) -> Sums:
        return _SumsByClass(self, width)


class _SumsByClass:
    def __init__(self, model: ByClass, width: int) -> None:
        self._model, self._sums = model, ClassSums(len(model.tables), width)

    @property
    def traces(self) -> int:
        return self._sums.traces

    @property
    def varying_samples(self) -> int:
        return self._sums.varying_samples

    def add(self, traces: Samples, rows: RowNumbers) -> None:
        self._sums.add(traces, self._model.classes_of(rows))

    def correlations(self, part: int) -> Floats:
        return self._sums.correlations(part, self._model.tables[part])

    def varies(self, part: int) -> bool:
        return bool(np.ptp(self._model.tables[part][:, self._sums.seen(part)], axis=1).any())


@dataclass(frozen=True)
class RowByRow:
    predictor: Callable[[RowNumbers], Callable[[int, int], NDArray[Any]]]
    """For some rows, what gives their predictions for a part and a guess."""
    shape: tuple[int, int]

    @property
    def sums_per_point(self) -> int:
        return self.shape[0] * self.shape[1]

    def sums(self, width: int) -> Sums:
        return _SumsOfProducts(self, width)


class _SumsOfProducts:
    """Sums are of the distance to the first row, so a constant's are exactly zero."""

    def __init__(self, model: RowByRow, width: int) -> None:
        self._model, self.traces = model, 0
        hypotheses = model.sums_per_point
        self._of_traces = np.zeros((3, width))  # the first row, the sums, and those of squares
        self._of_predictions = np.zeros((3, hypotheses))
        self._products = np.zeros((hypotheses, width))

    @property
    def varying_samples(self) -> int:
        return int(np.count_nonzero(self._of_traces[2]))

    def add(self, traces: Samples, rows: RowNumbers) -> None:
        predict, guesses = self._model.predictor(rows), self._model.shape[1]
        values = self._tally(traces, self._of_traces)
        for start in range(0, len(self._products), _GUESSES_AT_ONCE):
            some = slice(start, start + _GUESSES_AT_ONCE)
            which = range(len(self._products))[some]
            predicted = np.array([predict(*divmod(each, guesses)) for each in which])
            self._products[some] += (
                self._tally(predicted.T, self._of_predictions[:, some]).T @ values
            )
        self.traces += len(rows)

    def _tally(self, columns: NDArray[Any], sums: Floats) -> Floats:
        if not self.traces:
            sums[0] = columns[0]
        values: Floats = columns - sums[0]
        sums[1] += values.sum(axis=0)
        sums[2] += np.einsum("ij,ij->j", values, values)
        return values

    def _of_part(self, part: int) -> slice:
        return slice(part * self._model.shape[1], (part + 1) * self._model.shape[1])

    def correlations(self, part: int) -> Floats:
        sides = self._of_predictions[:, self._of_part(part)], self._of_traces
        spreads = (np.maximum(squares - total**2 / self.traces, 0) for _, total, squares in sides)
        expected = np.outer(sides[0][1], sides[1][1]) / self.traces
        return ratio(self._products[self._of_part(part)] - expected, np.sqrt(np.outer(*spreads)))

    def varies(self, part: int) -> bool:
        return bool(self._of_predictions[2, self._of_part(part)].any())


def row_by_row(run: AttackRun, leakage: Leakage, progress: Progress) -> RowByRow:
    def predict(rows: FieldRows, part: int, guess: int) -> NDArray[Any]:
        progress.check()
        return leakage(run.values(rows, part, guess))

    shape = run.attack.parts, run.attack.guesses
    return RowByRow(lambda rows: functools.partial(predict, run.rows(rows)), shape)


class UnsortableError(Exception):
    """The attack's rows do not fall into few classes, or not into those that the first ones did."""


def by_class(run: AttackRun, leakage: Leakage, progress: Progress) -> ByClass:
    """Raises UnsortableError, at once or when a later row shows it."""
    first: list[RowNumbers] = []
    for rows in random_rows(run.campaign):
        first.append(rows)
        if sum(map(len, first)) >= _ROWS_STUDIED:
            break
    if not first or run.attack.guesses not in _GUESSES_WORTH_SORTING:
        raise UnsortableError
    studied, sorters = run.rows(np.concatenate(first)), []
    for part in range(run.attack.parts):
        progress.check()
        progress.step("Studying the attack", part, run.attack.parts)
        sorters.append(_Sorter(run, part, studied))

    def classes_of(numbers: RowNumbers) -> Bytes:
        rows = run.rows(numbers)
        return np.column_stack([sorter.classes_of(rows) for sorter in sorters])

    return ByClass(classes_of, [leakage(sorter.table).astype(np.float64) for sorter in sorters])


class _Sorter:
    """Two rows are of one class if every guess gives them the same value.

    The first rows show which few guesses tell the classes apart: for an S-box, any single one.
    Later rows are sorted by those, and checked with another guess, a different one for each block.
    """

    def __init__(self, run: AttackRun, part: int, rows: FieldRows) -> None:
        self._run, self._part = run, part
        self._questions: list[tuple[int, NDArray[np.int64]]] = []
        """A guess, and the sorted pairs of a class so far and a value that were seen with it."""
        self._checked = 0
        classes, members = np.zeros(len(rows.numbers), np.int64), np.zeros(1, np.int64)
        seen = []
        for guess in range(run.attack.guesses):
            values = self._values(rows, guess)
            if (values != values[members][classes]).any():
                pairs, members, finer = np.unique(
                    _paired(classes, values), return_index=True, return_inverse=True
                )
                if len(pairs) > _CLASSES:
                    raise UnsortableError
                self._questions.append((guess, pairs))
                classes = finer
            seen.append((values[members], classes))
        self.table = np.zeros((len(seen), _CLASSES), np.uint32)
        """The values, by guess and class."""
        for guess, (by_coarse_class, coarse) in enumerate(seen):
            self.table[guess, : len(members)] = by_coarse_class[coarse[members]]

    def _values(self, rows: FieldRows, guess: int) -> NDArray[Any]:
        return self._run.values(rows, self._part, guess)

    def classes_of(self, rows: FieldRows) -> Bytes:
        classes = np.zeros(len(rows.numbers), np.int64)
        for guess, known in self._questions:
            pairs = _paired(classes, self._values(rows, guess))
            classes = known.searchsorted(pairs).clip(max=len(known) - 1)
            if (known[classes] != pairs).any():
                raise UnsortableError
        self._checked = (self._checked - 1) % len(self.table)
        if (self._values(rows, self._checked) != self.table[self._checked, classes]).any():
            raise UnsortableError
        return classes.astype(np.uint8)


def _paired(classes: NDArray[np.int64], values: NDArray[Any]) -> NDArray[np.int64]:
    return np.asarray(classes << 32 | values.astype(np.int64))
