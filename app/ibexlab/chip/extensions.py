"""The extensions that the target core can have: instructions, and units that hold state."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

STANDARD = ("zbkb", "zbkc", "zbkx", "zkne", "zknd", "zknh", "zksed", "zksh")
COPROCESSORS = ("asconcore",)
VECTOR_WIDTHS = {"vec32": 32, "vec128": 128}
"""The bits that each vector unit handles in a cycle."""
UNITS = (*COPROCESSORS, *VECTOR_WIDTHS)
"""These hold state. Every other extension is one combinational module."""

BUILT_IN = (*STANDARD, "xascon", "xaes", "xaddr", "asconcore", "vec32", "vec128")
"""In the order of their bits in the identity block: add at the end."""

ANY_VECTOR = "vector"
"""As an option, the vector unit that is chosen, or else the widest."""

BUNDLES = {
    "zkn": ("zbkb", "zbkc", "zbkx", "zkne", "zknd", "zknh"),
    "zks": ("zbkb", "zbkc", "zbkx", "zksed", "zksh"),
}

CUSTOM_0, CUSTOM_1, CUSTOM_2, CUSTOM_3 = 0x0B, 0x2B, 0x5B, 0x7B
OPCODES_FOR_USERS = (CUSTOM_2, CUSTOM_3)


class Encoding(NamedTuple):
    """An R-type instruction that binutils cannot name."""

    name: str
    opcode: int
    funct3: int
    funct7: int
    operand_bits: int = 0
    """The bits of funct7 that are an operand."""

    def matches(self, word: int) -> bool:
        fixed = word & 0x7F, word >> 12 & 7, word >> 25 & ~self.operand_bits
        return fixed == (self.opcode, self.funct3, self.funct7)


ENCODINGS = {
    "xascon": (
        Encoding("ascon.sigma.lo", CUSTOM_1, 7, 0x00, 0x07),
        Encoding("ascon.sigma.hi", CUSTOM_1, 7, 0x20, 0x07),
    ),
    "xaes": (
        Encoding("sbox", CUSTOM_0, 0, 0x00, 0x1F),
        Encoding("mixcol", CUSTOM_0, 1, 0x00, 0x1C),
        Encoding("sbox4", CUSTOM_0, 2, 0x00, 0x13),
        Encoding("mixcol4", CUSTOM_0, 3, 0x00, 0x10),
        Encoding("sbox4s", CUSTOM_0, 4, 0x00),
        Encoding("isbox4s", CUSTOM_0, 4, 0x10),
        Encoding("sbox4r", CUSTOM_0, 5, 0x00),
        Encoding("mixcol4s", CUSTOM_0, 6, 0x00),
        Encoding("imixcol4s", CUSTOM_0, 6, 0x10),
    ),
    "xaddr": tuple(Encoding("xaddr", CUSTOM_1, shift, 0x00, 0x03) for shift in range(3)),
}


@dataclass(frozen=True)
class CustomExtension:
    """One that an experiment brings along."""

    name: str
    source: str
    """The SystemVerilog of `module`."""
    file: Path = field(compare=False)
    encodings: tuple[Encoding, ...] = ()
    is_coprocessor: bool = False

    @property
    def module(self) -> str:
        return f"ibexlab_{'unit' if self.is_coprocessor else 'ext'}_{self.name}"
