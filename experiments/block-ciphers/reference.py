"""The reference: `cryptography` for the ciphers that it has, and a plain model for the others."""

from functools import partial

from cryptography.hazmat.decrepit.ciphers.algorithms import CAST5, IDEA, SEED, Camellia, TripleDES
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from models import aria, gost, hight, misty1, noekeon, present, simon

LIBRARY = {
    "aes": algorithms.AES,
    "camellia": Camellia,
    "cast128": CAST5,
    "idea": IDEA,
    "seed": SEED,
    "tdea": lambda key: TripleDES((3 * key)[:24]),
}
# Each with the bytes of its block.
MODELS = {
    "aria": (aria, 16),
    "gost": (gost, 8),
    "hight": (hight, 8),
    "misty1": (misty1, 8),
    "noekeon": (noekeon, 16),
    "present": (present, 8),
    "simon": (simon, 16),
}


def reference(inputs: dict[str, bytes], parameters: dict[str, str]) -> dict[str, bytes]:
    key, data = inputs["key"], inputs["data"]
    name, direction = parameters["CIPHER"], parameters["DIRECTION"]
    if name in LIBRARY:
        cipher = Cipher(LIBRARY[name](key), modes.ECB())
        context = cipher.decryptor() if direction == "decrypt" else cipher.encryptor()
        result = context.update(data) + context.finalize()
    else:
        model, size = MODELS[name]
        function = model.decrypt if direction == "decrypt" else model.encrypt
        if model is gost:
            function = partial(function, sboxes=parameters["SBOXES"])
        result = b"".join(function(key, data[at : at + size]) for at in range(0, len(data), size))
    return (
        {"result": result, "recovered": data} if direction == "round-trip" else {"result": result}
    )
