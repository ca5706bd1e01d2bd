"""What the program must compute, according to an independent library, and inputs for it."""

from random import Random

from Crypto.Cipher import AES

from ibexlab import Rejected


def start(inputs: dict[str, bytes], parameters: dict[str, str]):
    cipher = AES.new(inputs["key"], AES.MODE_CCM, inputs["nonce"], mac_len=int(parameters["TAG"]))
    return cipher.update(inputs["ad"])


def encrypt(inputs: dict[str, bytes], parameters: dict[str, str]) -> bytes:
    return b"".join(start(inputs, parameters).encrypt_and_digest(inputs["data"]))


def reference(inputs: dict[str, bytes], parameters: dict[str, str]) -> bytes:
    if parameters["DIRECTION"] == "encrypt":
        return encrypt(inputs, parameters)
    data, tag_bytes = inputs["data"], int(parameters["TAG"])
    cipher = start(inputs, parameters)
    try:
        return cipher.decrypt_and_verify(data[:-tag_bytes], data[-tag_bytes:])
    except ValueError:
        raise Rejected from None


def generator(rng: Random, parameters: dict[str, str], draft: dict[str, bytes]) -> dict[str, bytes]:
    """A genuine ciphertext, as long as the draft's: random bytes would all be rejected."""
    plain = draft | {"data": draft["data"][: -int(parameters["TAG"])]}
    return {"data": encrypt(plain, parameters)}
