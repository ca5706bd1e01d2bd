"""What the simulator sees of the target in each cycle. hw/sim/observers.h is the other side."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from dataclasses import dataclass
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


class PathSample(NamedTuple):
    path: int
    """A hash of where the core was in this cycle and all before it."""
    address: int
    window: int


@dataclass(frozen=True)
class Fingerprint:
    path: int
    moving_accesses: tuple[int, ...]
    """Loads and stores that this run is the first to show with other addresses on the same path."""


def instruction_counts(observed: bytes) -> Iterator[InstructionCounts]:
    return map(InstructionCounts._make, struct.iter_unpack("<6Q", observed))


def path_samples(observed: bytes) -> list[PathSample]:
    return list(map(PathSample._make, struct.iter_unpack("<QII", observed)))


def fingerprints(observed: bytes) -> Iterator[Fingerprint]:
    words = (word for (word,) in struct.iter_unpack("<Q", observed))
    for path in words:
        yield Fingerprint(path, tuple([next(words) for _ in range(next(words))]))
