"""What the program must compute, according to an independent library."""

import hashlib


def reference(inputs: dict[str, bytes], parameters: dict[str, str]) -> bytes:
    return hashlib.sha512(inputs["data"]).digest()
