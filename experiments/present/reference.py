"""A plain model of PRESENT-80, bit by bit as in its specification."""

SBOX = (0xC, 0x5, 0x6, 0xB, 0x9, 0x0, 0xA, 0xD, 0x3, 0xE, 0xF, 0x8, 0x4, 0x7, 0x1, 0x2)
ROUNDS = 31


def substitute(state: int) -> int:
    return sum(SBOX[state >> bit & 0xF] << bit for bit in range(0, 64, 4))


def permute(state: int) -> int:
    return sum((state >> bit & 1) << (16 * (bit % 4) + bit // 4) for bit in range(64))


def next_key(key: int, counter: int) -> int:
    key = (key << 61 | key >> 19) % 2**80
    key = SBOX[key >> 76] << 76 | key % 2**76
    return key ^ counter << 15


def reference(inputs: dict[str, bytes], parameters: dict[str, str]) -> bytes:
    key, state = int.from_bytes(inputs["key"], "big"), int.from_bytes(inputs["data"], "big")
    for counter in range(1, ROUNDS + 1):
        state = permute(substitute(state ^ key >> 16))
        key = next_key(key, counter)
    return (state ^ key >> 16).to_bytes(8, "big")
