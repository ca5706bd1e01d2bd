"""Calling the simulators' C interfaces, and what the two share: a chip and its observer."""

from __future__ import annotations

import ctypes
import functools
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from ctypes import c_size_t, c_uint32, c_uint64, c_void_p
from pathlib import Path
from typing import Any

from ibexlab.base.errors import TargetError, ToolError
from ibexlab.chip.memory_map import Observation
from ibexlab.targets.observers import Observed

Signatures = Mapping[str, tuple[Any, list[Any]]]
"""The result and the arguments of each function."""

CHIP_SIGNATURES: Signatures = {
    "chip_destroy": (None, [c_void_p]),
    "chip_observe": (None, [c_void_p, c_uint32, c_void_p]),
    "chip_take_observed": (c_size_t, [c_void_p, c_void_p]),
}
_EVERY_CYCLE = 0, 1, (1 << 64) - 1  # the first sample, the stride, and how many


def load(path: Path, signatures: Signatures, brief: Iterable[str] = ()) -> ctypes.CDLL:
    """Calls give up Python's lock, except `brief` ones, which would only wait to get it back."""
    try:
        library = ctypes.CDLL(str(path))
    except OSError as error:
        cause = f"Cannot load the simulator: {error}."
        raise ToolError(cause, f"Delete {path.parent}, and it will be built again.") from error
    for name in brief:
        setattr(library, name, getattr(ctypes.PyDLL(str(path)), name))
    for name, (result, arguments) in signatures.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, arguments
    return library


def loader(signatures: Signatures, brief: Iterable[str] = ()) -> Callable[[Path], ctypes.CDLL]:
    """`load` for one interface, which loads each path only once."""
    return functools.cache(lambda path: load(path, signatures, brief))


def bytes_from(function: Any, *arguments: object) -> bytes:
    """For a function that returns a size, and gives an address through its last argument."""
    start = c_void_p()
    size = function(*arguments, ctypes.byref(start))
    return ctypes.string_at(start, size)


def freed_with(owner: object, destroy: Any, pointer: int) -> weakref.finalize[..., Any]:
    """Has `pointer` destroyed when its owner goes, or when the result is called."""
    finalizer = weakref.finalize(owner, destroy, pointer)
    finalizer.atexit = False  # another thread may still be inside the library
    return finalizer


class NativeChip:
    """Time passes only inside a call. Long calls free the GIL, so chips can run side by side."""

    def __init__(self, library: ctypes.CDLL, *arguments: int) -> None:
        self._library = library
        self._pointer = library.chip_create(*arguments)
        self._destroy = freed_with(self, library.chip_destroy, self._pointer)
        self._follower: Callable[[bytes], None] | None = None

    @property
    def _chip(self) -> int:
        if not self._destroy.alive:
            raise TargetError("The simulator has been closed.", "Connect again.")
        return int(self._pointer)

    @contextmanager
    def observing(self, kind: Observation, *arguments: int) -> Iterator[Observed]:
        self._library.chip_observe(self._chip, kind, (c_uint64 * len(arguments))(*arguments))
        try:
            yield self._take_observed
        finally:
            self._library.chip_observe(self._chip, Observation.NONE, None)

    @contextmanager
    def following(self, follower: Callable[[bytes], None]) -> Iterator[None]:
        with self.observing(Observation.PATH, *_EVERY_CYCLE):
            self._follower = follower
            try:
                yield
                self._feed_follower()
            finally:
                self._follower = None

    def _feed_follower(self) -> None:
        """Between the slices of a run, so that the samples never pile up."""
        if self._follower and (samples := self._take_observed()):
            self._follower(samples)

    def _take_observed(self) -> bytes:
        return bytes_from(self._library.chip_take_observed, self._chip)

    def close(self) -> None:
        self._destroy()
