"""Recognising an instruction that is not RV32IMC, such as one that the core has refused."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ibexlab.chip.core import MEMORY_OPTIONS
from ibexlab.chip.extensions import BUILT_IN, BUNDLES, ENCODINGS
from ibexlab.toolchain import vector

_OP, _OP_IMM, _SYSTEM = 0x33, 0x13, 0x73
_BY_OPCODE = {
    0x2F: "the extension A",
    **dict.fromkeys((0x07, 0x27, 0x43, 0x47, 0x4B, 0x4F, 0x53), "the extension F or D"),
    **dict.fromkeys((0x1B, 0x3B), "RV64"),
    **dict.fromkeys((0x0B, 0x2B, 0x5B, 0x7B), "a custom extension"),
}
_USERS_OPCODES = {0x5B: "custom-2", 0x7B: "custom-3"}
_COUNTERS = {0xC00: "cycle", 0xC01: "time", 0xC02: "instret"}
_UPPER_HALF = 0x80
_UNIMP = 0xC0001073

# By extension, then by name: funct7 and funct3.
_TWO_REGISTERS = {
    "Zba": {"sh1add": (0x10, 2), "sh2add": (0x10, 4), "sh3add": (0x10, 6)},
    "Zbb": {"min": (5, 4), "minu": (5, 5), "max": (5, 6), "maxu": (5, 7)},
    "Zbb or Zbkb": {
        "andn": (0x20, 7),
        "orn": (0x20, 6),
        "xnor": (0x20, 4),
        "rol": (0x30, 1),
        "ror": (0x30, 5),
    },
    "Zbkb": {"pack": (4, 4), "packh": (4, 7)},
    "Zbc or Zbkc": {"clmul": (5, 1), "clmulh": (5, 3)},
    "Zbc": {"clmulr": (5, 2)},
    "Zbkx": {"xperm4": (0x14, 2), "xperm8": (0x14, 4)},
    "Zbs": {"bclr": (0x24, 1), "bext": (0x24, 5), "binv": (0x34, 1), "bset": (0x14, 1)},
    "Zknh": {
        "sha512sum0r": (0x28, 0),
        "sha512sum1r": (0x29, 0),
        "sha512sig0l": (0x2A, 0),
        "sha512sig1l": (0x2B, 0),
        "sha512sig0h": (0x2E, 0),
        "sha512sig1h": (0x2F, 0),
    },
}
_WITH_SHIFT = {
    "Zbb or Zbkb": {"rori": (0x30, 5)},
    "Zbs": {"bclri": (0x24, 1), "bexti": (0x24, 5), "binvi": (0x34, 1), "bseti": (0x14, 1)},
}
# The five bits below the byte select, and funct3.
_WITH_BYTE_SELECT = {
    "Zkne": {"aes32esi": (0x11, 0), "aes32esmi": (0x13, 0)},
    "Zknd": {"aes32dsi": (0x15, 0), "aes32dsmi": (0x17, 0)},
    "Zksed": {"sm4ed": (0x18, 0), "sm4ks": (0x1A, 0)},
}
# The twelve bits of the immediate, and funct3.
_ONE_REGISTER = {
    "Zbb": {
        "clz": (0x600, 1),
        "ctz": (0x601, 1),
        "cpop": (0x602, 1),
        "sext.b": (0x604, 1),
        "sext.h": (0x605, 1),
        "orc.b": (0x287, 5),
    },
    "Zbb or Zbkb": {"rev8": (0x698, 5)},
    "Zbkb": {"brev8": (0x687, 5), "zip": (0x08F, 1), "unzip": (0x08F, 5)},
    "Zknh": {
        "sha256sum0": (0x100, 1),
        "sha256sum1": (0x101, 1),
        "sha256sig0": (0x102, 1),
        "sha256sig1": (0x103, 1),
    },
    "Zksh": {"sm3p0": (0x108, 1), "sm3p1": (0x109, 1)},
}


def is_of_an_extension(word: int) -> bool:
    return vector.is_vector(word) or _describe(word) is not None


def illegal_remedy(word: int, core: str = "ibex") -> str:
    """What the instruction is, and what to do about it."""
    csr = word >> 20
    if word in (0, _UNIMP):
        return "This is unimp, or memory without code: look for a missing ret or a stray jump."
    if vector.is_vector(word):
        return vector.trap_remedy(word, core)
    if word & 0x7F == _SYSTEM and word >> 12 & 3:
        if (counter := _COUNTERS.get(csr & ~_UPPER_HALF)) is None:
            return f"This is an access to the CSR {csr:#05x}, which the core lacks or cannot write."
        half = "h" * bool(csr & _UPPER_HALF)
        instead = "minstret" if counter == "instret" else "mcycle"
        return (
            f"This is rd{counter}{half} (CSR {csr:#05x}), which Ibex lacks. Time the code with "
            f"Trigger(1) and Trigger(0), or read the machine's counter: csrr a0, {instead}{half}."
        )
    own = set(core.split("+")[1:]) - {*BUILT_IN, *BUNDLES, *MEMORY_OPTIONS}
    if own and (opcode := _USERS_OPCODES.get(word & 0x7F)):
        return (
            f"No module of the core {core} matches this instruction of {opcode}, "
            f"with funct3 {word >> 12 & 7} and funct7 {word >> 25}. Compare it with your match_o."
        )
    known = _describe(word)
    if known is None:
        return "The core is RV32IMC."
    if options := [name for name in re.findall(r"\w+", known.lower()) if name in BUILT_IN]:
        return f"This is {known}, which the core lacks: use --core ibex+{options[0]}."
    if "custom" in known:
        return f"This is {known}, which the core lacks: name it under extensions in the manifest."
    return f"This is {known}, which the core lacks, with any option. Build without it."


def _describe(word: int) -> str | None:
    """What the instruction is, with its extension, or None if it is none that we know."""
    opcode, funct3 = word & 0x7F, word >> 12 & 7
    for extension, encodings in ENCODINGS.items():
        if known := [encoding.name for encoding in encodings if encoding.matches(word)]:
            return f"{known[0]} of the extension {extension}"
    if opcode in _BY_OPCODE:
        return f"an instruction of {_BY_OPCODE[opcode]}"
    return next(_matches(word, opcode, funct3), None)


def _matches(word: int, opcode: int, funct3: int) -> Iterator[str]:
    for table_opcode, selector, table in (
        (_OP, word >> 25, _TWO_REGISTERS),
        (_OP, word >> 25 & 0x1F, _WITH_BYTE_SELECT),
        (_OP_IMM, word >> 25, _WITH_SHIFT),
        (_OP_IMM, word >> 20, _ONE_REGISTER),
    ):
        for extension, encodings in table.items():
            for name, encoding in encodings.items():
                if (table_opcode, encoding) == (opcode, (selector, funct3)):
                    yield f"{name} of the extension {extension}"
