"""What an api.h says: the kind of scheme, its sizes, and the prefix of its names."""

from __future__ import annotations

import ast
import operator
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ibexlab.base import files
from ibexlab.base.errors import InputError
from ibexlab.experiment.sources import read_source
from ibexlab.experiment.upstream.preprocessor import preprocess

API_HEADER = "api.h"

# The sizes that each kind defines, after CRYPTO_. An api.h is of the first kind for which it
# defines one of the telling ones.
_SIZES = {
    "aead": ("KEYBYTES", "NPUBBYTES", "ABYTES"),
    "kem": ("SECRETKEYBYTES", "PUBLICKEYBYTES", "CIPHERTEXTBYTES", "BYTES"),
    "sign": ("SECRETKEYBYTES", "PUBLICKEYBYTES", "BYTES"),
    "hash": ("BYTES",),
}
_TELLING = {
    "aead": ("NPUBBYTES", "ABYTES"),
    "kem": ("CIPHERTEXTBYTES",),
    "sign": ("SECRETKEYBYTES", "PUBLICKEYBYTES"),
    "hash": ("BYTES",),
}
_FUNCTIONS = {
    "aead": "crypto_aead_encrypt",
    "kem": "crypto_kem_keypair",
    "sign": "crypto_sign_keypair",
    "hash": "crypto_hash",
}
KIND_NAMES = {"aead": "an AEAD", "kem": "a KEM", "sign": "a signature", "hash": "a hash"}

_MARK = "ibexlab_value"
_LARGEST_SIZE = 1 << 24
_OPERATORS: dict[type[ast.operator], Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.floordiv,
    ast.Mod: operator.mod,
    ast.LShift: lambda value, count: value << min(count, 64),
    ast.RShift: operator.rshift,
}


@dataclass(frozen=True)
class Api:
    kind: str
    sizes: dict[str, int]
    """In bytes, by the name that follows CRYPTO_."""
    prefix: str
    """PQClean's namespace, such as PQCLEAN_MLKEM512_CLEAN_."""
    declares_functions: bool
    """SUPERCOP leaves that to a header that it generates."""


def read_api(header: Path, flags: Sequence[str]) -> Api:
    """`flags` are the -D and -I options under which it is read."""
    text = files.decode_text(read_source(header), header)
    defined = re.findall(r"^#define (\w*)CRYPTO_([A-Z]*BYTES) ", preprocess(header, flags), re.M)
    prefixes = [prefix for prefix, _ in defined]
    prefix = "" if "" in prefixes else max(prefixes, key=prefixes.count, default="")
    names = {name for its_prefix, name in defined if its_prefix == prefix}
    kind = _kind(names, prefix, header)

    wanted = [name for name in (*_SIZES[kind], "NSECBYTES") if name in names]
    questions = [*(f"{prefix}CRYPTO_{name}" for name in wanted), prefix + _FUNCTIONS[kind]]
    expanded = preprocess(header, flags, "".join(f"{_MARK} {each}\n" for each in questions))
    declarations, *values, function = map(str.strip, expanded.split(_MARK))

    def mistake(name: str, fault: str, remedy: str) -> InputError:
        found = re.search(rf"define\s+{prefix}CRYPTO_{name}\b", text)
        line = text.count("\n", 0, found.start()) + 1 if found else None
        return InputError(f"{API_HEADER}: CRYPTO_{name} {fault}.", remedy, file=header, line=line)

    sizes = {}
    for name, value in zip(wanted, values, strict=True):
        if (size := _size(value)) is None:
            fault = f"is {value[:60] or 'empty'}, which is no size"
            raise mistake(name, fault, "Write it as a number of bytes.")
        sizes[name] = size
    if sizes.pop("NSECBYTES", 0):
        remedy = "Give the folder a main of its own."
        raise mistake("NSECBYTES", "is not 0, and the harness has no secret nonce", remedy)
    declared = re.search(rf"^(?!#).*\b{re.escape(function)}\s*\(", declarations, re.M)
    return Api(kind, sizes, prefix, declared is not None)


def _kind(names: set[str], prefix: str, header: Path) -> str:
    kind = next((kind for kind, telling in _TELLING.items() if names.intersection(telling)), None)
    if kind is None or (kind == "hash" and "KEYBYTES" in names):
        raise InputError(
            f"{header.parent.name} has no main, and its {API_HEADER} is not that of an AEAD, a "
            "hash, a KEM or a signature.",
            "Define the scheme's sizes there, such as CRYPTO_BYTES for a hash, or add a main.",
            file=header,
        )
    if missing := [f"{prefix}CRYPTO_{name}" for name in _SIZES[kind] if name not in names]:
        cause = f"{API_HEADER} lacks {' and '.join(missing)}, which {KIND_NAMES[kind]} needs."
        raise InputError(cause, "Define it as a number of bytes.", file=header)
    return kind


def _size(expression: str) -> int | None:
    """The value of C's integer arithmetic, for which Python's grammar will do."""

    def value(node: ast.expr) -> int:
        if isinstance(node, ast.BinOp):
            return _OPERATORS[type(node.op)](value(node.left), value(node.right))
        return operator.index(ast.literal_eval(node))

    plain = re.sub(r"\b(0[xX][\da-fA-F]+|\d+)[uUlL]+\b", r"\1", expression)
    try:
        size = value(ast.parse(re.sub(r"\b0(?=\d)", "0o", plain), mode="eval").body)
    except (SyntaxError, ValueError, TypeError, KeyError, ArithmeticError, RecursionError):
        return None
    return size if 0 <= size <= _LARGEST_SIZE else None
