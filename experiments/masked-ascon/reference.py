"""Ascon's permutation of twelve rounds without masks, with the S-box as the standard's table."""

import functools
import struct

SBOX = bytes.fromhex("040b1f141a1509021b0508121d03061c1e13070e000d1118100c0119160a0f17")
ROTATIONS = ((19, 28), (61, 39), (1, 6), (10, 17), (7, 41))
CONSTANTS = bytes.fromhex("f0e1d2c3b4a5968778695a4b")
ONES = 2**64 - 1

# For each word, the entries of the table that set its bit.
ENTRIES = [[entry for entry in range(32) if SBOX[entry] >> (4 - i) & 1] for i in range(5)]


def substitute(x: list[int]) -> list[int]:
    """Looks up all 64 columns at once: `having[entry]` marks the columns with that value."""
    having = [ONES]
    for word in x:
        having = [part for columns in having for part in (columns & ~word, columns & word)]
    return [sum(map(having.__getitem__, entries)) for entries in ENTRIES]


def diffuse(word: int, first: int, second: int) -> int:
    twice = word << 64 | word
    return (word ^ twice >> first ^ twice >> second) & ONES


@functools.lru_cache(maxsize=16)  # half the rows of a t-test have the same input
def permute(state: bytes) -> bytes:
    x = list(struct.unpack("<5Q", state))
    for constant in CONSTANTS:
        x[2] ^= constant
        x = [diffuse(word, *by) for word, by in zip(substitute(x), ROTATIONS, strict=True)]
    return struct.pack("<5Q", *x)


def reference(inputs: dict[str, bytes], parameters: dict[str, str]) -> bytes:
    return permute(bytes(inputs["state"]))
