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
from ibexlab.experiment.vectors.names import SIDE_INPUTS
from ibexlab.experiment.vectors.records import plain_key

Damage = Callable[[bytes, Field], tuple[bytes, str]]
"""From a field's value, which is not empty, to another and the change in words."""

# A check that is cut short misses one end of the tag, so the ends of the usual sizes come first.
_TAG_OFFSETS = tuple(dict.fromkeys([-1, -16, -8, 0, -32, *range(-2, -32, -1), *range(1, 16)]))
_TAG_FORGERIES_IN_A_ROW = 2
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
        self._on_tags = [
            _Way(field, _one_bit(_TAG_OFFSETS, rng), _FLIPS_BEFORE_GIVING_UP)
            for field in free
            if not any(plain_key(field.name) in names for names in SIDE_INPUTS)
        ]
        kinds = [_two_bits, _filled(0x00), *([] if same_lengths else [_shortened, _lengthened])]
        self._others = [
            *(_Way(field, kinds[0], 1) for field in free),
            *(_Way(field, _one_bit((), rng), 1) for field in free),
            *(_Way(field, kind, 1) for kind in (*kinds[1:], _filled(0xFF)) for field in free),
        ]
        self._made = 0

    @property
    def exhausted(self) -> bool:
        """Whether every way has been given up: the reference seems to reject nothing."""
        return not any(way.tries_left for way in (*self._on_tags, *self._others))

    def forge(self, accepted: Inputs, rejects: Callable[[Inputs], bool]) -> Forgery | None:
        """A copy of `accepted` with one change, for which `rejects` holds."""
        queues = [self._on_tags, self._others]
        if self._made % (_TAG_FORGERIES_IN_A_ROW + 1) == _TAG_FORGERIES_IN_A_ROW:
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
    """At each of the given offsets, and after those anywhere."""
    planned, bits = iter(first_offsets), itertools.cycle([7, *range(7)])

    def flip(value: bytes, field: Field) -> tuple[bytes, str]:
        inside = (offset for offset in planned if -len(value) <= offset < len(value))
        offset, bit = next(inside, rng.randrange(len(value))) % len(value), next(bits)
        changed = bytearray(value)
        changed[offset] ^= 1 << bit
        return bytes(changed), f"bit {bit} of {field.name}[{offset}] flipped"

    return flip


def _two_bits(value: bytes, field: Field) -> tuple[bytes, str]:
    """They cancel out in a check that XORs or adds the differences, as bytes or as words."""
    changed = bytearray(value)
    offsets = [len(value) - 1, len(value) - 5] if len(value) >= 5 else [len(value) - 1, 0]
    for offset in offsets:
        changed[offset] ^= 0x80
    return bytes(changed), f"bit 7 of {field.name}[{offsets[0]}] and [{offsets[1]}] flipped"


def _filled(byte: int) -> Damage:
    return lambda value, field: (bytes([byte]) * len(value), f"{field.name} set to all {byte:02x}")


def _shortened(value: bytes, field: Field) -> tuple[bytes, str]:
    return value[: -field.multiple_of], f"{field.name} cut short"


def _lengthened(value: bytes, field: Field) -> tuple[bytes, str]:
    return value + bytes(field.multiple_of), f"zeros added to {field.name}"
