"""SIMON-128 on 64-bit numbers, as in its paper. Keys and blocks are little-endian."""

import struct

from .bits import rotate

_ROUNDS = {2: 68, 3: 69, 4: 72}
# By the key's number of words: one period of the sequence u, v or w.
_SEQUENCES = {
    2: "1111101000100101011000011100110",
    3: "1000111011111001001100001011010",
    4: "1000010010110011111000110111010",
}


def z(key_words: int) -> list[int]:
    """The bits that the key schedule adds: that sequence plus 0, 1, 0, 1 and so on."""
    return [
        int(_SEQUENCES[key_words][i % 31]) ^ i % 2 for i in range(_ROUNDS[key_words] - key_words)
    ]


def _round_keys(key: bytes) -> list[int]:
    m = len(key) // 8
    k = list(struct.unpack(f"<{m}Q", key))
    for bit in z(m):
        mixed = rotate(k[-1], -3, 64) ^ (k[-3] if m == 4 else 0)
        k.append(2**64 - 4 ^ bit ^ k[-m] ^ mixed ^ rotate(mixed, -1, 64))
    return k


def _f(x: int) -> int:
    return rotate(x, 1, 64) & rotate(x, 8, 64) ^ rotate(x, 2, 64)


def encrypt(key: bytes, block: bytes) -> bytes:
    y, x = struct.unpack("<2Q", block)
    for round_key in _round_keys(key):
        x, y = y ^ _f(x) ^ round_key, x
    return struct.pack("<2Q", y, x)


def decrypt(key: bytes, block: bytes) -> bytes:
    y, x = struct.unpack("<2Q", block)
    for round_key in reversed(_round_keys(key)):
        x, y = y, x ^ _f(y) ^ round_key
    return struct.pack("<2Q", y, x)
