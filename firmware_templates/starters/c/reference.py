"""What the program should output. Every run is compared with it."""

import ibexlab


def reference(inputs: dict[str, bytes], parameters: dict[str, str]) -> bytes:
    output = bytes((byte + 1) % 256 for byte in inputs["input"])
    for byte in output:
        ibexlab.note("sum", byte)  # a run names the first PROACT_NOTE that differs
    return output
