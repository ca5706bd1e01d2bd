"""Numbers as strings of bits, and as elements of GF(2^8)."""

from collections.abc import Iterable, Sequence
from functools import reduce
from operator import xor


def xor_all(values: Iterable[int]) -> int:
    return reduce(xor, values, 0)


def rotate(x: int, left: int, width: int) -> int:
    """Rotates to the left, or to the right if the distance is negative."""
    left %= width
    return (x << left | x >> (width - left)) % 2**width


def split(x: int, count: int, width: int) -> list[int]:
    """The digits in base 2^width, the most significant first."""
    return [(x >> width * place) % 2**width for place in reversed(range(count))]


def join(digits: Iterable[int], width: int) -> int:
    return reduce(lambda high, digit: high << width | digit, digits, 0)


def linear(columns: Sequence[int], x: int) -> int:
    """A matrix over GF(2), given as the images of bit 0, bit 1 and so on, times x."""
    return xor_all(column for bit, column in enumerate(columns) if x >> bit & 1)


def multiply(a: int, b: int, modulus: int) -> int:
    product = 0
    while b:
        product ^= a * (b & 1)
        a, b = a << 1 ^ modulus * (a >> 7), b >> 1
    return product


def power(x: int, exponent: int, modulus: int) -> int:
    result = 1
    while exponent:
        if exponent & 1:
            result = multiply(result, x, modulus)
        x, exponent = multiply(x, x, modulus), exponent >> 1
    return result
