"""PRESENT with keys of 80 and 128 bits, bit by bit as in its paper."""

from collections.abc import Sequence

from .bits import join, rotate, split

_SBOX = (0xC, 0x5, 0x6, 0xB, 0x9, 0x0, 0xA, 0xD, 0x3, 0xE, 0xF, 0x8, 0x4, 0x7, 0x1, 0x2)
_INVERSE_SBOX = [_SBOX.index(y) for y in range(16)]
_PLACES = [16 * (bit % 4) + bit // 4 for bit in range(64)]


def _substitute(state: int, sbox: Sequence[int]) -> int:
    return join((sbox[nibble] for nibble in split(state, 16, 4)), 4)


def _round_keys(key: bytes) -> list[int]:
    width, register, keys = 8 * len(key), int.from_bytes(key, "big"), []
    sboxes, counter_at = {80: (1, 15), 128: (2, 62)}[width]
    for counter in range(1, 33):
        keys.append(register >> width - 64)
        nibbles = split(rotate(register, 61, width), width // 4, 4)
        nibbles[:sboxes] = [_SBOX[nibble] for nibble in nibbles[:sboxes]]
        register = join(nibbles, 4) ^ counter << counter_at
    return keys


def encrypt(key: bytes, block: bytes) -> bytes:
    *keys, last = _round_keys(key)
    state = int.from_bytes(block, "big")
    for round_key in keys:
        state = _substitute(state ^ round_key, _SBOX)
        state = sum((state >> bit & 1) << place for bit, place in enumerate(_PLACES))
    return (state ^ last).to_bytes(8, "big")


def decrypt(key: bytes, block: bytes) -> bytes:
    *keys, last = _round_keys(key)
    state = int.from_bytes(block, "big") ^ last
    for round_key in reversed(keys):
        state = sum((state >> place & 1) << bit for bit, place in enumerate(_PLACES))
        state = _substitute(state, _INVERSE_SBOX) ^ round_key
    return state.to_bytes(8, "big")
