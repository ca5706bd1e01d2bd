"""Reading a vector file into records, in whichever of the formats it is."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path
from typing import Protocol

from ibexlab.base.errors import InputError
from ibexlab.experiment.vectors.file import VectorFile, VectorText, read_lines
from ibexlab.experiment.vectors.formats import (
    acvp,
    botan,
    cryptopp,
    nessie,
    nist,
    openssl,
    table,
    wycheproof,
)


class Reader(Protocol):
    def recognises(self, source: VectorText) -> bool: ...

    def read(self, source: VectorText) -> VectorFile: ...


FORMATS: dict[str, Reader] = {
    "ACVP JSON": acvp,
    "Wycheproof JSON": wycheproof,
    "NESSIE text": nessie,
    "Crypto++ text": cryptopp,
    "OpenSSL text": openssl,
    "Botan text": botan,
    "NIST text": nist,
    "CSV": table,
}
"""The first that recognises a file reads it, so the most particular come first."""

SUFFIXES = (".json", ".vec", ".rsp", ".kat", ".txt", ".test-vectors", *table.SUFFIXES)


def read_vectors(path: Path, known_keys: Collection[str]) -> VectorFile:
    """`known_keys` tells the header row of a table from the titles above it."""
    source = VectorText(path, read_lines(path), known_keys)
    readers: Collection[Reader] = FORMATS.values()
    if path.suffix.lower() in table.SUFFIXES:
        readers = [table]
    elif source.is_json:
        readers = [acvp, wycheproof]
    for reader in readers:
        if reader.recognises(source):
            return reader.read(source)
    raise InputError(
        f"{path.name} is in no format that is read, and has no header row that names a field.",
        f"The formats are: {', '.join(FORMATS)}. "
        f"In a table, head each column with one of: {', '.join(sorted(known_keys))}.",
        file=path,
    )
