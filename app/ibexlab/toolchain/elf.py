"""What Ibex Lab needs from an ELF file."""

from __future__ import annotations

import bisect
import re
import struct
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ibexlab.base import files, limits
from ibexlab.base.errors import InputError
from ibexlab.toolchain import elf_tables as tables
from ibexlab.toolchain.elf_tables import ElfTables, SectionHeader

_FOR_TOOLS = (".debug", ".comment", ".ibexlab", ".gnu.")
_CALLS = (17, 18, 19, 45)  # R_RISCV_JAL, _CALL, _CALL_PLT and _RVC_JUMP


@dataclass(frozen=True)
class Section:
    name: str
    address: int
    size: int
    alignment: int
    content: bytes | None
    """None for zeroed memory."""
    load_address: int
    """Differs from `address` where start-up code is meant to copy the section."""
    writable: bool
    executable: bool


@dataclass(frozen=True)
class Elf:
    entry: int
    sections: tuple[Section, ...]
    """Those that take memory on the chip."""
    symbols: dict[str, int]
    """The global ones that the file defines."""
    description: bytes | None
    """The section .ibexlab."""
    weak_symbols: frozenset[str]
    unloaded: frozenset[str]
    """The names of sections that take no memory, other than the usual ones for tools."""
    extensions: frozenset[str]
    """The single-letter ones that any of its objects was made for."""


class SymbolUse(NamedTuple):
    function: str | None
    """The one that refers to the symbol, if a function does."""
    symbol: str
    section: str
    """The symbol's."""
    is_call: bool


def read_elf(path: Path) -> Elf:
    remedy = "Give a folder of sources, or an ELF that 'ibexlab build' made."
    content = files.read_bytes(path, limits.ELF_FILE.most)
    try:
        if other := tables.other_processor(content):
            raise InputError(f"{path.name} is for {other}, not for 32-bit RISC-V.", remedy)
        return _read(content)
    except (ValueError, IndexError, struct.error) as error:
        cause = f"{path.name} is not an ELF file, or is damaged: {error}."
        raise InputError(cause, remedy) from error


def _read(content: bytes) -> Elf:
    file = ElfTables(content)
    loaded = [s for s in file.sections if s.flags & tables.SHF_ALLOC and s.size]
    if sum(s.size for s in loaded if s.type != tables.SHT_NOBITS) > len(content):
        raise ValueError("its sections are larger than the file")
    sections = tuple(
        Section(
            section.name,
            section.address,
            section.size,
            section.alignment,
            None if section.type == tables.SHT_NOBITS else file.content(section),
            file.load_address(section),
            bool(section.flags & tables.SHF_WRITE),
            bool(section.flags & tables.SHF_EXECINSTR),
        )
        for section in loaded
    )
    defined = [s for s in file.symbols(local=False) if s.section != tables.SHN_UNDEF]
    attributes = file.named(".riscv.attributes") or b""
    return Elf(
        file.entry,
        sections,
        {symbol.name: symbol.value for symbol in defined},
        file.named(".ibexlab"),
        frozenset(symbol.name for symbol in defined if symbol.binding == tables.STB_WEAK),
        frozenset(section.name for section in file.sections if _is_unloaded(section)),
        frozenset(re.findall(r"_([a-z])\d", attributes.decode("latin1"))),
    )


def _is_unloaded(section: SectionHeader) -> bool:
    return (
        section.type in (tables.SHT_PROGBITS, tables.SHT_NOBITS)
        and not section.flags & tables.SHF_ALLOC
        and not section.name.startswith(_FOR_TOOLS)
    )


def references(path: Path) -> list[SymbolUse]:
    """What the loaded sections refer to, in a file that has just been linked with --emit-relocs."""
    file = ElfTables(path.read_bytes())
    symbols = file.symbols(local=True)
    spans = sorted(
        (s.value, s.value + s.size, s.name) for s in symbols if s.type == tables.STT_FUNC
    )

    def function_at(address: int) -> str | None:
        index = bisect.bisect_right(spans, address, key=lambda span: span[0])
        return spans[index - 1][2] if index and address < spans[index - 1][1] else None

    found = []
    for table in file.sections:
        if table.type == tables.SHT_RELA and file.sections[table.info].flags & tables.SHF_ALLOC:
            for entry in file.relocations(table):
                symbol = symbols[entry.symbol]
                if tables.SHN_UNDEF < symbol.section < tables.SHN_LORESERVE:
                    home = file.sections[symbol.section].name
                    user, is_call = function_at(entry.address), entry.type in _CALLS
                    found.append(SymbolUse(user, symbol.name or home, home, is_call))
    return found


def section_content(path: Path, name: str) -> bytes:
    """For a file that has just been built. Empty if it has no such section."""
    return ElfTables(path.read_bytes()).named(name) or b""
