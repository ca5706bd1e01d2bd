"""What the program should output. Every run is compared with it."""

import struct


def reference(inputs: dict[str, bytes], parameters: dict[str, str]) -> bytes:
    a, b = struct.unpack("<2I", inputs["input"])
    return struct.pack("<I", ((a ^ b) << 7 | (a ^ b) >> 25) & 0xFFFF_FFFF)
