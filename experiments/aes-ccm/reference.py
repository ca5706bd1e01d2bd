"""What the program must compute, according to an independent library, and inputs for it."""

from random import Random

from Crypto.Cipher import AES

from ibexlab import Rejected

# Those of the manifest's examples.
NONCE_BYTES, AD_BYTES = 12, 20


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


def generator(rng: Random, parameters: dict[str, str], length: int | None) -> dict[str, bytes]:
    """Any input can be encrypted, but only one with the right tag can be decrypted."""
    if parameters["DIRECTION"] == "encrypt":
        return {}
    if length is None:
        nonce, ad, text = rng.randint(7, 13), rng.randint(0, 64), rng.randint(0, 96)
    else:
        nonce, ad, text = NONCE_BYTES, AD_BYTES, length - int(parameters["TAG"])
    lengths = {"key": 16, "nonce": nonce, "ad": ad, "data": text}
    inputs = {name: rng.randbytes(size) for name, size in lengths.items()}
    return inputs | {"data": encrypt(inputs, parameters)}
