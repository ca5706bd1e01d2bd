"""Attacks on the outer rounds of AES (FIPS 197). A part is a byte of a round key."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ibexlab.traces.analysis.attack import Attack, Cipher, Intermediate
from ibexlab.traces.analysis.fields import Bytes, Rows
from ibexlab.traces.analysis.leakage_model import Words

BLOCK = 16
_KEY_SIZES = 16, 24, 32


def _doubled(byte: int) -> int:
    return byte << 1 ^ (0x11B if byte & 0x80 else 0)


def _sbox() -> Bytes:
    powers = [1]  # of 3, which generates the field
    for _ in range(254):
        powers.append(powers[-1] ^ _doubled(powers[-1]))
    inverses = {power: powers[-exponent] for exponent, power in enumerate(powers)}

    def substitute(byte: int) -> int:
        inverse = inverses.get(byte, 0)
        spread = inverse ^ inverse << 1 ^ inverse << 2 ^ inverse << 3 ^ inverse << 4
        return (spread ^ spread >> 8 ^ 0x63) & 0xFF

    return np.array([substitute(byte) for byte in range(256)], np.uint8)


SBOX = _sbox()
INVERSE_SBOX = SBOX.argsort().astype(np.uint8)


def _inverse_column(byte: int) -> int:
    """InvMixColumns of one byte: its products with 14, 9, 13 and 11."""
    four = _doubled(two := _doubled(byte))
    eight = _doubled(four)
    products = eight ^ four ^ two, eight ^ byte, eight ^ four ^ byte, eight ^ two ^ byte
    return int.from_bytes(bytes(products), "little")


_INVERSE_TABLE = np.array([_inverse_column(byte) for byte in INVERSE_SBOX.tolist()], np.uint32)


def after_first_sbox(rows: Rows, part: int, guess: int) -> Bytes:
    return np.take(SBOX, rows["data"][:, part] ^ guess)


def after_first_sbox_of_cbc(rows: Rows, part: int, guess: int) -> Bytes:
    return np.take(SBOX, rows["data"][:, part] ^ rows["iv"][:, part] ^ guess)


def before_last_sbox(rows: Rows, part: int, guess: int) -> Bytes:
    return np.take(INVERSE_SBOX, rows["result"][:, part] ^ guess)


def after_first_inverse_sbox(rows: Rows, part: int, guess: int) -> Bytes:
    return np.take(INVERSE_SBOX, rows["data"][:, part] ^ guess)


def after_first_inverse_table(rows: Rows, part: int, guess: int) -> Words:
    return np.take(_INVERSE_TABLE, rows["data"][:, part] ^ guess)


def before_last_inverse_sbox(rows: Rows, part: int, guess: int) -> Bytes:
    return np.take(SBOX, rows["result"][:, part] ^ guess)


def _schedule_term(previous: Bytes, index: int, key_words: int) -> Bytes:
    """The XOR of word `index` of the key schedule and the one a key's length before it."""
    if index % key_words:
        return SBOX[previous] if (key_words, index % key_words) == (8, 4) else previous
    constant = 1
    for _ in range(index // key_words - 1):
        constant = _doubled(constant)
    return SBOX[np.roll(previous, -1)] ^ np.array([constant, 0, 0, 0], np.uint8)


def first_round_key(key: bytes) -> bytes | None:
    return key[:BLOCK] if len(key) in _KEY_SIZES else None


def last_round_key(key: bytes) -> bytes | None:
    if len(key) not in _KEY_SIZES:
        return None
    words = list(np.frombuffer(key, np.uint8).reshape(-1, 4))
    size = len(words)
    for index in range(size, 4 * (size + 7)):
        words.append(words[-size] ^ _schedule_term(words[-1], index, size))
    return np.concatenate(words[-4:]).tobytes()


def key_of_last_round(parts: Sequence[int]) -> bytes:
    """AES-128's key schedule, backwards."""
    words = list(np.array(parts, np.uint8).reshape(4, 4))
    for index in range(43, 3, -1):
        words = [words[3] ^ _schedule_term(words[2], index, 4), *words[:3]]
    return np.concatenate(words).tobytes()


def _attack(name: str, function: Intermediate, assumes: str, *fields: str, last: bool) -> Attack:
    reads = dict.fromkeys(fields, BLOCK)
    if last:
        backwards = "the AES-128 key", key_of_last_round
        cipher = Cipher("the last round key", assumes, reads, last_round_key, backwards)
    else:
        cipher = Cipher("the first 16 bytes of the key", assumes, reads, first_round_key)
    return Attack(name, function, BLOCK, cipher=cipher)


_ENCRYPTS, _DECRYPTS = "AES encrypts data into result", "AES decrypts data into result"
_CHAINS = "AES encrypts data in CBC mode"
ATTACKS = [
    _attack("aes-first-round", after_first_sbox, _ENCRYPTS, "data", last=False),
    _attack("aes-last-round", before_last_sbox, _ENCRYPTS, "result", last=True),
    _attack("aes-cbc", after_first_sbox_of_cbc, _CHAINS, "data", "iv", last=False),
    _attack("aes-decrypt-first-round", after_first_inverse_sbox, _DECRYPTS, "data", last=True),
    _attack("aes-decrypt-tables", after_first_inverse_table, _DECRYPTS, "data", last=True),
    _attack("aes-decrypt-last-round", before_last_inverse_sbox, _DECRYPTS, "result", last=False),
]
