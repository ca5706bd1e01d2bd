"""What the program must compute, according to an independent library."""

from Crypto.Cipher import AES


def reference(inputs: dict[str, bytes], parameters: dict[str, str]) -> bytes:
    key, iv, data = inputs["key"], inputs["iv"], inputs["data"]
    if parameters["MODE"] == "ctr":
        # Without a nonce, all 128 bits count. Decrypting is the same operation.
        return AES.new(key, AES.MODE_CTR, nonce=b"", initial_value=iv).encrypt(data)
    chained = parameters["MODE"] == "cbc"
    cipher = AES.new(key, AES.MODE_CBC, iv) if chained else AES.new(key, AES.MODE_ECB)
    return cipher.decrypt(data) if parameters["DIRECTION"] == "decrypt" else cipher.encrypt(data)
