"""What the program should output. Every run is compared with it."""


def reference(inputs: dict[str, bytes], parameters: dict[str, str]) -> bytes:
    return bytes((byte + 1) % 256 for byte in inputs["input"])
