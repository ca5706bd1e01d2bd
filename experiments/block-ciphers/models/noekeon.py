"""NOEKEON in indirect-key mode, with Gamma as a table of 4 bits."""

import struct
from collections.abc import Sequence

from .bits import multiply, power, rotate

ROUND_CONSTANTS = [multiply(0x80, power(2, n, 0x11B), 0x11B) for n in range(17)]
_GAMMA = (7, 10, 2, 12, 4, 8, 15, 0, 5, 9, 1, 14, 3, 13, 11, 6)
_SHIFTS = (0, 1, 5, 2)


def _mix(a: Sequence[int], source: int) -> list[int]:
    """Half of Theta: two words are added to the two others. It is its own inverse."""
    x = a[source] ^ a[source + 2]
    x ^= rotate(x, 8, 32) ^ rotate(x, -8, 32)
    return [word if i % 2 == source else word ^ x for i, word in enumerate(a)]


def _add(a: Sequence[int], b: Sequence[int]) -> list[int]:
    return [x ^ y for x, y in zip(a, b, strict=True)]


def _substitute(a: Sequence[int]) -> list[int]:
    """Pi1, Gamma and Pi2: each S-box takes one bit of every word, and puts it back."""
    result = [0] * 4
    for column in range(32):
        places = list(enumerate((column - shift) % 32 for shift in _SHIFTS))
        nibble = _GAMMA[sum((a[i] >> place & 1) << i for i, place in places)]
        for i, place in places:
            result[i] |= (nibble >> i & 1) << place
    return result


def _encrypt(key: Sequence[int], a: Sequence[int]) -> Sequence[int]:
    for n, constant in enumerate(ROUND_CONSTANTS):
        a = _add(_substitute(a) if n else a, (constant, 0, 0, 0))
        a = _mix(_add(_mix(a, 0), key), 1)
    return a


def _working_key(key: bytes) -> Sequence[int]:
    return _encrypt((0, 0, 0, 0), struct.unpack(">4I", key))


def encrypt(key: bytes, block: bytes) -> bytes:
    return struct.pack(">4I", *_encrypt(_working_key(key), struct.unpack(">4I", block)))


def decrypt(key: bytes, block: bytes) -> bytes:
    working_key, a = _working_key(key), list(struct.unpack(">4I", block))
    for n, constant in reversed(list(enumerate(ROUND_CONSTANTS))):
        a = _add(_mix(_add(_mix(a, 1), working_key), 0), (constant, 0, 0, 0))
        a = _substitute(a) if n else a
    return struct.pack(">4I", *a)
