"""Following secret bits through one run on the model.

hw/replay/taint_interface.cpp is the other side.
"""

from __future__ import annotations

import ctypes
import struct
from collections.abc import Iterator, Sequence
from ctypes import c_bool, c_char_p, c_size_t, c_uint32, c_uint64, c_void_p
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

from ibexlab.base.progress import Progress
from ibexlab.chip.memory_map import Ending, Target
from ibexlab.targets.native import Signatures, bytes_from, freed_with, loader

GAP = 0
"""At the start of a path: the steps before are no longer known."""

_SIGNATURES: Signatures = {
    "taint_create": (c_void_p, [c_void_p]),
    "taint_destroy": (None, [c_void_p]),
    "taint_start": (None, [c_void_p, c_void_p, c_char_p, c_size_t, c_size_t]),
    "taint_follow_for": (c_bool, [c_void_p, c_uint64]),
    "taint_stop": (None, [c_void_p]),
    "taint_state": (None, [c_void_p] * 3),
    "taint_list": (c_size_t, [c_void_p, c_uint32, c_void_p]),
}
_load = loader(_SIGNATURES, brief=("taint_state", "taint_list"))
_SPAN = struct.Struct("<Q2I")
_EXECUTION = struct.Struct("<Q5I4x")
_SITE = struct.Struct(f"<Q9I4x{32 * _EXECUTION.size}s")
_STATE = struct.Struct("<Q6I64I")
_SITES, _ADDRESSES, _COVERAGE, _WAS_READ = range(4)
_STRIDE = 1 << 21  # cycles, some 20 ms: how soon a cancellation is noticed


class Use(IntEnum):
    """What an instruction does with a secret."""

    BRANCH = 0
    JUMP = 1
    ZERO_DIVISOR = 2
    MISALIGNED = 3
    DIVISION = 4
    ADDRESS = 5

    @property
    def leaks_here(self) -> bool:
        """Whether that can change the cycles which this core takes."""
        return self < Use.DIVISION


_USES = tuple(Use)
_OUTCOMES = {1: frozenset([False]), 2: frozenset([True]), 3: frozenset([False, True])}


class MarkedBytes(NamedTuple):
    """Bytes of data memory that are secret from the start, or public from `cycle` on."""

    address: int
    size: int
    cycle: int = 0


class Word(NamedTuple):
    value: int
    secret: int
    """The bits that may differ in a run with other secrets."""


class Execution(NamedTuple):
    cycle: int
    a: Word
    b: Word
    """rs1 and rs2 of a branch or a division. For an access or a jump, `a` is the address."""
    outcome: bool
    """Whether the branch is taken, the divisor is zero, or the access crosses a word."""


class Site(NamedTuple):
    """An instruction that secrets have reached in one way, either inside the windows or outside."""

    address: int
    use: Use
    timed: bool
    times: int
    outcomes: frozenset[bool]
    """Of all those times."""
    source: int
    """The index of a secret that reached its first execution."""
    path: tuple[int, ...]
    """The instructions by which it came there, ending with this one. It may start with GAP."""
    return_addresses: tuple[int, ...]
    """Of the calls under way then, the outermost first."""
    packed_executions: bytes

    @property
    def executions(self) -> list[Execution]:
        """In order: the first eight, the 16th, 32nd and so on, and the first with each outcome."""
        rows = _EXECUTION.iter_unpack(self.packed_executions)
        return [
            Execution(cycle, Word(*words[:2]), Word(*words[2:]), bool(outcome))
            for cycle, *words, outcome in rows
        ]


class TaintState(NamedTuple):
    """Before an instruction, or at the end."""

    cycle: int
    pc: int
    windows: int
    """How many have been opened."""
    held_in_window: bool
    """Whether an instruction inside a window has handled a secret."""
    ending: Ending | None
    value: int
    """The exit code, or mcause."""
    registers: Sequence[int]
    secret_bits: Sequence[int]
    """Of each register."""


class TaintedRun(NamedTuple):
    sites: list[Site]
    """In the order in which they were first reached."""
    ran: frozenset[int]
    """The address of each instruction that did."""
    held_secret: frozenset[int]
    """And of each that handled a secret."""
    was_read: tuple[bool, ...]
    """For each secret."""
    end: TaintState


class TaintTracker:
    """Serves the chip of one ReplayLink, run after run."""

    def __init__(self, library: Path) -> None:
        self._library, self._chip, self._pointer = _load(library), 0, 0

    def follow(
        self,
        chip: int,
        secrets: Sequence[MarkedBytes],
        releases: Sequence[MarkedBytes],
        progress: Progress,
    ) -> TaintedRun:
        """The whole of the run that `chip` has accepted. `releases` are in order of cycle."""
        self.start(chip, secrets, releases)
        try:
            while not self.advance(_STRIDE):
                progress.check()
            return self.so_far()
        finally:
            self.stop()

    def start(
        self, chip: int, secrets: Sequence[MarkedBytes], releases: Sequence[MarkedBytes] = ()
    ) -> None:
        library, self._chip = self._library, chip
        if not self._pointer:
            self._pointer = library.taint_create(chip)
            freed_with(self, library.taint_destroy, self._pointer)
        spans = (_SPAN.pack(one.cycle, one.address, one.size) for one in (*secrets, *releases))
        library.taint_start(self._pointer, chip, b"".join(spans), len(secrets), len(releases))

    def advance(self, cycles: int) -> bool:
        """Execute what begins in the next `cycles`, or less. Returns whether the run has ended."""
        return bool(self._library.taint_follow_for(self._pointer, cycles))

    def stop(self) -> None:
        """End the run, so that the chip can take another."""
        self._library.taint_stop(self._chip)

    @property
    def state(self) -> TaintState:
        found = ctypes.create_string_buffer(_STATE.size)
        self._library.taint_state(self._pointer, self._chip, found)
        cycle, pc, windows, held, has_ended, kind, value, *words = _STATE.unpack(found.raw)
        ending = Ending(kind) if has_ended else None
        return TaintState(cycle, pc, windows, bool(held), ending, value, words[::2], words[1::2])

    def so_far(self) -> TaintedRun:
        import numpy as np  # only now, since the window imports this module as it starts

        coverage = np.frombuffer(self._list(_COVERAGE), np.bool_).reshape(-1, 2)
        ran, held = (
            frozenset((2 * np.flatnonzero(flags) + int(Target.CODE)).tolist())
            for flags in coverage.T
        )
        was_read = tuple(map(bool, self._list(_WAS_READ)))
        return TaintedRun(list(self._sites()), ran, held, was_read, self.state)

    def _sites(self) -> Iterator[Site]:
        addresses = memoryview(self._list(_ADDRESSES)).cast("I")
        for row in _SITE.iter_unpack(self._list(_SITES)):
            times, pc, use, timed, seen, kept, source, start, path_end, end, executions = row
            path, calls = tuple(addresses[start:path_end]), tuple(addresses[path_end:end])
            executions = executions[: kept * _EXECUTION.size]
            yield Site(
                pc, _USES[use], bool(timed), times, _OUTCOMES[seen], source, path, calls, executions
            )

    def _list(self, which: int) -> bytes:
        return bytes_from(self._library.taint_list, self._pointer, which)
