"""When a run on the model arrives at given addresses. hw/replay/marks.cpp is the other side."""

from __future__ import annotations

import ctypes
import struct
from collections.abc import Sequence
from ctypes import c_bool, c_char_p, c_size_t, c_uint32, c_uint64, c_void_p
from pathlib import Path
from typing import NamedTuple

from ibexlab.base.progress import Progress
from ibexlab.targets.native import Signatures, freed_with, loader
from ibexlab.toolchain.marks import Operand, Storage

PASSED, UNKNOWN = 0, 1
"""Values of `Arrival.origin`."""

_SIGNATURES: Signatures = {
    "marks_create": (c_void_p, [c_void_p, c_char_p, c_size_t]),
    "marks_destroy": (None, [c_void_p]),
    "marks_learn": (None, [c_void_p, c_uint32, c_uint32, c_bool]),
    "marks_start": (None, [c_void_p, c_void_p, c_size_t, c_uint64]),
    "marks_follow_for": (c_bool, [c_void_p, c_uint64]),
    "marks_finish": (c_size_t, [c_void_p] * 4),
}
_load = loader(_SIGNATURES, brief=("marks_learn", "marks_start", "marks_finish"))
_MARK = struct.Struct("<9I")
_ARRIVAL = struct.Struct("<2Q5I4x")
_NO_OPERAND = Operand(Storage.REGISTER, 0, 0)
_ALL_WORK = (1 << 64) - 1
_FIRST_STRIDE, _LONGEST_STRIDE = 1 << 14, 1 << 22  # cycles between looks at whether to go on


class Arrival(NamedTuple):
    cycle: int
    work: int
    """The instructions before it, of the kinds that a program and its shadow have alike."""
    mark: int
    """Its index."""
    origin: int
    """PASSED if the mark surely was. Else the address of the direct jump here, or UNKNOWN."""
    unreadable: int
    """Whether the first operand lies outside data memory. `first` is then its address."""
    first: int
    second: int


class Arrivals(NamedTuple):
    arrivals: list[Arrival]
    work: int
    """`last_work` if it was reached; if none was given, a little more than the last arrival's."""
    path: int
    """A hash of so much work."""


class MarkTracker:
    """Watches the addresses of marks, given in rising order, on the chip of one ReplayLink."""

    def __init__(self, library: Path, marks: Sequence[tuple[int, Sequence[Operand]]]) -> None:
        self._library, self._count, self._pointer = _load(library), len(marks), 0
        self._marks = b"".join(
            _MARK.pack(
                address, *(word for one in (*operands, *[_NO_OPERAND] * 2)[:2] for word in one)
            )
            for address, operands in marks
        )

    def follow(self, chip: int, most: int, last_work: int | None, progress: Progress) -> Arrivals:
        """The first `most` arrivals, up to `last_work`, in the run that `chip` has accepted."""
        library = self._library
        if not self._pointer:
            self._pointer = library.marks_create(chip, self._marks, self._count)
            freed_with(self, library.marks_destroy, self._pointer)
        start, path, stride = c_void_p(), (c_uint64 * 2)(), _FIRST_STRIDE
        library.marks_start(
            self._pointer, chip, most, _ALL_WORK if last_work is None else last_work
        )
        try:
            while not library.marks_follow_for(self._pointer, stride):
                progress.check()
                stride = min(2 * stride, _LONGEST_STRIDE)
        finally:
            size = library.marks_finish(self._pointer, chip, ctypes.byref(start), path)
        rows = _ARRIVAL.iter_unpack(ctypes.string_at(start, size))
        return Arrivals(list(map(Arrival._make, rows)), *path)

    def learn(self, arrival: Arrival, passed: bool) -> None:
        """From now on, report an arrival by the same direct jump as PASSED, or not at all."""
        self._library.marks_learn(self._pointer, arrival.mark, arrival.origin, passed)
