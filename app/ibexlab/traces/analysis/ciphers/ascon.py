"""An attack on the first round of Ascon's initialisation, with random nonces.

The state is five words: a constant, the key's k0 and k1, and the nonce's n0 and n1. Apart from
terms that are the same in every trace, the last output of the S-box is

    y4 = n0 ^ (n1 & ~k0)

Under a wrong guess a bit of that is one of the nonce, or the XOR of two, and those leak as well.
But the linear layer XORs two rotations of y4, which joins columns that meet nowhere else. So the
value is one bit of that XOR, and a part is the two bits of k0 in those columns.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ibexlab.traces.analysis.attack import Attack, Cipher
from ibexlab.traces.analysis.fields import Bytes, Rows

_DISTANCE = 41 - 7  # between the two rotations
_COLUMNS = [(start + step * _DISTANCE) % 64 for start in (0, 1) for step in range(32)]
_PAIRS = list(zip(_COLUMNS[::2], _COLUMNS[1::2], strict=True))


@dataclass(frozen=True)
class _Variant:
    order: Literal["big", "little"]

    def bit_of_linear_layer(self, rows: Rows, part: int, guess: int) -> Bytes:
        nonce, (first, second) = rows["nonce"], _PAIRS[part]
        return self._output(nonce, first, guess & 1) ^ self._output(nonce, second, guess >> 1)

    def _output(self, nonce: Bytes, column: int, key_bit: int) -> Bytes:
        byte = column // 8 if self.order == "little" else 7 - column // 8
        n0, n1 = (nonce[:, start + byte] >> column % 8 & 1 for start in (0, 8))
        return np.asarray(n0 if key_bit else n0 ^ n1, np.uint8)

    def parts_of(self, key: bytes) -> list[int] | None:
        k0 = int.from_bytes(key[:8], self.order)
        return [k0 >> a & 1 | (k0 >> b & 1) << 1 for a, b in _PAIRS] if len(key) == 16 else None

    def key_of(self, parts: Sequence[int]) -> bytes:
        placed = zip(parts, _PAIRS, strict=True)
        k0 = sum((value & 1) << a | (value >> 1) << b for value, (a, b) in placed)
        return k0.to_bytes(8, self.order)

    def attack(self, name: str, title: str) -> Attack:
        cipher = Cipher(
            "only the first 64 bits of the key",
            f"{title} XORs two rotations of a word before it adds them to the word",
            {"nonce": 16},
            self.parts_of,
            ("the key's first half", self.key_of),
        )
        return Attack(name, self.bit_of_linear_layer, len(_PAIRS), 4, cipher=cipher)


ATTACKS = [
    _Variant("big").attack("ascon-128", "Ascon-128"),
    _Variant("little").attack("ascon-aead128", "Ascon-AEAD128"),
]
