"""One run on the model, in which one can go to any instruction. hw/replay is the other side.

A place in a run is the cycle in which an instruction begins, counted from the chip's reset. The
state there is that before the instruction.
"""

from __future__ import annotations

import ctypes
import struct
from collections.abc import Iterable, Iterator, Sequence
from ctypes import c_bool, c_char_p, c_size_t, c_uint32, c_uint64, c_void_p
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

from ibexlab.base.errors import TargetError
from ibexlab.base.progress import Progress
from ibexlab.chip import protocol
from ibexlab.chip.core import Core
from ibexlab.chip.memory_map import Ending
from ibexlab.chip.protocol import Operation
from ibexlab.gateware.model import replay_library
from ibexlab.targets.model import ModelLink
from ibexlab.targets.native import Signatures, bytes_from, freed_with, loader

_SIGNATURES: Signatures = {
    "replay_create": (c_void_p, [c_void_p]),
    "replay_destroy": (None, [c_void_p]),
    "replay_explore": (None, [c_void_p, c_uint64]),
    "replay_extent": (None, [c_void_p, c_void_p]),
    "replay_seek": (None, [c_void_p, c_uint64]),
    "replay_step": (None, [c_void_p]),
    "replay_moment": (None, [c_void_p, c_void_p]),
    "replay_calls": (c_size_t, [c_void_p, c_void_p]),
    "replay_memory": (c_size_t, [c_void_p, c_uint32, c_void_p]),
    "replay_search": (c_size_t, [c_void_p, c_uint64, c_char_p, *[c_size_t] * 2, c_bool, c_void_p]),
}
_load = loader(_SIGNATURES, brief=("replay_extent", "replay_moment", "replay_memory"))
_SOUGHT = struct.Struct("<3I")
_HIT = struct.Struct("<Q3I32I4x")
_MOMENT = struct.Struct("<3Q3I32I4x")
_EXTENT = struct.Struct("<2Q3I4x")

_LONGEST_STRIDE = 1 << 22  # cycles, some 20 ms: how soon a cancellation is noticed
_SHORTEST_STRIDE = 1 << 8


class Occasion(IntEnum):
    """What an instruction can be sought for."""

    EXECUTION = 0
    WRITE = 1
    READ = 2
    ACCESS = 3
    REGISTER = 4


class Sought(NamedTuple):
    event: Occasion
    first: int
    """An address; for Occasion.REGISTER, the number of the register that is written."""
    size: int = 1


class Hit(NamedTuple):
    """An instruction that is sought, and the registers before it."""

    cycle: int
    sought: Sought
    pc: int
    address: int
    """Of a load or store: the first that is both accessed and sought."""
    registers: tuple[int, ...]


class Moment(NamedTuple):
    cycle: int
    counted: int
    """The cycles in windows so far."""
    window_cycles: int
    """Those of the open window."""
    closed_windows: int
    counting: bool
    pc: int
    registers: tuple[int, ...]

    @property
    def window(self) -> int | None:
        """The open one, from 0."""
        return self.closed_windows if self.counting else None


class Explored(NamedTuple):
    """As much of the run as has been explored."""

    first: int
    last: int
    ending: Ending | None
    """Once it is known that the instruction at `last` exits, traps or meets the cycle limit."""
    value: int
    """The exit code, or mcause."""


class ReplayLink(ModelLink):
    """A model whose library also has hw/replay."""

    def __init__(self, core: Core, progress: Progress) -> None:
        super().__init__(core, None, progress)

    def _library_for(self, progress: Progress) -> Path:
        return replay_library(progress)

    def record(self, run: Iterable[Operation]) -> Recording:
        """Start the one run of these commands. Close its recording before using the link again."""
        return Recording(_load(self.library), self.accept(run), self)

    def accept(self, run: Iterable[Operation]) -> int:
        """Hand over the commands of one run. Returns the chip, for what is to follow the run."""
        (request,) = protocol.pack(run, self.packet_bytes)
        return self._chip.accept(request)

    def idle_chip(self) -> int:
        """The chip, with no request under way."""
        return self._chip.accept(b"")


class Recording:
    """Use it from one thread at a time. It explores the run only as far as it is asked to go."""

    def __init__(self, library: ctypes.CDLL, chip: int, owner: ModelLink) -> None:
        self._library = library
        self._owner = owner  # whose chip must outlive this
        self._pointer = library.replay_create(chip)
        self._destroy = freed_with(self, library.replay_destroy, self._pointer)

    def close(self) -> None:
        self._destroy()

    @property
    def _replay(self) -> int:
        if not self._destroy.alive:
            raise TargetError("The replay has been closed.")
        return int(self._pointer)

    @property
    def extent(self) -> Explored:
        found = ctypes.create_string_buffer(_EXTENT.size)
        self._library.replay_extent(self._replay, found)
        first, last, complete, ending, value = _EXTENT.unpack(found.raw)
        return Explored(first, last, Ending(ending) if complete else None, value)

    @property
    def moment(self) -> Moment:
        found = ctypes.create_string_buffer(_MOMENT.size)
        self._library.replay_moment(self._replay, found)
        cycle, counted, in_window, closed, counting, pc, *registers = _MOMENT.unpack(found.raw)
        return Moment(cycle, counted, in_window, closed, bool(counting), pc, (*registers,))

    @property
    def return_addresses(self) -> tuple[int, ...]:
        """Of the calls that have not returned, the outermost first."""
        return tuple(memoryview(bytes_from(self._library.replay_calls, self._replay)).cast("I"))

    def read(self, address: int, size: int) -> bytes:
        """Fewer bytes where code or data memory ends, and none outside them."""
        start = c_void_p()
        there = self._library.replay_memory(self._replay, address, ctypes.byref(start))
        return ctypes.string_at(start, min(size, there))

    def explore(self, cycle: int | None, progress: Progress) -> Explored:
        """Run as far as `cycle`, or to the end, and come back."""
        while (extent := self.extent).ending is None and (cycle is None or extent.last <= cycle):
            progress.check()
            progress.step("Running, cycles so far", extent.last)
            self._library.replay_explore(self._replay, _LONGEST_STRIDE)
        return extent

    def seek(self, cycle: int, progress: Progress) -> None:
        """Go to the instruction that is under way in `cycle`, or to the nearest end of the run."""
        last = self.explore(cycle, progress).last
        self._library.replay_seek(self._replay, max(0, min(cycle, last)))

    def step(self, progress: Progress) -> None:
        """Execute one instruction, unless it is the last."""
        self.explore(self.moment.cycle, progress)
        self._library.replay_step(self._replay)

    def hits(
        self, sought: Sequence[Sought], most: int, progress: Progress, until: int | None = None
    ) -> list[Hit]:
        """The first `most` of the run, or of about as much as lies before `until`.

        It leaves the replay anywhere.
        """
        found: list[Hit] = []
        self.seek(0, progress)
        while len(found) < most and (until is None or self.moment.cycle < until):
            if (here := self.moment.cycle) >= self.explore(here, progress).last:
                break
            progress.check()
            found += self._search(here + _LONGEST_STRIDE, sought, most - len(found), last=False)
        return found

    def hit_here(self, sought: Sequence[Sought], progress: Progress) -> Hit | None:
        """Whether the instruction here is sought."""
        if not sought:
            return None
        here = self.moment.cycle
        found = self._search(here + 1, sought, 1, last=False)
        self.seek(here, progress)
        return found[0] if found else None

    def next_hit(self, sought: Sequence[Sought], progress: Progress) -> Hit | None:
        """Go to the first hit from here on, or to the end. A breakpoint here is passed over."""
        start = self.moment.cycle
        for stride in _strides():
            here = self.moment.cycle
            if here == self.explore(here, progress).last:
                break
            progress.check()
            for hit in self._search(here + stride, sought, len(sought) + 1, last=False):
                if hit.cycle > start or hit.sought.event != Occasion.EXECUTION:
                    self.seek(hit.cycle, progress)
                    return hit
        return None

    def previous_hit(self, sought: Sequence[Sought], progress: Progress) -> Hit | None:
        """Go to the last hit before here, or to the start."""
        end = self.moment.cycle
        for stride in _strides():
            if end == self.extent.first:
                break
            progress.check()
            self.seek(end - stride, progress)
            start = self.moment.cycle
            for hit in self._search(end, sought, 1, last=True):
                self.seek(hit.cycle, progress)
                return hit
            self.seek(end := start, progress)
        return None

    def _search(self, until: int, sought: Sequence[Sought], most: int, *, last: bool) -> list[Hit]:
        packed = b"".join(_SOUGHT.pack(*one) for one in sought)
        search = self._library.replay_search
        found = bytes_from(search, self._replay, until, packed, len(sought), most, last)
        return [
            Hit(cycle, sought[index], pc, address, (*registers,))
            for cycle, index, pc, address, *registers in _HIT.iter_unpack(found)
        ]


def _strides() -> Iterator[int]:
    """A hit is often near, so a search looks at little first."""
    stride = _SHORTEST_STRIDE
    while True:
        yield stride
        stride = min(4 * stride, _LONGEST_STRIDE)
