"""Computes each cipher's tables.h from the rules of its specification. Run it to rewrite them."""

from collections.abc import Iterator
from pathlib import Path

from models import aria, gost, hight, misty1, noekeon, simon
from models.bits import join, linear, multiply, power, rotate, split, xor_all

# A table's name, the bits of an entry, and the entries, which may be tables themselves.
Table = tuple[str, int, list]
BYTES = range(256)


def aria_tables() -> Iterator[Table]:
    for n, box in enumerate(aria.SBOXES):
        yield f"sb{n + 1}", 32, [y * (0x01010101 ^ 0x01000000 >> 8 * n) for y in box]


def camellia_sbox() -> list[int]:
    """s1 is an inversion in GF(2^8) between two affine maps, f and h."""

    def sums(rows: str, x: int) -> int:  # bit 1 is the most significant
        return join((xor_all(x >> 8 - int(i) & 1 for i in row) for row in rows.split()), 1)

    modulus, beta = 0x169, 2
    alpha = power(beta, 238, modulus)
    basis = [multiply(power(alpha, i, modulus), b, modulus) for b in (1, beta) for i in range(4)]
    element = [linear(basis, x) for x in BYTES]
    g = [element.index(power(x, 254, modulus)) for x in element]
    f, h = "62 71 853 83 74 52 81 64", "562 62 74 82 73 81 51 63"
    return [sums(h, g[sums(f, x ^ 0xC5)]) ^ 0x6E for x in BYTES]


def camellia_tables() -> Iterator[Table]:
    s1 = camellia_sbox()
    yield "sp1110", 32, [y * 0x01010100 for y in s1]
    yield "sp0222", 32, [rotate(y, 1, 8) * 0x00010101 for y in s1]
    yield "sp3033", 32, [rotate(y, -1, 8) * 0x01000101 for y in s1]
    yield "sp4404", 32, [s1[rotate(x, 1, 8)] * 0x01010001 for x in BYTES]


def gost_tables() -> Iterator[Table]:
    for name, boxes in gost.SBOXES.items():
        pairs = [
            [int(high + low, 16) for high in boxes[n + 1] for low in boxes[n]] for n in (0, 2, 4, 6)
        ]
        yield (
            f"{name}_tables",
            32,
            [[rotate(y, 8 * n + 11, 32) for y in pairs[n]] for n in range(4)],
        )


def hight_tables() -> Iterator[Table]:
    yield "f0", 8, [hight.f0(x) for x in BYTES]
    yield "f1", 8, [hight.f1(x) for x in BYTES]
    yield "delta", 8, hight.DELTA


def misty1_tables() -> Iterator[Table]:
    yield "s7", 8, misty1.S7
    yield "s9", 16, misty1.S9


def noekeon_tables() -> Iterator[Table]:
    yield "round_constants", 8, noekeon.ROUND_CONSTANTS


def seed_tables() -> Iterator[Table]:
    """Each S-box is an affine map of a power in GF(2^8)."""
    rules = (
        (247, (0x2C, 0xD0, 0x69, 0xC2, 0x41, 0x44, 0x58, 0xE2), 169),
        (251, (0xD0, 0x2A, 0xE1, 0x2C, 0x21, 0x30, 0xA2, 0x6C), 56),
    )
    boxes = [[linear(matrix, power(x, n, 0x163)) ^ b for x in BYTES] for n, matrix, b in rules]
    masks = [rotate(0x3FCFF3FC, -8 * n, 32) for n in range(4)]
    yield "ss", 32, [[y * 0x01010101 & masks[n] for y in boxes[n % 2]] for n in range(4)]


def simon_tables() -> Iterator[Table]:
    for key_words in 2, 3, 4:
        yield f"z{key_words}", 8, simon.z(key_words)


# FIPS 46-3 numbers bits from 1, the most significant. An S-box is four rows of 16 digits.
DES_SBOXES = (
    "e4d12fb83a6c5907 0f74e2d1a6cb9538 41e8d62bfc973a50 fc8249175b3ea06d",
    "f18e6b34972dc05a 3d47f28ec01a69b5 0e7ba4d158c6932f d8a13f42b67c05e9",
    "a09e63f51dc7b428 d709346a285ecbf1 d6498f30b12c5ae7 1ad069874fe3b52c",
    "7de3069a1285bc4f d8b56f03472c1ae9 a690cb7df13e5284 3f06a1d8945bc72e",
    "2c417ab6853fd0e9 eb2c47d150fa3986 421bad78f9c5630e b8c71e2d6f09a453",
    "c1af92680d34e75b af427c9561de0b38 9ef528c3704a1db6 432c95fabe17608d",
    "4b2ef08d3c975a61 d0b7491ae35c2f86 14bdc37eaf680592 6bd814a7950fe23c",
    "d2846fb1a93e50c7 1fd8a374c56b0e92 7b419ce206adf358 21e74a8dfc90356b",
)
# fmt: off
DES_P = (16, 7, 20, 21, 29, 12, 28, 17, 1, 15, 23, 26, 5, 18, 31, 10,
         2, 8, 24, 14, 32, 27, 3, 9, 19, 13, 30, 6, 22, 11, 4, 25)
DES_PC1 = ((57, 49, 41, 33, 25, 17, 9, 1, 58, 50, 42, 34, 26, 18,
            10, 2, 59, 51, 43, 35, 27, 19, 11, 3, 60, 52, 44, 36),
           (63, 55, 47, 39, 31, 23, 15, 7, 62, 54, 46, 38, 30, 22,
            14, 6, 61, 53, 45, 37, 29, 21, 13, 5, 28, 20, 12, 4))
DES_PC2 = (14, 17, 11, 24, 1, 5, 3, 28, 15, 6, 21, 10, 23, 19, 12, 4, 26, 8, 16, 7, 27, 20, 13, 2,
           41, 52, 31, 37, 47, 55, 30, 40, 51, 45, 33, 48, 44, 49, 39, 56, 34, 53, 46, 42, 50, 36,
           29, 32)
# fmt: on


def tdea_tables() -> Iterator[Table]:
    def select(positions: tuple[int, ...], x: int, width: int) -> int:
        return join((x >> width - position & 1 for position in positions), 1)

    def sbox_and_p(n: int, x: int) -> int:
        digit = DES_SBOXES[n].split()[x >> 4 & 2 | x & 1][x >> 1 & 15]
        return rotate(select(DES_P, int(digit, 16) << 28 - 4 * n, 32), 1, 32)

    def key_bits(c_and_d: int) -> int:  # of C or of D: the other half is zero
        groups = split(select(DES_PC2, c_and_d, 56), 8, 6)
        return join((groups[n] | groups[n + 4] for n in (0, 2, 1, 3)), 8)

    yield "sp", 32, [[sbox_and_p(n, x) for x in range(64)] for n in range(8)]
    yield "pc1", 8, [[position - 1 for position in half] for half in DES_PC1]
    for name, at in ("pc2_c", 28), ("pc2_d", 0):
        yield name, 32, [[key_bits(x << at + 4 * n) for x in range(16)] for n in range(7)]


TABLES = {
    "aria": aria_tables,
    "camellia": camellia_tables,
    "gost": gost_tables,
    "hight": hight_tables,
    "misty1": misty1_tables,
    "noekeon": noekeon_tables,
    "seed": seed_tables,
    "simon": simon_tables,
    "tdea": tdea_tables,
}


def initialiser(entries: list, bits: int, indent: str) -> str:
    inner = indent + "    "
    if isinstance(entries[0], list):
        lines = [initialiser(row, bits, inner) for row in entries]
    else:
        digits = [f"0x{entry:0{bits // 4}x}" for entry in entries]
        count = 16 if bits == 8 else 8
        lines = [", ".join(digits[at : at + count]) for at in range(0, len(digits), count)]
    return "{\n" + "".join(f"{inner}{line},\n" for line in lines) + indent + "}"


def header(cipher: str) -> str:
    text = "// Written by generate.py.\n#pragma once\n\n#include <stdint.h>\n\n"
    text += "// clang-format off\n"
    for name, bits, entries in TABLES[cipher]():
        columns = f"[{len(entries[0])}]" if isinstance(entries[0], list) else ""
        text += f"\nstatic const uint{bits}_t {name}[{len(entries)}]{columns} = "
        text += initialiser(entries, bits, "") + ";\n"
    return text


if __name__ == "__main__":
    for cipher in TABLES:
        (Path(__file__).parent / "ciphers" / cipher / "tables.h").write_text(header(cipher))
