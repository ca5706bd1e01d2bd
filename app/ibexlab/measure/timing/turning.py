"""Changing an input so that one execution of a branch, jump, division or access goes another way.

Nothing here runs a program: a `Probe` does, and says which values that execution then compares.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Sequence
from random import Random
from typing import Literal, NamedTuple

from ibexlab.experiment.interface import Inputs
from ibexlab.experiment.ranges import ByteRange
from ibexlab.targets.taint import Execution, Use

_WORD = 0xFFFF_FFFF
_LAYOUTS: tuple[tuple[int, Literal["little", "big"]], ...] = (
    *((4, "little"), (4, "big"), (2, "little"), (2, "big"), (1, "little")),
)
_MOST_MATCHES = 8  # of one pattern in one range
_MOST_BYTES = 32  # that a descent works on
_MOST_SWEEPS = 24
_PATIENCE = 3  # sweeps that gain nothing


class Compared(NamedTuple):
    """Two values. The execution goes another way where they meet, or next to that."""

    have: int
    want: int

    @classmethod
    def of(cls, use: Use, execution: Execution) -> Compared:
        a, b = execution.a, execution.b
        if use is Use.BRANCH:
            return cls(a.value, b.value)
        if use is Use.ZERO_DIVISOR:
            return cls(b.value, 0)
        if use is Use.MISALIGNED:
            return cls(a.value, a.value & ~3 if execution.outcome else a.value | 3)
        return cls(a.value, a.value ^ (a.secret & -a.secret))


Probe = Callable[[Inputs], Compared | None]
"""None if the run does not get that far. It ends the search by raising an exception."""


def substitute(start: Inputs, at: Compared, ranges: Sequence[ByteRange], probe: Probe) -> None:
    """Where one of the two values stands in the input, put the other."""
    for step, (size, order), (old, new) in itertools.product((0, 1, -1), _LAYOUTS, (at, at[::-1])):
        mask = (1 << 8 * size) - 1
        pattern, content = ((value & mask).to_bytes(size, order) for value in (old, new + step))
        for part in ranges if pattern != content else ():
            for offset in itertools.islice(_matches(part.read(start), pattern), _MOST_MATCHES):
                probe(ByteRange(part.field, part.start + offset).written(start, content))


def descend(
    start: Inputs, at: Compared, ranges: Sequence[ByteRange], probe: Probe, rng: Random
) -> None:
    """For values that were computed from the input: bring them together, bit by bit."""
    places = list(itertools.islice(_deciding_bytes(start, at, ranges, probe, rng), _MOST_BYTES))
    for place in places:
        for shifted in _shifted(start, at, place, ranges):
            probe(shifted)
    flips = [(place, 1 << bit) for place in places for bit in range(8)]
    for distance in _unequal_from_below, _difference, _unequal_bits:
        inputs, least, idle = start, distance(at), 0
        for _ in range(_MOST_SWEEPS):
            idle += 1
            for place, bit in flips:
                changed = place.written(inputs, bytes([place.read(inputs)[0] ^ bit]))
                if (found := probe(changed)) is None:
                    continue
                # Level steps cross a plateau, such as that of `a ^ b | c ^ d`.
                if (now := distance(found)) < least or (now == least and rng.getrandbits(1)):
                    inputs, least, idle = changed, now, idle * (now == least)
            if idle >= _PATIENCE:
                break


def _matches(content: bytes, pattern: bytes) -> Iterator[int]:
    offset = -1
    while (offset := content.find(pattern, offset + 1)) >= 0:
        yield offset


def _deciding_bytes(
    start: Inputs, at: Compared, ranges: Sequence[ByteRange], probe: Probe, rng: Random
) -> Iterator[ByteRange]:
    """By halving whatever changes the values. The last come first: a tag usually stands there."""
    open_parts = [(part.field, part.start, len(part.read(start))) for part in ranges]
    while open_parts:
        name, first, size = open_parts.pop()
        part = ByteRange(name, first, first + size)
        other = bytes(byte ^ rng.randrange(1, 256) for byte in part.read(start))
        if not size or probe(part.written(start, other)) == at:
            continue
        if half := size // 2:
            open_parts += [(name, first, half), (name, first + half, size - half)]
        else:
            yield part


def _shifted(
    start: Inputs, at: Compared, place: ByteRange, ranges: Sequence[ByteRange]
) -> Iterator[Inputs]:
    """The number at `place`, changed by as much as the two values differ."""
    gap = at.want - at.have
    room = max(
        part.start + len(part.read(start)) - place.start
        for part in ranges
        if part.field == place.field and part.start <= place.start
    )
    for size, order in _LAYOUTS:
        if size <= room:
            old = int.from_bytes(start[place.field][place.start : place.start + size], order)
            for new in old ^ at.have ^ at.want, old + gap, old - gap:
                yield place.written(start, (new % (1 << 8 * size)).to_bytes(size, order))


def _unequal_from_below(values: Compared) -> int:
    """Sums and products carry only upwards, so their bits can be settled from the lowest."""
    unequal = (values.have ^ values.want) | (_WORD + 1)
    return 33 - (unequal & -unequal).bit_length()


def _difference(values: Compared) -> int:
    return min((values.have - values.want) & _WORD, (values.want - values.have) & _WORD)


def _unequal_bits(values: Compared) -> int:
    return (values.have ^ values.want).bit_count()
