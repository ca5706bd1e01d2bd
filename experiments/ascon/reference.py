"""A plain model of Ascon-128 v1.2 and of Ascon-AEAD128 (SP 800-232), and valid inputs for them."""

from dataclasses import dataclass
from random import Random
from typing import Literal

from ibexlab import Rejected

TAG_BYTES = 16
MASK = 2**64 - 1


@dataclass(frozen=True)
class Variant:
    rate: int
    block_rounds: int
    initial_value: int
    end_of_ad: int
    padding: bytes
    order: Literal["big", "little"]


VARIANTS = {
    "ascon128": Variant(8, 6, 0x80400C0600000000, 1, b"\x80", "big"),
    "aead128": Variant(16, 8, 0x00001000808C0001, 1 << 63, b"\x01", "little"),
}


def diffuse(word: int, first: int, second: int) -> int:
    """Adds two rotations to the right."""
    twice = word << 64 | word
    return (word ^ twice >> first ^ twice >> second) & MASK


def permute(words: list[int], rounds: int) -> list[int]:
    x0, x1, x2, x3, x4 = words
    for number in range(12 - rounds, 12):
        x2 ^= (15 - number) << 4 | number
        x0, x2, x4 = x0 ^ x4, x2 ^ x1, x4 ^ x3
        y0, y1, y2 = x0 ^ (~x1 & x2), x1 ^ (~x2 & x3), x2 ^ (~x3 & x4)
        y3, y4 = x3 ^ (~x4 & x0), x4 ^ (~x0 & x1)
        x0 = diffuse(y0 ^ y4, 19, 28)
        x1 = diffuse(y1 ^ y0, 61, 39)
        x2 = diffuse(y2 ^ MASK, 1, 6)
        x3 = diffuse(y3 ^ y2, 10, 17)
        x4 = diffuse(y4, 7, 41)
    return [x0, x1, x2, x3, x4]


class State:
    """The five words, read and changed as 40 bytes."""

    def __init__(self, variant: Variant) -> None:
        self.order = variant.order
        self.words = [variant.initial_value, 0, 0, 0, 0]

    def __bytes__(self) -> bytes:
        return b"".join(word.to_bytes(8, self.order) for word in self.words)

    def absorb(self, data: bytes, offset: int = 0) -> None:
        spread = (bytes(offset) + data).ljust(40, b"\0")
        for i in range(5):
            self.words[i] ^= int.from_bytes(spread[8 * i : 8 * i + 8], self.order)

    def permute(self, rounds: int) -> None:
        self.words = permute(self.words, rounds)


def blocks(data: bytes, rate: int) -> list[bytes]:
    """The whole blocks, then a shorter one, which may be empty."""
    return [data[start : start + rate] for start in range(0, len(data) + 1, rate)]


def crypt(
    variant: Variant, key: bytes, nonce: bytes, ad: bytes, text: bytes, *, decrypt: bool = False
) -> tuple[bytes, bytes]:
    """The other text, and the tag."""
    state = State(variant)
    state.absorb(key + nonce, offset=8)
    state.permute(12)
    state.absorb(key, offset=24)

    for block in blocks(ad, variant.rate) if ad else []:
        state.absorb((block + variant.padding)[: variant.rate])
        state.permute(variant.block_rounds)
    state.words[4] ^= variant.end_of_ad

    result = b""
    for block in blocks(text, variant.rate):
        other = bytes(a ^ b for a, b in zip(block, bytes(state), strict=False))
        result += other
        plaintext = other if decrypt else block
        state.absorb((plaintext + variant.padding)[: variant.rate])
        if len(block) == variant.rate:
            state.permute(variant.block_rounds)

    state.absorb(key, offset=variant.rate)
    state.permute(12)
    state.absorb(key, offset=24)
    return result, bytes(state)[24:]


def reference(inputs: dict[str, bytes], parameters: dict[str, str]) -> bytes:
    variant = VARIANTS[parameters["VARIANT"]]
    key, nonce, ad, data = inputs["key"], inputs["nonce"], inputs["ad"], inputs["data"]
    if parameters["DIRECTION"] == "encrypt":
        return b"".join(crypt(variant, key, nonce, ad, data))
    plaintext, tag = crypt(variant, key, nonce, ad, data[:-TAG_BYTES], decrypt=True)
    if tag != data[-TAG_BYTES:]:
        raise Rejected
    return plaintext


def generator(rng: Random, parameters: dict[str, str], draft: dict[str, bytes]) -> dict[str, bytes]:
    """A genuine ciphertext, as long as the draft's: random bytes would all be rejected."""
    plain = draft | {"data": draft["data"][:-TAG_BYTES]}
    return {"data": reference(plain, parameters | {"DIRECTION": "encrypt"})}
