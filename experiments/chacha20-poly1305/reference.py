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


def generator(rng: Random, parameters: dict[str, str], length: int | None) -> dict[str, bytes]:
    """When decrypting, `data` is a genuine ciphertext, and `length` includes its tag."""
    if parameters["DIRECTION"] == "encrypt":
        return {}  # any bytes will do
    inputs = {
        "key": rng.randbytes(32),
        "nonce": rng.randbytes(12),
        "ad": rng.randbytes(rng.choice((0, 7, 16, 41)) if length is None else 12),
        "data": rng.randbytes(rng.randrange(140) if length is None else length - TAG_BYTES),
    }
    return inputs | {"data": reference(inputs, parameters | {"DIRECTION": "encrypt"})}
