"""A campaign's inputs and outputs as analyses read them: by name, and without the fixed class."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ibexlab.base.arguments import suggest
from ibexlab.base.errors import InputError
from ibexlab.experiment.ranges import parse_range
from ibexlab.traces.attributes import lengths_array
from ibexlab.traces.store import Campaign

Bytes = NDArray[np.uint8]
RowNumbers = NDArray[np.int64]
Rows = Mapping[str, Bytes]
"""By a field's name, an array with a row a trace and a column a byte."""

_MOST_COLUMNS = 256


def arrays_by_field(campaign: Campaign) -> dict[str, str]:
    """An input wins over an output of the same name."""
    return {name.partition("/")[2]: name for name in reversed(campaign.attributes.field_arrays)}


def random_rows(campaign: Campaign) -> Iterator[RowNumbers]:
    """The good rows, a few at a time. The fixed class of a t-test would only skew statistics."""
    return (b.rows[~b.fixed] for b in campaign.batches(range(0)) if not b.fixed.all())


class Columns(NamedTuple):
    """Some bytes of a field."""

    field: str
    array: str
    offsets: range

    @classmethod
    def named(cls, campaign: Campaign, text: str, usual: int = 16) -> Columns:
        """From FIELD[A:B]. Without an end it takes the `usual` number of bytes, or fewer."""
        part, arrays = parse_range(text), arrays_by_field(campaign)
        if part.field not in arrays:
            cause = f"There is no field called {part.field!r}."
            raise InputError(cause, suggest(part.field, arrays))
        width = campaign.attributes.widths[arrays[part.field]]
        offsets = range(width)[part.start : part.stop or part.start + usual]
        if not 0 < len(offsets) <= _MOST_COLUMNS or (part.stop or 0) > width:
            cause = f"Cannot use {part}: the field has {width} bytes."
            raise InputError(cause, f"Choose 1 to {_MOST_COLUMNS}.")
        return cls(part.field, arrays[part.field], offsets)

    def read(self, campaign: Campaign, rows: RowNumbers) -> Bytes:
        values = campaign.values(self.array, rows)[:, self.offsets.start : self.offsets.stop]
        return np.ascontiguousarray(values)

    def warnings(self, campaign: Campaign) -> list[str]:
        for rows in random_rows(campaign):
            if (campaign.values(lengths_array(self.array), rows) < self.offsets.stop).any():
                return [f"In some rows {self.field} lacks some of these bytes, which count as 0."]
        return []


def constant_value(campaign: Campaign, array: str) -> bytes | None:
    """What a field holds in all good rows of the random class, if that is one value."""
    if (lengths := campaign.attributes.field_arrays.get(array)) is None:
        return None
    found: set[bytes] = set()
    for rows in random_rows(campaign):
        values, sizes = campaign.values(array, rows), campaign.values(lengths, rows)
        found.add(values[0, : sizes[0]].tobytes())
        if len(found) > 1 or (values != values[0]).any() or (sizes != sizes[0]).any():
            return None
    return found.pop() if found else None


class FieldRows(Rows):
    """The Rows that an attack gets. A field is read when it is first asked for, and is read-only.

    The names that were asked for are added to `used`.
    """

    def __init__(
        self, campaign: Campaign, fields: Mapping[str, Columns], rows: RowNumbers, used: set[str]
    ) -> None:
        self._campaign, self._fields, self._used = campaign, fields, used
        self.numbers = rows
        self._read: dict[str, Bytes] = {}

    def __getitem__(self, name: str) -> Bytes:
        if name not in self._read:
            self._read[name] = self._fields[name].read(self._campaign, self.numbers)
            self._read[name].flags.writeable = False
            self._used.add(name)
        return self._read[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._fields)

    def __len__(self) -> int:
        return len(self._fields)
