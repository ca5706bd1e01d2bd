"""Speck64/128, with little-endian words. Every run is compared with it."""

import struct

MASK = 0xFFFF_FFFF


def speck_round(x: int, y: int, key: int) -> tuple[int, int]:
    x = ((x >> 8 | x << 24) + y) & MASK ^ key
    return x, (y << 3 | y >> 29) & MASK ^ x


def reference(inputs: dict[str, bytes], parameters: dict[str, str]) -> bytes:
    round_key, *schedule = struct.unpack("<4I", inputs["key"])
    y, x = struct.unpack("<2I", inputs["plaintext"])
    for number in range(27):
        x, y = speck_round(x, y, round_key)
        word, round_key = speck_round(schedule[number], round_key, number)
        schedule.append(word)
    return struct.pack("<2I", y, x)
