"""What the program should output. Every run is compared with it."""

import struct

import ibexlab


def reference(inputs: dict[str, bytes], parameters: dict[str, str]) -> bytes:
    output = bytes(byte ^ 0xFF for byte in inputs["input"])
    for word in struct.unpack("<4I", output):
        ibexlab.note("inverse", word)  # a run names the first PROACT_NOTE that differs
    return output
