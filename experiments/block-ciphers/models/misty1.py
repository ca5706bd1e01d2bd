"""MISTY1, with the subkeys KO, KI and KL and the equations of Matsui's paper (FSE 1997)."""

from .bits import join, split, xor_all

# For each bit of the output, from bit 0, the terms that are added. "034" is x0 x3 x4.
_S7_EQUATIONS = (
    "0 13 034 15 025 45 016 26 056 356 one",
    "02 04 34 15 245 6 06 36 236 146 056 one",
    "12 023 4 14 014 05 045 345 16 36 036 46 246",
    "0 1 012 03 24 145 26 136 046 56 one",
    "23 04 134 5 25 125 035 16 156 456 one",
    "0 1 2 012 03 123 14 024 05 015 35 06 256",
    "01 3 03 234 05 25 35 135 16 126 036 46 256",
)
_S9_EQUATIONS = (
    "04 05 15 16 26 27 37 38 48 one",
    "02 3 13 23 34 45 06 26 7 08 38 58 one",
    "01 13 4 04 24 34 45 06 56 17 37 8",
    "0 12 24 5 15 35 45 56 17 67 28 48",
    "1 03 23 05 35 6 26 46 56 67 28 78",
    "2 03 14 34 16 46 7 37 57 67 08 78",
    "01 3 14 25 45 27 57 8 08 48 68 78 one",
    "1 01 12 23 04 5 16 36 07 47 67 18 one",
    "0 01 12 4 05 25 36 56 07 08 38 68 one",
)


def _sbox(equations: tuple[str, ...]) -> list[int]:
    masks = [
        [0 if term == "one" else sum(1 << int(i) for i in term) for term in equation.split()]
        for equation in reversed(equations)
    ]
    return [
        join((xor_all(x & mask == mask for mask in terms) for terms in masks), 1)
        for x in range(2 ** len(equations))
    ]


S7, S9 = _sbox(_S7_EQUATIONS), _sbox(_S9_EQUATIONS)


def _fi(x: int, key: int) -> int:
    left, right = divmod(x, 128)
    left, right = right, S9[left] ^ right
    left, right = right ^ key % 512, S7[left] ^ right % 128 ^ key // 512
    return right << 9 | S9[left] ^ right


class _Keyed:
    """FO and FL under one key. Their numbers start at 0."""

    def __init__(self, key: bytes) -> None:
        k = split(int.from_bytes(key, "big"), 8, 16) * 2
        d = [_fi(k[i], k[i + 1]) for i in range(8)] * 2
        self.ko = [(k[i], k[i + 2], k[i + 7], k[i + 4]) for i in range(8)]
        self.ki = [(d[i + 5], d[i + 1], d[i + 3]) for i in range(8)]
        self.kl = [pair for i in range(5) for pair in ((k[i], d[i + 6]), (d[i + 2], k[i + 4]))]

    def fo(self, i: int, x: int) -> int:
        left, right = split(x, 2, 16)
        for j in range(3):
            left, right = right, _fi(left ^ self.ko[i][j], self.ki[i][j]) ^ right
        return join((left ^ self.ko[i][3], right), 16)

    def fl(self, i: int, x: int) -> int:
        x ^= x >> 16 & self.kl[i][0]
        return x ^ (x % 2**16 | self.kl[i][1]) << 16

    def inverse_fl(self, i: int, x: int) -> int:
        x ^= (x % 2**16 | self.kl[i][1]) << 16
        return x ^ x >> 16 & self.kl[i][0]


def encrypt(key: bytes, block: bytes) -> bytes:
    keyed = _Keyed(key)
    left, right = split(int.from_bytes(block, "big"), 2, 32)
    for i in range(8):
        if i % 2 == 0:
            left, right = keyed.fl(i, left), keyed.fl(i + 1, right)
        left, right = right ^ keyed.fo(i, left), left
    return join((keyed.fl(9, right), keyed.fl(8, left)), 32).to_bytes(8, "big")


def decrypt(key: bytes, block: bytes) -> bytes:
    keyed = _Keyed(key)
    right, left = split(int.from_bytes(block, "big"), 2, 32)
    left, right = keyed.inverse_fl(8, left), keyed.inverse_fl(9, right)
    for i in reversed(range(8)):
        left, right = right, left ^ keyed.fo(i, right)
        if i % 2 == 0:
            left, right = keyed.inverse_fl(i, left), keyed.inverse_fl(i + 1, right)
    return join((left, right), 32).to_bytes(8, "big")
