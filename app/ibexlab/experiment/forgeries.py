"""Inputs that must be rejected, made by damaging inputs that the reference accepts.

Nothing here knows a cipher. Each way of damaging a field is tried, and kept only as long as the
reference rejects what it makes.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

from ibexlab.base.errors import InputError
from ibexlab.experiment.interface import Field, Inputs, Interface
from ibexlab.experiment.vectors.file import plain_key
from ibexlab.experiment.vectors.names import SIDE_INPUTS

Damage = Callable[[bytes, Field], tuple[bytes, str]]
"""From a field's value, which is not empty, to another and the change in words."""

# A tag stands last or first, and a check that is cut short misses one of its ends. So the ends of
# the usual sizes come first, and each offset from the back has its like from the front.
_DEPTHS = dict.fromkeys([7, 31, *range(1, 32)])
_TAG_OFFSETS = (-1, 15, -16, 0, *(offset for depth in _DEPTHS for offset in (~depth, depth)))
_TURNS_ON_TAGS = (True, True, True, True, False, False)
_FLIPS_BEFORE_GIVING_UP = 5


class Forgery(NamedTuple):
    inputs: Inputs
    change: str


@dataclass
class _Way:
    field: Field
    damage: Damage
    tries_left: float
    """Before it is given up. Infinite once the reference has rejected one of its forgeries."""


class Forger:
    """Leaves the `fixed` fields alone, and with `same_lengths` the length of every field."""

    def __init__(
        self, interface: Interface, fixed: Collection[str], seed: int, *, same_lengths: bool = False
    ) -> None:
        rng = Random(f"{seed}/forgeries")
        free = [field for field in interface.inputs if field.name not in fixed]
        # A change to a key, a nonce or associated data alters the whole tag. Only a change to the
        # tag itself shows that each of its bytes is checked, so those get most of the turns.
        tagged = [f for f in free if not any(plain_key(f.name) in names for names in SIDE_INPUTS)]
        self._on_tags = [
            _Way(field, _one_bit(_TAG_OFFSETS, rng), _FLIPS_BEFORE_GIVING_UP) for field in tagged
        ]
        kinds = [_filled(0x00), *([] if same_lengths else [_shortened, _lengthened]), _filled(0xFF)]
        self._others = [
            *(_Way(field, _two_bits(*at), 1) for field in tagged for at in ((-1, -5), (0, 4))),
            *(_Way(field, _one_bit((), rng), 1) for field in free),
            *(_Way(field, kind, 1) for kind in kinds for field in free),
        ]
        self._made = 0

    @property
    def exhausted(self) -> bool:
        """Whether every way has been given up: the reference seems to reject nothing."""
        return not any(way.tries_left for way in (*self._on_tags, *self._others))

    def forge(self, accepted: Inputs, rejects: Callable[[Inputs], bool]) -> Forgery | None:
        """A copy of `accepted` with one change, for which `rejects` holds."""
        queues = [self._on_tags, self._others]
        if not _TURNS_ON_TAGS[self._made % len(_TURNS_ON_TAGS)]:
            queues.reverse()
        for way in itertools.chain.from_iterable(map(_in_turn, queues)):
            value = accepted[way.field.name]
            if not (way.tries_left and value):
                continue
            way.tries_left -= 1
            damaged, change = way.damage(value, way.field)
            inputs = accepted | {way.field.name: damaged}
            try:
                forged = damaged != value and way.field.accepts(len(damaged)) and rejects(inputs)
            except InputError:  # the reference is defined only for what the generator makes
                forged, way.tries_left = False, 0
            if forged:
                way.tries_left = float("inf")
                self._made += 1
                return Forgery(inputs, change)
        return None


def _in_turn(ways: list[_Way]) -> Iterator[_Way]:
    """Each once. Those that are taken go to the back, so that the next call starts with others."""
    for _ in range(len(ways)):
        ways.append(ways.pop(0))
        yield ways[-1]


def _one_bit(first_offsets: Sequence[int], rng: Random) -> Damage:
    """At each of the given offsets, as soon as a value is long enough, and after those anywhere."""
    planned, bits = list(first_offsets), itertools.cycle([7, *range(7)])

    def flip(value: bytes, field: Field) -> tuple[bytes, str]:
        size = len(value)
        inside = [offset for offset in planned if -size <= offset < size]
        offset, bit = inside[0] % size if inside else rng.randrange(size), next(bits)
        # In a field of one size, an offset from the back is also one from the front.
        done = [offset, offset - size] if field.min_size == field.max_size else inside[:1]
        planned[:] = [other for other in planned if other not in done]
        changed = bytearray(value)
        changed[offset] ^= 1 << bit
        return bytes(changed), f"bit {bit} of {field.name}[{offset}] flipped"

    return flip


def _two_bits(*offsets: int) -> Damage:
    """They cancel out in a check that XORs or adds the differences, as bytes or as words."""

    def flip(value: bytes, field: Field) -> tuple[bytes, str]:
        changed = bytearray(value)
        first, second = (at % len(value) for at in (offsets if len(value) >= 5 else (0, -1)))
        changed[first] ^= 0x80
        changed[second] ^= 0x80
        return bytes(changed), f"bit 7 of {field.name}[{first}] and [{second}] flipped"

    return flip


def _filled(byte: int) -> Damage:
    return lambda value, field: (bytes([byte]) * len(value), f"{field.name} set to all {byte:02x}")


def _shortened(value: bytes, field: Field) -> tuple[bytes, str]:
    return value[: -field.multiple_of], f"{field.name} cut short"


def _lengthened(value: bytes, field: Field) -> tuple[bytes, str]:
    return value + bytes(field.multiple_of), f"zeros added to {field.name}"
