"""ARIA, byte by byte and with its whole matrix, as in RFC 5794."""

from .bits import join, linear, power, rotate, split, xor_all

_AES_MATRIX = [rotate(0x1F, bit, 8) for bit in range(8)]
_SB2_MATRIX = [0xAC, 0xC5, 0x12, 0xCF, 0x5B, 0x5F, 0x85, 0xEE]
_SB1 = [linear(_AES_MATRIX, power(x, 254, 0x11B)) ^ 0x63 for x in range(256)]
_SB2 = [linear(_SB2_MATRIX, power(x, 247, 0x11B)) ^ 0xE2 for x in range(256)]
SBOXES = [_SB1, _SB2, *([box.index(y) for y in range(256)] for box in (_SB1, _SB2))]

# For each byte of the diffusion layer's output, the bytes of its input that are added.
_ROWS = (
    "34689de 25789cf 146abcf 057abde 0258bef 1349aef 0279acd 1368bcd "
    "0147adf 0156bce 23568df 23479ce 12679bc 03678ad 03459be 12458af"
)
_CONSTANTS = (
    0x517CC1B727220A94FE13ABE8FA9A6EE0,
    0x6DB14ACC9E21C820FF28B1D5EF5DE2B0,
    0xDB92371D2126E9700324977504E8C90E,
)


def _substitute(state: int, layer: int) -> int:
    """Layers are counted from 0, and the one after any layer is its inverse."""
    return join((SBOXES[(i + 2 * layer) % 4][x] for i, x in enumerate(split(state, 16, 8))), 8)


def _diffuse(state: int) -> int:
    x = split(state, 16, 8)
    return join((xor_all(x[int(i, 16)] for i in row) for row in _ROWS.split()), 8)


def _round_keys(key: bytes) -> list[int]:
    left, right = split(int.from_bytes(key.ljust(32, b"\0"), "big"), 2, 128)
    w = [right, left]
    for n in range(3):
        constant = _CONSTANTS[(len(key) // 8 - 2 + n) % 3]
        w.append(_diffuse(_substitute(w[-1] ^ constant, n)) ^ w[-2])
    del w[0]
    keys = [
        w[i] ^ rotate(w[(i + 1) % 4], by, 128) for by in (-19, -31, 61, 31, 19) for i in range(4)
    ]
    return keys[: len(key) // 4 + 9]


def encrypt(key: bytes, block: bytes) -> bytes:
    *keys, last_but_one, last = _round_keys(key)
    state = int.from_bytes(block, "big")
    for n, round_key in enumerate(keys):
        state = _diffuse(_substitute(state ^ round_key, n))
    return (_substitute(state ^ last_but_one, 1) ^ last).to_bytes(16, "big")


def decrypt(key: bytes, block: bytes) -> bytes:
    *keys, last_but_one, last = _round_keys(key)
    state = _substitute(int.from_bytes(block, "big") ^ last, 0) ^ last_but_one
    for n, round_key in reversed(list(enumerate(keys))):
        state = _substitute(_diffuse(state), n + 1) ^ round_key
    return state.to_bytes(16, "big")
