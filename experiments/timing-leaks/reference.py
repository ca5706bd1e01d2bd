"""What both versions of each example must compute."""


def reference(inputs: dict[str, bytes], parameters: dict[str, str]) -> bytes:
    secret, data = inputs["secret"], inputs["data"]
    secret_word, data_word = (int.from_bytes(value[:4], "little") for value in (secret, data))
    match parameters["EXAMPLE"]:
        case "xtime":
            doubled = ((a ^ b) << 1 for a, b in zip(secret, data, strict=True))
            return bytes(value ^ 0x11B if value > 0xFF else value for value in doubled)
        case "power":
            number = pow(data_word, secret_word, 1 << 32)
        case "divide":
            number = data_word // secret_word if secret_word else 0xFFFF_FFFF
        case _:
            number = int(secret == data)
    return number.to_bytes(16, "little")
