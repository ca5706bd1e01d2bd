"""The values on the model's wires, and where they come from.

hw/replay/transitions.cpp and origins.cpp are the other side.
"""

from __future__ import annotations

import ctypes
import struct
from collections.abc import Sequence
from ctypes import c_size_t, c_uint32, c_uint64, c_void_p
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

from ibexlab.targets.native import Signatures, loader

_SIGNATURES: Signatures = {
    "transitions_observe": (None, [c_void_p, c_uint32, c_uint64, c_void_p, c_size_t]),
    "origins_find": (c_size_t, [c_void_p, c_uint32, c_void_p, c_size_t, c_void_p]),
}
_load = loader(_SIGNATURES)
_NEVER = (1 << 64) - 1


class DataWire(IntEnum):
    REGISTER = 0
    """The destination of the instruction."""
    OPERAND_A = 1
    OPERAND_B = 2
    RESULT = 3
    LOAD_BUS = 4
    STORE_BUS = 5
    INSTRUCTION = 6


TRANSITION = [
    ("step", "<u4"),
    ("path", "<u4"),
    ("values", "<u4", (2, len(DataWire))),
    ("unturned", "<u4", 2),
]
"""One cycle of one run, as a NumPy type. `values` are those before the cycle, and those in it.

`unturned` has the store bus's two values as their registers hold them.
Runs are at the same place if `step` is equal, and came the same way if `path` is. A run that ends
its window earlier has zeros.
"""


class Making(IntEnum):
    UNKNOWN = 0
    COMPUTED = 1
    READ = 2
    """From memory that the run had not written."""
    RANDOM = 3
    CONSTANT = 4
    """What an instruction brings along: its immediate, an address, or the zero of x0."""


class Role(IntEnum):
    EXECUTED = 0
    STORE = 1
    SKIPPED = 2


class Carried(NamedTuple):
    """A value on a wire. Instructions are given by address, and 0 is none."""

    cycle: int
    """In which it was made, from reset."""
    making: int
    maker: int
    address: int
    """From which it was read."""
    stored_by: int
    moved_by: int
    value: int
    driver: int
    """The instruction that put it on the wire."""
    role: int
    """The driver's."""
    register: int
    """That holds it; 32 for none."""


_CARRIED = struct.Struct("<Q5I4x4I")
_MEETING = struct.Struct(f"<Q{2 * len(DataWire) * _CARRIED.size}s")


class Meeting(NamedTuple):
    """One cycle of one run."""

    pc: int
    packed: bytes

    def on(self, wire: DataWire) -> tuple[Carried, Carried]:
        """What the wire carried before, and what it carries now."""
        before, after = (
            Carried(*_CARRIED.unpack_from(self.packed, index * _CARRIED.size))
            for index in (wire, len(DataWire) + wire)
        )
        return before, after


def observe_transitions(
    library: Path, chip: int, window: int, path_from: int | None, cycles: Sequence[int]
) -> None:
    """Have the chip's observer note a TRANSITION for each of the ascending `cycles` of each run."""
    first = _NEVER if path_from is None else path_from
    _load(library).transitions_observe(chip, window, first, _array(cycles), len(cycles))


def find_origins(library: Path, chip: int, window: int, cycles: Sequence[int]) -> list[Meeting]:
    """Of as many of the ascending `cycles` as the run that the chip has accepted reaches."""
    room = ctypes.create_string_buffer(_MEETING.size * len(cycles))
    found = _load(library).origins_find(chip, window, _array(cycles), len(cycles), room)
    return [Meeting(*one) for one in _MEETING.iter_unpack(room.raw)][:found]


def _array(cycles: Sequence[int]) -> ctypes.Array[c_uint64]:
    return (c_uint64 * len(cycles))(*cycles)
