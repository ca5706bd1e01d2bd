"""A refresh changes the shares, and never the secret that they make up."""


def reference(inputs: dict[str, bytes], parameters: dict[str, str]) -> bytes:
    return inputs["secret"]
