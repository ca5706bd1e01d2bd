"""What a device is taken to give away of a value: its weight, the value itself, or one bit."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from ibexlab.base.errors import InputError
from ibexlab.base.options import Option

Words = NDArray[np.uint32]
WEIGHT, VALUE = "weight", "value"

LeakageName = Annotated[
    str | None,
    Option(
        "What leaks of a value: weight (Hamming), value, or bit:N, where 0 is the lowest.",
        metavar="MODEL",
        empty="weight; for SNR, value",
    ),
]


@dataclass(frozen=True)
class Leakage:
    name: str

    def __post_init__(self) -> None:
        if not re.fullmatch(rf"{WEIGHT}|{VALUE}|bit:([12]?[0-9]|3[01])", str(self.name)):
            cause = f"There is no leakage model called {self.name!r:.40}."
            raise InputError(cause, "Choose weight, value, or one of bit:0 to bit:31.")

    def __call__(self, values: NDArray[Any]) -> Words:
        words = values.astype(np.uint32, copy=False)
        if self.name == WEIGHT:
            return hamming_weights(words)
        if self.name == VALUE:
            return words
        return np.asarray(words >> int(self.name.removeprefix("bit:")) & 1, np.uint32)


def hamming_weights(words: Words) -> Words:
    """np.bitwise_count, which the NumPy that ChipWhisperer needs does not have yet."""
    pairs = words - (words >> 1 & 0x5555_5555)
    nibbles = (pairs & 0x3333_3333) + (pairs >> 2 & 0x3333_3333)
    by_byte = (nibbles + (nibbles >> 4)) & 0x0F0F_0F0F
    return np.asarray(by_byte * 0x0101_0101 >> 24, np.uint32)
