"""GOST 28147-89, nibble by nibble, as in RFC 5830."""

import struct

from .bits import rotate

# The two parameter sets of RFC 4357 for the hash function GOST R 34.11-94. The S-box of the lowest
# nibble comes first, and in each the image of 0.
SBOXES = {
    "test": (
        "4a92d80e6b1c7f53", "eb4c6dfa23810759", "581da342efc7609b", "7da1089fe46cb253",
        "6c715fd84a9e03b2", "4ba0721d36859cfe", "db413f590ae7682c", "1fd057a4923e6b8c",
    ),
    "cryptopro": (
        "a4568137dce092bf", "5f402db91763cea8", "7fce94103b526a8d", "4a7c0f28e165db93",
        "764b9c2a180efd35", "7624d9f0a15b8ec3", "de41705a3c8f629b", "13a95b4f867ed02c",
    ),
}  # fmt: skip
_KEY_ORDER = [*range(8)] * 3 + [*reversed(range(8))]


def _rounds(key: bytes, block: bytes, sboxes: str, order: list[int]) -> bytes:
    words = struct.unpack("<8I", key)
    n1, n2 = struct.unpack("<2I", block)
    for index in order:
        total = n1 + words[index]
        replaced = sum(
            int(box[total >> 4 * i & 15], 16) << 4 * i for i, box in enumerate(SBOXES[sboxes])
        )
        n1, n2 = n2 ^ rotate(replaced, 11, 32), n1
    return struct.pack("<2I", n2, n1)


def encrypt(key: bytes, block: bytes, sboxes: str) -> bytes:
    return _rounds(key, block, sboxes, _KEY_ORDER)


def decrypt(key: bytes, block: bytes, sboxes: str) -> bytes:
    return _rounds(key, block, sboxes, _KEY_ORDER[::-1])
