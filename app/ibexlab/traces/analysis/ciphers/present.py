"""An attack on the first round of PRESENT. A part is a byte of the round key: two S-boxes."""

from __future__ import annotations

import numpy as np

from ibexlab.traces.analysis.attack import Attack, Cipher
from ibexlab.traces.analysis.fields import Bytes, Rows

_BLOCK = 8
_SBOX = np.array([12, 5, 6, 11, 9, 0, 10, 13, 3, 14, 15, 8, 4, 7, 1, 2], np.uint8)
_TWO_SBOXES = (_SBOX[:, None] << 4 | _SBOX).ravel()


def after_first_sboxes(rows: Rows, part: int, guess: int) -> Bytes:
    return np.take(_TWO_SBOXES, rows["data"][:, part] ^ guess)


def first_round_key(key: bytes) -> bytes | None:
    return key[:_BLOCK] if len(key) in (10, 16) else None


_CIPHER = Cipher(
    "only the first 64 bits of the key", "PRESENT encrypts data", {"data": _BLOCK}, first_round_key
)
ATTACKS = [Attack("present-first-round", after_first_sboxes, _BLOCK, cipher=_CIPHER)]
