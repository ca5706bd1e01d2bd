"""What Ibex Lab needs from an ELF file."""

from __future__ import annotations

import bisect
import io
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from ibexlab.base import files, limits
from ibexlab.base.errors import InputError

_WRITABLE, _ALLOCATED, _EXECUTABLE = 0x1, 0x2, 0x4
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


class Reference(NamedTuple):
    function: str | None
    """The one that refers to the symbol, if a function does."""
    symbol: str
    section: str
    """The symbol's."""
    is_call: bool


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
        every = list(file.iter_sections())
        loaded = [s for s in every if s["sh_flags"] & _ALLOCATED and s["sh_size"]]
        segments = list(file.iter_segments("PT_LOAD"))
        if sum(s.data_size for s in loaded if s["sh_type"] != "SHT_NOBITS") > len(content):
            raise ValueError("its sections are larger than the file")
        sections = tuple(
            Section(
                section.name,
                section["sh_addr"],
                section["sh_size"],
                section["sh_addralign"],
                None if section["sh_type"] == "SHT_NOBITS" else section.data(),
                section["sh_addr"] + _distance_to_load_address(section, segments),
                bool(section["sh_flags"] & _WRITABLE),
                bool(section["sh_flags"] & _EXECUTABLE),
            )
            for section in loaded
        )
        named = {section.name: section for section in every}
        table, description = named.get(".symtab"), named.get(".ibexlab")
        # Local symbols come first, and sh_info says how many there are.
        public = range(table["sh_info"], table.num_symbols()) if table else ()
        defined = (
            [s for s in map(table.get_symbol, public) if s["st_shndx"] != "SHN_UNDEF"]
            if table
            else []
        )
        attributes = named[".riscv.attributes"].data() if ".riscv.attributes" in named else b""
        return Elf(
            file["e_entry"],
            sections,
            {symbol.name: symbol["st_value"] for symbol in defined},
            description.data() if description else None,
            frozenset(s.name for s in defined if s["st_info"]["bind"] == "STB_WEAK"),
            frozenset(section.name for section in every if _is_unloaded(section)),
            frozenset(re.findall(r"_([a-z])\d", attributes.decode("latin1"))),
        )
    except InputError:
        raise
    except Exception as error:  # pyelftools trusts the headers, and fails in any way if they lie
        raise InputError(
            f"{path.name} is not an ELF file, or is damaged: {error}.", remedy
        ) from error


def _distance_to_load_address(section: Any, segments: list[Any]) -> int:
    holding = (segment for segment in segments if segment.section_in_segment(section))
    return next((segment["p_paddr"] - segment["p_vaddr"] for segment in holding), 0)


def _is_unloaded(section: Any) -> bool:
    return (
        section["sh_type"] in ("SHT_PROGBITS", "SHT_NOBITS")
        and not section["sh_flags"] & _ALLOCATED
        and not section.name.startswith(_FOR_TOOLS)
    )


def references(path: Path) -> list[Reference]:
    """What the loaded sections refer to, in a file that has just been linked with --emit-relocs."""
    from elftools.elf.elffile import ELFFile

    file: Any = ELFFile(io.BytesIO(path.read_bytes()))
    sections = list(file.iter_sections())
    symbols = list(file.get_section_by_name(".symtab").iter_symbols())
    functions = [symbol for symbol in symbols if symbol["st_info"]["type"] == "STT_FUNC"]
    spans = sorted((f["st_value"], f["st_value"] + f["st_size"], f.name) for f in functions)

    def function_at(address: int) -> str | None:
        index = bisect.bisect_right(spans, address, key=lambda span: span[0])
        return spans[index - 1][2] if index and address < spans[index - 1][1] else None

    found = []
    for table in sections:
        if table["sh_type"] == "SHT_RELA" and sections[table["sh_info"]]["sh_flags"] & _ALLOCATED:
            for entry in table.iter_relocations():
                symbol = symbols[entry["r_info_sym"]]
                if isinstance(symbol["st_shndx"], int):
                    home = sections[symbol["st_shndx"]].name
                    user, is_call = function_at(entry["r_offset"]), entry["r_info_type"] in _CALLS
                    found.append(Reference(user, symbol.name or home, home, is_call))
    return found


def section_content(path: Path, name: str) -> bytes:
    """For a file that has just been built. Empty if it has no such section."""
    from elftools.elf.elffile import ELFFile

    section = ELFFile(io.BytesIO(path.read_bytes())).get_section_by_name(name)
    return bytes(section.data()) if section else b""
