"""Computes the look-up tables from the definitions in FIPS 197. Run it to rewrite tables.c."""

from collections.abc import Sequence
from pathlib import Path

MODULUS = 0x11B  # x^8 + x^4 + x^3 + x + 1
AFFINE_CONSTANT = 0x63
# The first column of each matrix. The other columns are its rotations.
MIX_COLUMNS = (2, 1, 1, 3)
INVERSE_MIX_COLUMNS = (14, 9, 13, 11)

HEADER = """\
// Written by generate.py. Do not edit.

#include "tables.h"

// clang-format off
"""


def multiply(a: int, b: int) -> int:
    """The product in GF(2^8)."""
    product = 0
    for bit in range(8):
        if b >> bit & 1:
            product ^= a
        a = (a << 1) ^ (MODULUS if a & 0x80 else 0)
    return product


def invert(a: int) -> int:
    """The inverse in GF(2^8), and 0 for 0."""
    return next((b for b in range(256) if multiply(a, b) == 1), 0)


def rotate_left(value: int, bits: int, width: int) -> int:
    return (value << bits | value >> (width - bits)) & ((1 << width) - 1)


def substitute(byte: int) -> int:
    inverse = invert(byte)
    result = AFFINE_CONSTANT
    for bits in range(5):
        result ^= rotate_left(inverse, bits, 8)
    return result


def round_table(sbox: Sequence[int], factors: Sequence[int]) -> list[list[int]]:
    """For each row and byte: the column that the byte alone gives, substituted and mixed."""
    columns = [int.from_bytes(bytes(multiply(s, f) for f in factors), "little") for s in sbox]
    return [[rotate_left(column, 8 * row, 32) for column in columns] for row in range(4)]


def format_values(values: Sequence[int], digits: int, per_line: int) -> str:
    words = [f"0x{value:0{digits}x}," for value in values]
    lines = (" ".join(words[start : start + per_line]) for start in range(0, len(words), per_line))
    return "".join(f"    {line}\n" for line in lines)


def format_sbox(name: str, sbox: Sequence[int]) -> str:
    return f"const uint8_t {name}[256] = {{\n{format_values(sbox, 2, 16)}}};\n"


def format_table(name: str, table: Sequence[Sequence[int]]) -> str:
    rows = "".join(f"  {{\n{format_values(row, 8, 8)}  }},\n" for row in table)
    return f"const aes_table {name} = {{\n{rows}}};\n"


def generate() -> str:
    """The text of tables.c."""
    sbox = [substitute(byte) for byte in range(256)]
    inverse_sbox = [sbox.index(byte) for byte in range(256)]
    definitions = [
        format_sbox("aes_sbox", sbox),
        format_sbox("aes_inverse_sbox", inverse_sbox),
        format_table("aes_encrypt_table", round_table(sbox, MIX_COLUMNS)),
        format_table("aes_decrypt_table", round_table(inverse_sbox, INVERSE_MIX_COLUMNS)),
    ]
    return HEADER + "\n".join(definitions)


if __name__ == "__main__":
    Path(__file__).with_name("tables.c").write_text(generate(), encoding="ascii", newline="\n")
