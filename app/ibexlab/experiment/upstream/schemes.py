"""The parameters, fields and windows of each kind of scheme, as tables of a manifest."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from ibexlab.base import paths

HARNESS = paths.RUNTIME.parent / "upstream"

TomlTable = dict[str, Any]

_GENERATOR = f"{HARNESS / 'generator.py'}:generator"
_MOST_DATA = 4096  # NIST's files go up to 1,024 bytes for a hash and 3,300 for a signature
_MOST_AD = 1024
_EXAMPLE_BYTES = 16
_SEED_BYTES = 48
_CHOOSER = {"aead": "DIRECTION", "kem": "OPERATION", "sign": "OPERATION"}


class _Operation(NamedTuple):
    windows: list[str]
    inputs: TomlTable
    """One without an example comes from the generator."""
    outputs: TomlTable


def parameters_of(kind: str) -> TomlTable:
    def choice(description: str, *values: str) -> TomlTable:
        # Macros such as DIRECTION would rewrite the implementation's own names.
        defines = {value: [f"HARNESS_{value.upper()}"] for value in values}
        return {"description": description, "values": list(values), "defines": defines}

    every = "all: each operation in its own window, from a seed as in NIST's KAT files"
    ciphertexts = {
        "description": "mixed: about half of the generated ciphertexts have a flipped bit",
        "values": ["valid", "mixed"],
        "defines": {},
        "only_when": {"OPERATION": "decapsulate"},
    }
    rejects = "Decrypting ends with exit code 1 and no result if the tag is wrong"
    tables: dict[str, TomlTable] = {
        "aead": {"DIRECTION": choice(rejects, "encrypt", "decrypt")},
        "hash": {},
        "kem": {
            "OPERATION": choice(every, "all", "keypair", "encapsulate", "decapsulate"),
            "CIPHERTEXTS": ciphertexts,
        },
        "sign": {"OPERATION": choice(every, "all", "keypair", "sign", "open")},
    }
    return tables[kind]


def cases_of(kind: str, sizes: dict[str, int]) -> Iterator[TomlTable]:
    """A [[case]] for each operation."""
    operations = {"aead": _aead, "hash": _hash, "kem": _kem, "sign": _sign}[kind](sizes)
    for name, operation in operations.items():
        case: TomlTable = operation._asdict()
        case["when"] = {_CHOOSER[kind]: name} if kind in _CHOOSER else {}
        if any("example" not in field for field in operation.inputs.values()):
            case["generator"] = _GENERATOR
        if (kind, name) == ("kem", "keypair"):  # else ct would be taken for the expected output
            case["vectors"] = {"direction": "decrypt"}
        yield case


def _counting(size: int) -> str:
    """The bytes 00, 01, 02 and so on, as in NIST's files."""
    return bytes(index % 256 for index in range(size)).hex()


def _fixed(description: str, size: int) -> TomlTable:
    return {"description": description, "size": size}


def _with_example(description: str, size: int) -> TomlTable:
    return _fixed(description, size) | {"example": _counting(size)}


def _text(description: str, most: int = _MOST_DATA) -> TomlTable:
    return {"description": description, "max_size": most, "example": _counting(_EXAMPLE_BYTES)}


def _sealed(description: str, overhead: int) -> TomlTable:
    return {"description": description, "max_size": _MOST_DATA + overhead}


def _primary(field: TomlTable) -> TomlTable:
    return field | {"primary": True}


def _aead(sizes: dict[str, int]) -> dict[str, _Operation]:
    tag = sizes["ABYTES"]
    shared = {
        "key": _with_example("The key", sizes["KEYBYTES"]),
        "nonce": _with_example("The public nonce", sizes["NPUBBYTES"]),
        "ad": _text("Associated data: authenticated, but not encrypted", _MOST_AD),
    }
    sealed = _sealed("The ciphertext, with its tag", tag)
    return {
        "encrypt": _Operation(
            ["encrypt"], shared | {"data": _primary(_text("The plaintext"))}, {"result": sealed}
        ),
        "decrypt": _Operation(
            ["decrypt"],
            shared | {"data": _primary(sealed) | {"min_size": tag}},
            {"result": _sealed("The plaintext", tag)},
        ),
    }


def _hash(sizes: dict[str, int]) -> dict[str, _Operation]:
    digest = _fixed("The digest", sizes["BYTES"])
    return {"hash": _Operation(["hash"], {"data": _text("The message")}, {"result": digest})}


def _keys(sizes: dict[str, int]) -> tuple[TomlTable, TomlTable]:
    public, secret = sizes["PUBLICKEYBYTES"], sizes["SECRETKEYBYTES"]
    return _fixed("The public key", public), _fixed("The secret key", secret)


def _seed() -> TomlTable:
    return _with_example("The seed of NIST's generator behind randombytes", _SEED_BYTES)


def _kem(sizes: dict[str, int]) -> dict[str, _Operation]:
    pk, sk = _keys(sizes)
    ct = _fixed("The ciphertext", sizes["CIPHERTEXTBYTES"])
    ss = _fixed("The shared secret", sizes["BYTES"])
    return {
        "all": _Operation(
            ["keypair", "encapsulate", "decapsulate"],
            {"seed": _seed()},
            {"pk": pk, "sk": sk, "ct": ct, "ss": ss},
        ),
        "keypair": _Operation(["keypair"], {"seed": _seed()}, {"pk": pk, "sk": sk}),
        "encapsulate": _Operation(
            ["encapsulate"], {"pk": pk, "coins": _primary(_seed())}, {"ct": ct, "ss": ss}
        ),
        "decapsulate": _Operation(["decapsulate"], {"sk": sk, "ct": _primary(ct)}, {"ss": ss}),
    }


def _sign(sizes: dict[str, int]) -> dict[str, _Operation]:
    pk, sk = _keys(sizes)
    msg, sm = _primary(_text("The message")), _sealed("The signed message", sizes["BYTES"])
    return {
        "all": _Operation(
            ["keypair", "sign", "open"],
            {"seed": _seed(), "msg": msg},
            {"pk": pk, "sk": sk, "sm": sm},
        ),
        "keypair": _Operation(["keypair"], {"seed": _seed()}, {"pk": pk, "sk": sk}),
        "sign": _Operation(["sign"], {"sk": sk, "coins": _seed(), "msg": msg}, {"sm": sm}),
        "open": _Operation(
            ["open"],
            {"pk": pk, "sm": _primary(sm) | {"min_size": 1}},
            {"msg": _sealed("The message", 0)},
        ),
    }
