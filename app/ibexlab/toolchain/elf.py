"""What Ibex Lab needs from an ELF file."""

from __future__ import annotations

import io
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ibexlab import files, limits
from ibexlab.errors import InputError

_ALLOCATED = 0x2


@dataclass(frozen=True)
class Section:
    name: str
    address: int
    size: int
    alignment: int
    content: bytes | None
    """None for zeroed memory."""


@dataclass(frozen=True)
class Elf:
    entry: int
    sections: tuple[Section, ...]
    """Those that take memory on the chip."""
    symbols: dict[str, int]
    """The global ones that the file defines."""
    description: bytes | None
    """The section .ibexlab."""


def read_elf(path: Path) -> Elf:
    # Imported here: a build that comes from the cache reads no ELF.
    from elftools.elf.elffile import ELFFile

    remedy = "Give a folder of sources, or an ELF that 'ibexlab build' made."
    content = files.read_bytes(path, limits.ELF_FILE.most)
    try:
        file: Any = ELFFile(io.BytesIO(content))
        if file.elfclass != 32 or file["e_machine"] != "EM_RISCV":
            machine = f"{file.elfclass}-bit {file.get_machine_arch()}"
            raise InputError(f"{path.name} is for {machine}, not for 32-bit RISC-V.", remedy)
        loaded = [s for s in file.iter_sections() if s["sh_flags"] & _ALLOCATED and s["sh_size"]]
        if sum(s.data_size for s in loaded if s["sh_type"] != "SHT_NOBITS") > len(content):
            raise ValueError("its sections are larger than the file")
        sections = tuple(
            Section(
                section.name,
                section["sh_addr"],
                section["sh_size"],
                section["sh_addralign"],
                None if section["sh_type"] == "SHT_NOBITS" else section.data(),
            )
            for section in loaded
        )
        table, description = map(file.get_section_by_name, (".symtab", ".ibexlab"))
        # Local symbols come first, and sh_info says how many there are.
        public = range(table["sh_info"], table.num_symbols()) if table else ()
        symbols = {
            symbol.name: symbol["st_value"]
            for symbol in (table.get_symbol(index) for index in public)
            if symbol["st_shndx"] != "SHN_UNDEF"
        }
        return Elf(file["e_entry"], sections, symbols, description.data() if description else None)
    except InputError:
        raise
    except Exception as error:  # pyelftools trusts the headers, and fails in any way if they lie
        raise InputError(
            f"{path.name} is not an ELF file, or is damaged: {error}.", remedy
        ) from error


def defines(path: Path, symbol: str) -> bool:
    return symbol in read_elf(path).symbols


def section_content(path: Path, name: str) -> bytes:
    """For a file that has just been built. Empty if it has no such section."""
    from elftools.elf.elffile import ELFFile

    section = ELFFile(io.BytesIO(path.read_bytes())).get_section_by_name(name)
    return bytes(section.data()) if section else b""
