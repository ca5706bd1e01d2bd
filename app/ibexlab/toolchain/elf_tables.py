"""The tables of a 32-bit ELF file, as the System V ABI lays them out.

Every build reads them, and pyelftools takes longer to load and to walk the symbols than the
compiler takes for a small program. The tests compare the two.
"""

from __future__ import annotations

import struct
from collections.abc import Iterator
from typing import Any, NamedTuple

SHT_PROGBITS, SHT_SYMTAB, SHT_RELA, SHT_NOBITS = 1, 2, 4, 8
SHF_WRITE, SHF_ALLOC, SHF_EXECINSTR = 0x1, 0x2, 0x4
SHN_UNDEF, SHN_LORESERVE = 0, 0xFF00
STT_FUNC, STB_WEAK = 2, 2

_MAGIC = b"\x7fELF"
_PT_LOAD = 1
_EM_RISCV = 243
_PROCESSORS = {3: "x86", 40: "Arm", 62: "x86-64", 83: "AVR", 183: "AArch64"}
_HEADER = struct.Struct("<24x3I6x5H")
_SECTION = struct.Struct("<10I")
_SEGMENT = struct.Struct("<6I8x")
_SYMBOL = struct.Struct("<3IBxH")
_RELOCATION = struct.Struct("<2I4x")
_LONGEST_NAME = 4096  # or names without an end could each fill the memory with the whole file


class SectionHeader(NamedTuple):
    name: str
    type: int
    flags: int
    address: int
    offset: int
    size: int
    link: int
    info: int
    alignment: int
    entry_size: int


class Symbol(NamedTuple):
    name: str
    value: int
    size: int
    binding: int
    type: int
    section: int
    """An index into the sections, or one of SHN_*."""


class Relocation(NamedTuple):
    address: int
    symbol: int
    type: int


def other_processor(content: bytes) -> str | None:
    """What an ELF file of any kind is for, unless that is 32-bit RISC-V."""
    if not content.startswith(_MAGIC):
        raise ValueError("Magic number does not match")
    size, order, machine = struct.unpack_from("4xBB12x2s", content)
    if not {size, order} <= {1, 2}:
        raise ValueError("its class or byte order is unknown")
    machine = int.from_bytes(machine, "little" if order == 1 else "big")
    if machine != _EM_RISCV:
        return _PROCESSORS.get(machine, "another processor")
    return "64-bit RISC-V" if size == 2 else None


class ElfTables:
    """Raises ValueError, IndexError or struct.error where the file is damaged."""

    def __init__(self, content: bytes) -> None:
        self._content = content
        self.entry, segments_at, sections_at, *shapes, names = _HEADER.unpack_from(content)
        segments = self._rows(_SEGMENT, segments_at, *shapes[:2])
        self._loaded_segments = [row[1:] for row in segments if row[0] == _PT_LOAD]
        rows = list(self._rows(_SECTION, sections_at, *shapes[2:]))
        strings = self.content(SectionHeader(*rows[names])) if rows else b""
        self.sections = [SectionHeader(_name(strings, name), *rest) for name, *rest in rows]

    def named(self, name: str) -> bytes | None:
        """The content of the section with this name, if there is one."""
        return next((self.content(s) for s in self.sections if s.name == name), None)

    def content(self, section: SectionHeader) -> bytes:
        return self._bytes(section.offset, section.size)

    def load_address(self, section: SectionHeader) -> int:
        """Where the segment that holds the section puts it."""
        for offset, virtual, physical, file_size, memory_size in self._loaded_segments:
            in_memory = 0 <= section.address - virtual <= memory_size - section.size
            in_file = 0 <= section.offset - offset <= file_size - section.size
            if in_memory and (in_file or section.type == SHT_NOBITS):
                return int(section.address + physical - virtual)
        return section.address

    def symbols(self, *, local: bool) -> list[Symbol]:
        """The global ones, with the local ones before them if those are wanted."""
        table = next((s for s in self.sections if s.type == SHT_SYMTAB), None)
        if table is None:
            return []
        strings = self.content(self.sections[table.link])
        rows = _SYMBOL.iter_unpack(self.content(table)[0 if local else table.info * _SYMBOL.size :])
        return [
            Symbol(_name(strings, name), value, size, info >> 4, info & 0xF, section)
            for name, value, size, info, section in rows
        ]

    def relocations(self, table: SectionHeader) -> list[Relocation]:
        rows = _RELOCATION.iter_unpack(self.content(table))
        return [Relocation(address, info >> 8, info & 0xFF) for address, info in rows]

    def _rows(
        self, layout: struct.Struct, offset: int, row_size: int, count: int
    ) -> Iterator[tuple[Any, ...]]:
        if count and row_size != layout.size:
            raise ValueError("its headers have the wrong size")
        return layout.iter_unpack(self._bytes(offset, count * row_size))

    def _bytes(self, offset: int, size: int) -> bytes:
        if offset + size > len(self._content):
            raise ValueError("a part of it lies beyond its end")
        return self._content[offset : offset + size]


def _name(strings: bytes, offset: int) -> str:
    return strings[offset : offset + _LONGEST_NAME].partition(b"\0")[0].decode(errors="replace")
