"""The layers of Ascon's permutation, with the S-box as the specification's table."""

import struct

SBOX = bytes.fromhex("040b1f141a1509021b0508121d03061c1e13070e000d1118100c0119160a0f17")
ROTATIONS = ((19, 28), (61, 39), (1, 6), (10, 17), (7, 41))
CONSTANTS = (0x96, 0x87, 0x78, 0x69, 0x5A, 0x4B)


def substitute(x: list[int]) -> list[int]:
    columns = [SBOX[sum((x[i] >> bit & 1) << (4 - i) for i in range(5))] for bit in range(64)]
    return [sum((columns[bit] >> (4 - i) & 1) << bit for bit in range(64)) for i in range(5)]


def rotate(word: int, bits: int) -> int:
    return (word >> bits | word << (64 - bits)) % 2**64


def diffuse(x: list[int]) -> list[int]:
    return [w ^ rotate(w, a) ^ rotate(w, b) for w, (a, b) in zip(x, ROTATIONS, strict=True)]


def reference(inputs: dict[str, bytes], parameters: dict[str, str]) -> bytes:
    x, step = list(struct.unpack("<5Q", inputs["data"])), parameters["STEP"]
    for constant in CONSTANTS:
        if step == "all":
            x[2] ^= constant
        if step != "linear":
            x = substitute(x)
        if step != "sbox":
            x = diffuse(x)
    return struct.pack("<5Q", *x)
