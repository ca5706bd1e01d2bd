"""What the program must compute, according to an independent library, and valid inputs for it."""

from random import Random

from Crypto.Cipher import ChaCha20_Poly1305

from ibexlab import Rejected

TAG_BYTES = 16


def reference(inputs: dict[str, bytes], parameters: dict[str, str]) -> bytes:
    cipher = ChaCha20_Poly1305.new(key=inputs["key"], nonce=inputs["nonce"])
    cipher.update(inputs["ad"])
    data = inputs["data"]
    if parameters["DIRECTION"] == "encrypt":
        return b"".join(cipher.encrypt_and_digest(data))
    try:
        return cipher.decrypt_and_verify(data[:-TAG_BYTES], data[-TAG_BYTES:])
    except ValueError as error:
        raise Rejected from error


def generator(rng: Random, parameters: dict[str, str], draft: dict[str, bytes]) -> dict[str, bytes]:
    """A genuine ciphertext, as long as the draft's: random bytes would all be rejected."""
    plain = draft | {"data": draft["data"][:-TAG_BYTES]}
    return {"data": reference(plain, parameters | {"DIRECTION": "encrypt"})}
