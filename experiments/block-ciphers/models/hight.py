"""HIGHT, with bytes that move in every round, as in its paper. Byte 0 comes first."""

from .bits import join, rotate


def f0(x: int) -> int:
    return rotate(x, 1, 8) ^ rotate(x, 2, 8) ^ rotate(x, 7, 8)


def f1(x: int) -> int:
    return rotate(x, 3, 8) ^ rotate(x, 4, 8) ^ rotate(x, 6, 8)


def _constants() -> list[int]:
    """The states of the shift register with the polynomial x^7 + x^3 + 1."""
    s = [0, 1, 0, 1, 1, 0, 1]
    for _ in range(127):
        s.append(s[-4] ^ s[-7])
    return [join(reversed(s[i : i + 7]), 1) for i in range(128)]


DELTA = _constants()


def _subkeys(key: bytes) -> list[list[int]]:
    order = [half + (j - i) % 8 for i in range(8) for half in (0, 8) for j in range(8)]
    keys = [(key[index] + delta) % 256 for index, delta in zip(order, DELTA, strict=True)]
    return [keys[at : at + 4] for at in range(0, 128, 4)]


def _whiten(x: list[int], key: bytes, sign: int) -> list[int]:
    x[::2] = (
        (x[0] + sign * key[0]) % 256,
        x[2] ^ key[1],
        (x[4] + sign * key[2]) % 256,
        x[6] ^ key[3],
    )
    return x


def _mix(x: list[int], key: list[int], sign: int) -> list[int]:
    for at in 0, 4:
        x[at + 1] = (x[at + 1] + sign * (f1(x[at]) ^ key[at // 2])) % 256
        x[at + 3] ^= (f0(x[at + 2]) + key[at // 2 + 1]) % 256
    return x


def encrypt(key: bytes, block: bytes) -> bytes:
    *keys, last = _subkeys(key)
    x = _whiten(list(block), key[12:], 1)
    for round_key in keys:
        x = _mix(x, round_key, 1)
        x = x[-1:] + x[:-1]
    return bytes(_whiten(_mix(x, last, 1), key[:4], 1))


def decrypt(key: bytes, block: bytes) -> bytes:
    *keys, last = _subkeys(key)
    x = _mix(_whiten(list(block), key[:4], -1), last, -1)
    for round_key in reversed(keys):
        x = _mix(x[1:] + x[:1], round_key, -1)
    return bytes(_whiten(x, key[12:], -1))
