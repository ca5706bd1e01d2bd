"""What each option of the core is for, in the groups that the window and `list --cores` show."""

from __future__ import annotations

from typing import NamedTuple

from ibexlab.chip.core import MEMORY_OPTIONS, Core
from ibexlab.chip.extensions import BUNDLES, VECTOR_WIDTHS

MEMORY = "Memory"


class CoreOption(NamedTuple):
    name: str
    """As it follows `ibex+`."""
    group: str
    description: str


def _memory(name: str) -> str:
    core = Core().plus([name])
    return f"{core.code_bytes // 1024} KB for code, {core.data_bytes // 1024} KB for data"


_GROUPS = {
    "Standard suites": {
        "zkn": f"The NIST algorithms: {', '.join(BUNDLES['zkn'])}",
        "zks": f"The ShangMi algorithms: {', '.join(BUNDLES['zks'])}",
    },
    "Standard instructions": {
        "zbkb": "Rotations, packing and logic with negation",
        "zbkc": "Carry-less multiplication, as for GHASH",
        "zbkx": "Crossbar permutations, as for small S-boxes",
        "zkne": "AES encryption",
        "zknd": "AES decryption",
        "zknh": "SHA-256 and SHA-512",
        "zksed": "The SM4 block cipher",
        "zksh": "The SM3 hash function",
    },
    "Custom instructions": {
        "xascon": "Ascon's linear layer",
        "xaes": "AES's S-box and MixColumns, by byte or by word",
        "xaddr": "The address of a table's entry, from a byte of a word",
    },
    "Units beside the core": {
        "asconcore": "An Ascon co-processor",
        **{name: f"A vector unit, {bits} bits a cycle" for name, bits in VECTOR_WIDTHS.items()},
    },
    MEMORY: {name: _memory(name) for name in MEMORY_OPTIONS},
}


def built_in_options() -> list[CoreOption]:
    return [
        CoreOption(name, group, description)
        for group, options in _GROUPS.items()
        for name, description in options.items()
    ]
