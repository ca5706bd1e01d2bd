"""A campaign's Zarr arrays. Whatever is read from them is checked first."""

from __future__ import annotations

import contextlib
import functools
import itertools
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import zarr
from numpy.typing import NDArray

from ibexlab.traces.attributes import AnyAttributes, Contents
from ibexlab.traces.integrity import CHECKSUMS, DamagedCampaignError, require_file, row_checksums
from ibexlab.traces.plan import CORE_SIGNALS

EVERY_CHUNK: Any = {"write_empty_chunks": True}
"""Chunks of zeros are written too, so that a missing file can only be damage."""

_NUMBERS_OF_A_ROW = {
    "lengths": "uint32",
    "marks": "uint8",
    "fixed": "bool",
    "cycles": "uint64",
    "run_seeds": "uint64",
    "retries": "uint8",
    "disturbed": "bool",
}
_MOST_FLIPS = 64  # of one signal: the two operands
_MOST_SIGMAS = 12
_LEAST_NOISE = 1e-20  # less could round to zero in a float32


def row_arrays(attributes: Contents) -> dict[str, str]:
    """The type of each array that has an entry a row, in the order of the checksums' columns."""
    types = {"traces": "float32", **_NUMBERS_OF_A_ROW}
    for values, lengths in attributes.field_arrays.items():
        types |= {values: "uint8", lengths: "uint32"}
    return types | ({"clipped": "bool"} if attributes.notes_clipping else {})


def checksums_of(attributes: Contents, first_row: int, arrays: Mapping[str, Any]) -> NDArray[Any]:
    """The rows of the array CHECKSUMS for some consecutive rows of all the others."""
    salt, names = attributes.salt, row_arrays(attributes)
    return np.column_stack([row_checksums(salt, name, first_row, arrays[name]) for name in names])


class Arrays:
    def __init__(self, folder: Path, group: zarr.Group, attributes: AnyAttributes) -> None:
        self._folder = folder
        self._group = group
        self.attributes = attributes
        self._types = row_arrays(attributes)
        self._lengths_of = {"traces": "lengths", **attributes.field_arrays}
        self._opened: dict[str, Any] = {}
        self._latest: dict[str, tuple[range, Any]] = {}

    def open(self, name: str) -> Any:
        if name not in self._opened:
            require_file(self._folder, f"{name}/zarr.json")
            # Not Array.with_config: the last Zarr that runs on NumPy 1.26 lacks it.
            config = {f"array.{key}": value for key, value in EVERY_CHUNK.items()}
            with self._blaming(f"{name}/zarr.json"), zarr.config.set(config):
                array = self._group[name]
                self._check_layout(name, array)
            self._opened[name] = array
        return self._opened[name]

    def read(self, name: str, rows: range) -> Any:
        """Those rows, as wide as the array's longest. The result must not be changed."""
        if name == "traces" or name not in self._types:
            return self._read_checked(name, rows)
        return self._from_whole_chunks(name, rows, self._read_checked)

    def _from_whole_chunks(self, name: str, rows: range, read: Callable[[str, range], Any]) -> Any:
        """A chunk of the small arrays has the rows of many of traces, so the latest is kept."""
        kept, values = self._latest.get(name, (range(0), None))
        if rows.start < kept.start or rows.stop > kept.stop:
            height = self.open(name).chunks[0]
            end = max(rows.stop, min(rows.stop + -rows.stop % height, self.attributes.rows))
            kept = range(rows.start - rows.start % height, end)
            values = read(name, kept)
            values.flags.writeable = False
            self._latest[name] = kept, values
        return values[rows.start - kept.start : rows.stop - kept.start]

    def _read_checked(self, name: str, rows: range) -> Any:
        if name not in self._lengths_of:
            values = self._read_chunks(name, rows)
        else:
            lengths, width = self.read(self._lengths_of[name], rows), self.attributes.widths[name]
            self.require(name, rows, lengths <= width, "a length is above the array's width")
            values = self._read_chunks(name, rows, width, int(lengths.max()))
            if name == "traces":
                self._check_samples(rows, values, lengths)
        if self.attributes.has_checksums and name in self._types:
            stored = self._checksums(rows)[:, list(self._types).index(name)]
            found = row_checksums(self.attributes.salt, name, rows.start, values)
            self.require(name, rows, found == stored, f"they do not match the array {CHECKSUMS}")
        return values

    def require(self, name: str, rows: range, sound: NDArray[Any], why: str) -> None:
        """`sound` says for each of `rows` whether it is as it should be."""
        if len(bad := np.flatnonzero(~sound)):
            part = _rows_of(name, rows[bad[0] : bad[-1] + 1])
            raise DamagedCampaignError(self._folder, part, why)

    def _check_layout(self, name: str, array: Any) -> None:
        if not isinstance(array, zarr.Array):
            raise ValueError("it describes no array")
        least = [0 if name == "addresses" else self.attributes.rows]
        if name == CHECKSUMS:
            least.append(len(self._types))
        elif name in self._lengths_of:
            least.append(self.attributes.widths.get(name, 0))
        if array.dtype != (wanted := self._types.get(name, "uint32")):
            raise ValueError(f"the type is {array.dtype}, not {wanted}")
        if array.ndim != len(least) or np.less(array.shape, least).any() or 0 in array.chunks:
            raise ValueError(f"the shape {array.shape} does not hold {tuple(least)} entries")

    def _checksums(self, rows: range) -> Any:
        width = len(self._types)
        return self._from_whole_chunks(
            CHECKSUMS, rows, functools.partial(self._read_chunks, width=width, used=width)
        )

    def _read_chunks(self, name: str, rows: range, width: int | None = None, used: int = 0) -> Any:
        """`used` is how many columns the longest of these rows has."""
        array, columns = self.open(name), () if width is None else (slice(width),)
        height, *chunk_width = array.chunks
        count = self.attributes.rows if name != "addresses" else array.shape[0]
        chunks = {
            index: range(index * height, min((index + 1) * height, count))
            for index in range(rows.start // height, (rows.stop - 1) // height + 1)
        }
        # Zarr takes a missing file for zeros, which would pass for data.
        across = [range(-(-used // size)) for size in chunk_width]
        for index in itertools.product(chunks, *across):
            key = "/".join([name, "c", *map(str, index)])
            if not (self._folder / key).is_file():
                part = _rows_of(name, chunks[index[0]])
                raise DamagedCampaignError(self._folder, part, f"the file {key} is missing")
        try:
            with self._blaming(_rows_of(name, rows)):
                return array[rows.start : rows.stop, *columns]
        except DamagedCampaignError:
            for held in chunks.values():  # one by one, to name the rows
                with self._blaming(_rows_of(name, held)):
                    array[held.start : held.stop, *columns]
            raise

    def _check_samples(self, rows: range, traces: Any, lengths: Any) -> None:
        self.require("traces", rows, np.isfinite(traces).all(axis=1), "a sample is not finite")
        if self.attributes.has_checksums or not (plan := self.attributes.plan).probed:
            return
        # Without checksums, all that shows is a value which the probe cannot give.
        weights = sum(abs(plan.weights.get(name, 1)) for name in CORE_SIGNALS)
        possible = np.abs(traces) <= _MOST_FLIPS * weights + _MOST_SIGMAS * plan.noise
        if plan.noise > _LEAST_NOISE:
            possible &= (traces != 0) == (np.arange(traces.shape[1]) < lengths[:, None])
        why = "a sample has a value that the probe cannot give with this noise and these weights"
        self.require("traces", rows, possible.all(axis=1), why)

    @contextlib.contextmanager
    def _blaming(self, part: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # Zarr and its codecs have no error class for bad files
            why = "a chunk fails its CRC" if "checksum" in str(error) else f"{error!s:.200}"
            raise DamagedCampaignError(self._folder, part, why or "it cannot be read") from error


def _rows_of(name: str, rows: range) -> str:
    which = f"row {rows.start}" if len(rows) == 1 else f"rows {rows.start} to {rows.stop - 1}"
    return f"{which} of the array {name}"
