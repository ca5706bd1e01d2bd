"""Objects and static libraries among the sources, and whether they are for this chip."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from pathlib import Path

from ibexlab.base import files, limits
from ibexlab.base.errors import InputError
from ibexlab.toolchain.elf_tables import other_processor

_ARCHIVE, _MEMBER_HEADER_BYTES = b"!<arch>\n", 60
_INDEXES = (b"/", b"//", b"/SYM64/")
_KIND_AND_FLAGS = struct.Struct("<16xH18xI")  # in an ELF header
_RELOCATABLE, _FLOAT_ABI, _RVE = 1, 0x6, 0x8


def read_precompiled(file: Path, abi: str) -> bytes:
    """Raises InputError unless all in it can be linked into a program of that ABI."""
    content = files.read_bytes(file, limits.COMPILER_OUTPUT.most)
    for member in _members(content):
        if fault := _fault(member, abi):
            raise InputError(
                f"{file.name} {fault}.",
                f"Build it again with -march=rv32{'e' if abi == 'ilp32e' else 'imc'} -mabi={abi}, "
                "or name it under exclude in experiment.toml.",
                file=file,
            )
    return content


def _members(content: bytes) -> Iterator[bytes]:
    """Those of an archive. Anything else is its own only member, as is what is damaged."""
    if not content.startswith(_ARCHIVE):
        yield content
        return
    position = len(_ARCHIVE)
    while header := content[position : position + _MEMBER_HEADER_BYTES]:
        start, size = position + _MEMBER_HEADER_BYTES, header[48:58].strip()
        if not size.isdigit() or start + int(size) > len(content):
            yield b""
            return
        if header[:16].strip() not in _INDEXES:
            yield content[start : start + int(size)]
        position = start + int(size) + int(size) % 2


def _fault(member: bytes, abi: str) -> str:
    try:
        other, (kind, flags) = other_processor(member), _KIND_AND_FLAGS.unpack_from(member)
    except (ValueError, struct.error):
        return "is damaged, or is neither an ELF object nor an archive that holds such objects"
    if other:
        return f"is for {other}, not for 32-bit RISC-V"
    if kind != _RELOCATABLE:
        return "is a linked program, not an object"
    if flags & _FLOAT_ABI:
        return "is for an ABI with floating-point registers, and the core has none"
    if (own := "ilp32e" if flags & _RVE else "ilp32") != abi:
        return f"is for the ABI {own}, and the program for {abi}"
    return ""
