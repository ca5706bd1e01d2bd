"""A file of traces, whatever its format, as named arrays that are read a few rows at a time."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ibexlab.base import limits
from ibexlab.base.errors import IbexLabError, InputError

Read = Callable[[range], NDArray[Any]]
"""Gives those rows. They are asked for in ascending order, so that it may read from a stream."""


@dataclass(frozen=True)
class Array:
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    read: Read = field(repr=False)

    def __str__(self) -> str:
        return f"{' x '.join(f'{size:,}' for size in self.shape) or 'one'} {self.dtype.name}"

    @property
    def may_be_traces(self) -> bool:
        return len(self.shape) == 2 and self.dtype.kind in "iuf"

    def may_be_field(self, rows: int) -> bool:
        return self.shape[:1] == (rows,) and len(self.shape) <= 2 and self.dtype.kind in "iub"


@dataclass
class Source:
    file: Path
    layout: str
    arrays: dict[str, Array] = field(default_factory=dict)
    unread: dict[str, str] = field(default_factory=dict)
    """What else the file names, each with the reason why it is not read."""
    parts: list[Path] = field(default_factory=list)
    """Further files that hold its arrays."""
    settings: str | None = None
    """The JSON that an export of ours carries."""
    fixed: str | None = None
    """ARRAY=VALUE, if the file says which rows are of a fixed class."""

    def add(self, name: str, shape: tuple[int, ...], dtype: np.dtype[Any], read: Read) -> None:
        """Each member of an array of records becomes an array NAME/MEMBER."""
        read = functools.lru_cache(1)(read)  # several members or fields may want the same rows
        for member in dtype.names or ():
            inner, path = dtype[member], f"{name}/{member}".lstrip("/")
            self.add(path, shape + inner.shape, inner.base, functools.partial(_of, read, member))
        if dtype.names is None:
            self.arrays[name] = Array(shape, dtype, read)
            limits.IMPORTED_ARRAYS.check(len(self.arrays), self.file)


def _of(read: Read, member: str, rows: range) -> NDArray[Any]:
    return np.asarray(read(rows)[member])


@contextlib.contextmanager
def reading(file: Path, layout: str) -> Iterator[None]:
    """Blames the file for what goes wrong. The formats' libraries have no class for such errors."""
    try:
        yield
    except IbexLabError:
        raise
    except Exception as error:
        why = f"{getattr(error, 'strerror', None) or error!s:.200}".rstrip(".")
        remedy = "Check that it is of that format, and was written and copied to its end."
        raise InputError(f"Cannot read {file} as {layout}: {why}.", remedy) from error
