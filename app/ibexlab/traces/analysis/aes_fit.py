"""Whether a campaign is of what CPA's model assumes: AES encryption of the attacked bytes."""

from __future__ import annotations

import itertools
from typing import NamedTuple

import numpy as np
from Crypto.Cipher import AES

from ibexlab.traces.analysis.ciphers.aes import BLOCK
from ibexlab.traces.analysis.fields import constant_value, random_rows
from ibexlab.traces.store import Campaign

_ROWS_TRIED = 32
_GUESS = "guess"  # in place of an input, for a program whose key is built in


class KeyFit(NamedTuple):
    true_bytes: bytes | None
    """Those that the attack should find, if they are known."""
    whole_key: bool
    """False for fewer bytes than a block, and for a key of 192 or 256 bits."""
    misfit: list[str]
    """Why the model may not fit."""


def fit_of(campaign: Campaign, array: str, columns: range, guess: bytes) -> KeyFit:
    source = _source_of_key(campaign, array, columns, guess)
    if source == _GUESS:
        return KeyFit(guess, True, [])
    key = constant_value(campaign, source or "inputs/key")
    # Every block meets the same first round key.
    places = [column % BLOCK for column in columns] if source else columns
    true_key = bytes(key[at] for at in places) if key and max(places) < len(key) else None
    whole = len(key or b"") == BLOCK <= len(columns)
    if not source:
        cause = (
            "The model does not fit, or may not: no field holds the AES encryption of "
            f"{array.partition('/')[2]} under an input or the best guess, as in another "
            "cipher or mode, or when decrypting."
        )
    elif key is None:
        cause = "The model does not fit: the key differs from row to row."
    else:
        return KeyFit(true_key, whole, [])
    effect = "A key that is not found is then no sign of resistance."
    return KeyFit(true_key, whole, [f"{cause} {effect}"])


def _source_of_key(campaign: Campaign, array: str, columns: range, guess: bytes) -> str | None:
    """The input, or _GUESS, under which another field holds the attacked blocks' encryption."""
    random = itertools.chain.from_iterable(random_rows(campaign))
    rows = np.fromiter(itertools.islice(random, _ROWS_TRIED), np.int64)
    fields = {name: campaign.field_values(name, rows) for name in campaign.attributes.field_arrays}
    plaintexts = fields.pop(array)
    starts = range(columns.start - columns.start % BLOCK, columns.stop, BLOCK)

    def encrypts(key: bytes, row: int) -> bool:
        blocks = [plaintexts[row][start : start + BLOCK] for start in starts]
        if len(key) not in AES.key_size or any(len(block) < BLOCK for block in blocks):
            return False
        ciphertexts = list(map(AES.new(key, AES.MODE_ECB).encrypt, blocks))
        return any(all(c in values[row] for c in ciphertexts) for values in fields.values())

    keys = {name: values for name, values in fields.items() if name.startswith("inputs/")}
    for name, values in (keys | {_GUESS: [guess] * len(rows)}).items():
        if all(encrypts(key, row) for row, key in enumerate(values)):
            return name
    return None
