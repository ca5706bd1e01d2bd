"""Whether a campaign is of what CPA's model assumes: AES encryption of the attacked bytes."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from Crypto.Cipher import AES
from numpy.typing import NDArray

from ibexlab.traces.store import Campaign

_BLOCK = AES.block_size
_ROWS_TRIED = 32


@dataclass(frozen=True)
class AesFit:
    fits: bool
    """Whether another field holds the AES encryption of the attacked blocks."""
    key_array: str | None = None
    """The input that holds the key of that, unless only the best guess does."""


def aes_fit(campaign: Campaign, array: str, columns: range, guess: bytes) -> AesFit:
    """Try each input as the key, and then `guess`, for a program whose key is built in."""
    rows = _random_rows(campaign)
    fields = {name: campaign.field_values(name, rows) for name in campaign.attributes.field_arrays}
    plaintexts = fields.pop(array)
    starts = range(columns.start - columns.start % _BLOCK, columns.stop, _BLOCK)

    def encrypts(key: bytes, row: int) -> bool:
        blocks = [plaintexts[row][start : start + _BLOCK] for start in starts]
        if len(key) not in AES.key_size or any(len(block) < _BLOCK for block in blocks):
            return False
        ciphertexts = list(map(AES.new(key, AES.MODE_ECB).encrypt, blocks))
        return any(all(c in values[row] for c in ciphertexts) for values in fields.values())

    keys: dict[str | None, list[bytes]] = {
        name: values for name, values in fields.items() if name.startswith("inputs/")
    }
    for name, values in (keys | {None: [guess] * len(rows)}).items():
        if all(encrypts(key, row) for row, key in enumerate(values)):
            return AesFit(True, name)
    return AesFit(False)


def _random_rows(campaign: Campaign) -> NDArray[np.int64]:
    rows: list[int] = []
    for batch in campaign.batches(range(0)):
        rows += batch.rows[~batch.fixed].tolist()
        if len(rows) >= _ROWS_TRIED:
            break
    return np.array(rows[:_ROWS_TRIED], np.int64)
