"""What the simulator sees of the target in each cycle. hw/sim/observers.h is the other side."""

from __future__ import annotations

import itertools
import struct
from collections.abc import Iterator
from typing import NamedTuple, Protocol


class Observed(Protocol):
    def __call__(self) -> bytes:
        """What the observer has noted since the last call."""


class InstructionCounts(NamedTuple):
    window: int
    """From 0; Chip.WINDOWS stands for all later ones."""
    address: int
    executions: int
    busy: int
    """Cycles in which it was executing."""
    waiting: int
    """Cycles after it in which the core had no instruction."""
    accesses: int
    fetched_bytes: int
    """Its length, for each execution."""
    loaded_bytes: int
    stored_bytes: int
    flips: int
    """Of all the probe's signals."""


class Breach(NamedTuple):
    """A return with other values in registers that a function must preserve."""

    return_address: int
    pc: int
    """Of the instruction that returned."""
    registers: int
    """A bit for each, by its number."""


class PathSample(NamedTuple):
    path: int
    """A hash of where the core was in this cycle and all before it."""
    address: int
    window: int


class Fingerprints(NamedTuple):
    paths: list[int]
    """One for each run."""
    moving_accesses: set[int]
    """Loads and stores that had other addresses in two runs with the same path."""


def instruction_counts(observed: bytes) -> Iterator[InstructionCounts]:
    return map(InstructionCounts._make, struct.iter_unpack("<10Q", observed))


def path_samples(observed: bytes) -> list[PathSample]:
    return list(map(PathSample._make, struct.iter_unpack("<QII", observed)))


def fingerprints(observed: bytes, runs: int) -> Fingerprints:
    """Of the first `runs`. Each has its path, a count, and that many accesses."""
    found = Fingerprints([], set())
    words = iter(struct.unpack(f"<{len(observed) // 8}Q", observed))
    for path in itertools.islice(words, runs):
        found.paths.append(path)
        if count := next(words):
            found.moving_accesses.update(itertools.islice(words, count))
    return found
