"""What the program must compute, according to an independent library: OpenSSL."""

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

_MODES_WITH_IV = {"cbc": modes.CBC, "ctr": modes.CTR}  # in CTR, all 128 bits count
_ECB = modes.ECB()


def reference(inputs: dict[str, bytes], parameters: dict[str, str]) -> bytes:
    mode = _MODES_WITH_IV.get(parameters["MODE"])
    cipher = Cipher(algorithms.AES(inputs["key"]), mode(inputs["iv"]) if mode else _ECB)
    context = cipher.decryptor() if parameters["DIRECTION"] == "decrypt" else cipher.encryptor()
    return context.update(inputs["data"]) + context.finalize()
