"""NumPy's NPY and NPZ. Only headers and raw bytes are read, so nothing is ever unpickled."""

from __future__ import annotations

import functools
import math
import shutil
import tempfile
import zipfile
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, nullcontext
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from ibexlab.base import limits
from ibexlab.traces.importing.source import Source

PICKLED = "holds Python objects, which are never unpickled"
_MOST_BYTES_OF_SETTINGS = 1 << 26

Opener = Callable[[], AbstractContextManager[IO[bytes]]]


class Npy:
    """One array, in a file or an archive, of `size` bytes with its header."""

    def __init__(self, opener: Opener, size: int, stack: ExitStack) -> None:
        self._open, self._stack, formats = opener, stack, np.lib.format
        with opener() as stream:
            first = formats.read_magic(stream) == (1, 0)
            read_header = formats.read_array_header_1_0 if first else formats.read_array_header_2_0
            self.shape, self._by_column, self.dtype = read_header(stream)
            self._start = stream.tell()
        needed = self._start + math.prod(self.shape) * self.dtype.itemsize
        if not self.dtype.hasobject and size < needed:
            raise ValueError(f"an array of the shape {self.shape} is cut short")

    @classmethod
    def in_file(cls, file: Path, stack: ExitStack) -> Npy:
        return cls(lambda: file.open("rb"), file.stat().st_size, stack)

    def read(self, rows: range) -> NDArray[Any]:
        if self._by_column:
            whole = np.memmap(self._copy, self.dtype, "r", self._start, self.shape, "F")
            return np.array(whole[rows.start : rows.stop], order="C")
        row_bytes = math.prod(self.shape[1:]) * self.dtype.itemsize
        with self._open() as stream:
            if stream.tell() != (place := self._start + rows.start * row_bytes):
                stream.seek(place)
            content = stream.read(len(rows) * row_bytes)
        return np.frombuffer(content, self.dtype).reshape(len(rows), *self.shape[1:])

    @functools.cached_property
    def _copy(self) -> IO[bytes]:
        """Unpacked, since each row of an array in Fortran's order is spread over all of it."""
        copy = self._stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        with self._open() as stream:
            stream.seek(0)
            shutil.copyfileobj(stream, copy)
        copy.flush()
        return copy


def read_npy(source: Source, stack: ExitStack) -> None:
    _add(source, "traces", Npy.in_file(source.file, stack))


def read_npz(source: Source, stack: ExitStack) -> None:
    archive = stack.enter_context(zipfile.ZipFile(source.file))
    limits.IMPORTED_ARRAYS.check(len(archive.infolist()), source.file)
    for member in archive.infolist():
        if (name := member.filename.removesuffix(".npy")) == member.filename:
            source.unread[name] = "is not an array"
            continue
        # It stays open, since a compressed member can only be read from its start.
        stream = stack.enter_context(archive.open(member))
        array = Npy(functools.partial(_as_it_is, stream), member.file_size, stack)
        is_text = array.dtype.kind == "U" and not array.shape
        if name == "settings" and is_text and array.dtype.itemsize <= _MOST_BYTES_OF_SETTINGS:
            source.settings = str(array.read(range(1))[0])
        else:
            _add(source, name, array)


def _as_it_is(stream: IO[bytes]) -> AbstractContextManager[IO[bytes]]:
    return nullcontext(stream)


def _add(source: Source, name: str, array: Npy) -> None:
    if array.dtype.hasobject:
        source.unread[name] = PICKLED
    else:
        source.add(name, array.shape, array.dtype, array.read)
