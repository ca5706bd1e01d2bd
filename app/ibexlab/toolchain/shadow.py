"""The shadow of a program with marks: the same code, with an instruction for each mark.

A mark has no instruction, so it shares its address with whatever follows, which may be the target
of a jump. In the program, `NOTE; loop:` and `loop: NOTE` look alike. In the shadow they do not, so
a run of the shadow tells which marks were passed (measure/marks.py). Its instructions also give
each mark a line, and the offset of an operand in memory.

The macros leave a record for each mark in a debug section, since linkers keep those and keep
nothing for their sake:

    three words   where its instruction begins and ends; a note's width, or 0 for PROACT_PUBLIC
    a string      a note's name
    each operand  a string as the assembler saw it, or "=" and a word
"""

from __future__ import annotations

import struct
import zlib
from collections.abc import Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ibexlab.base import files
from ibexlab.base.errors import InputError
from ibexlab.base.presentation import Place
from ibexlab.base.threads import map_side_by_side, processors
from ibexlab.base.tools import output_of
from ibexlab.chip.memory_map import Target
from ibexlab.chip.registers import REGISTERS
from ibexlab.experiment.sources import ASSEMBLY_SUFFIXES
from ibexlab.toolchain import images, marks, own_functions
from ibexlab.toolchain.compiler import binutil
from ibexlab.toolchain.diagnostics import Diagnostic
from ibexlab.toolchain.elf import read_elf
from ibexlab.toolchain.elf_tables import ElfTables
from ibexlab.toolchain.lines import locate_all
from ibexlab.toolchain.link import Linker
from ibexlab.toolchain.marks import Operand, SourceMark, Storage
from ibexlab.toolchain.objects import Unit
from ibexlab.toolchain.program import ELF, Description
from ibexlab.toolchain.vmem import Segment

_RECORDS = ".debug_ibexlab_marks"
_HEAD = struct.Struct("<3I")
_SHF_COMPRESSED, _COMPRESSION_HEADER = 0x800, 12
_NUMBERS = {name: number for number, name in enumerate(REGISTERS)} | {"fp": 8}
_NUMBERS |= {f"x{number}": number for number in range(len(REGISTERS))}


class _Record(NamedTuple):
    start: int
    end: int
    width: int
    name: str
    operands: tuple[str | int, ...]

    @property
    def is_live(self) -> bool:
        """The linker blanks the address of a mark whose function it has dropped."""
        return Target.CODE <= self.start < Target.DATA


Started = Mapping[Unit, Future[Unit]]


@contextmanager
def compiling(linker: Linker) -> Iterator[Started]:
    """Compile the shadow's units while the block links the program itself."""
    pool = ThreadPoolExecutor(processors())
    try:
        marked = (unit for unit in linker.units if _RECORDS.encode() in unit.object.read_bytes())
        yield {unit: pool.submit(_shadow_unit, linker, unit) for unit in marked}
    finally:
        pool.shutdown(cancel_futures=True)


def store_marks(
    linker: Linker, started: Started, description: Description, folder: Path
) -> list[Diagnostic]:
    """Add the marks and the shadow to the program in `folder`, if it has marks. Gives warnings."""

    def shadow_of(unit: Unit) -> Unit:
        return started[unit].result() if unit in started else _shadow_unit(linker, unit)

    records = _live_records(folder / ELF)
    if not records:
        return []
    units = map_side_by_side(shadow_of, linker.units, "", linker.progress.quiet())
    with files.scratch_folder() as scratch:
        replace(linker, units=units).link_like(read_elf(folder / ELF), description, scratch)
        twins = _live_records(scratch / ELF)
        if [(r.name, r.width) for r in records] != [(r.name, r.width) for r in twins]:
            return [_left_out("The marks", "the code changes when they are given instructions")]
        code, data = images.segments_of(read_elf(scratch / ELF))
        pairs = [pair for pair in zip(records, twins, strict=True) if pair[1].end > pair[1].start]
        pairs.sort(key=lambda pair: pair[1].start)
        places = locate_all(scratch / ELF, [twin.start for _, twin in pairs])
        found = [
            _mark(record, twin, code, Place(at.file, at.line) if at.file else None)
            for (record, twin), at in zip(pairs, places, strict=True)
        ]
        (stored := scratch / "marks.json").write_text(marks.encode(found, code, data))
        output_of([binutil("objcopy"), f"--add-section={marks.SECTION}={stored}", folder / ELF])
    if len(pairs) < len(records):
        return [_left_out("The marks in object files and libraries", "they need their sources")]
    return []


def _left_out(which: str, reason: str) -> Diagnostic:
    return Diagnostic("warning", f"{which} are left out: {reason}.")


def _shadow_unit(linker: Linker, unit: Unit) -> Unit:
    content = unit.object.read_bytes()
    compiled_at_link = b".gnu.lto_" in content or content.startswith(b"BC")
    if _RECORDS.encode() not in content and not compiled_at_link:
        return unit
    is_assembly = unit.source.suffix in ASSEMBLY_SUFFIXES
    flags = ["-Wa,--defsym,PROACT_SHADOW=1" if is_assembly else "-DPROACT_SHADOW"]
    flags += own_functions.AS_WRITTEN if unit.source in linker.mended else ()
    return linker.unit_compiler.with_flags(*flags).compile(unit.source)


def _live_records(path: Path) -> list[_Record]:
    file = ElfTables(path.read_bytes())
    section = next((one for one in file.sections if one.name == _RECORDS), None)
    if section is None:
        return []
    content = file.content(section)
    if section.flags & _SHF_COMPRESSED:  # by -gz
        content = zlib.decompress(content[_COMPRESSION_HEADER:])
    return [record for record in _parse(content) if record.is_live]


def _parse(content: bytes) -> Iterator[_Record]:
    position = 0

    def string() -> str:
        nonlocal position
        start, position = position, content.index(0, position) + 1
        return content[start : position - 1].decode(errors="replace")

    def operand() -> str | int:
        nonlocal position
        if (text := string()) != "=":
            return text
        position += 4
        return int.from_bytes(content[position - 4 : position], "little")

    while position < len(content):
        try:
            start, end, width = _HEAD.unpack_from(content, position)
            position += _HEAD.size
            name = string()
            operands = (operand(),) if width else (operand(), operand())
        except (ValueError, struct.error) as error:
            remedy = "Look for a zero byte in the name of a note."
            raise InputError("The record of a mark is damaged.", remedy) from error
        yield _Record(start, end, width, name, operands)


def _mark(record: _Record, twin: _Record, shadow_code: Segment, place: Place | None) -> SourceMark:
    at = twin.start - Target.CODE - shadow_code.offset
    instruction = int.from_bytes(shadow_code.content[at : at + 4], "little", signed=True)
    operands = []
    for position, text in enumerate(record.operands):
        if isinstance(text, int) or text.removeprefix("-").isdecimal():
            operand = Operand(Storage.REGISTER, 0, int(text))
        elif text in _NUMBERS:
            operand = Operand(Storage.REGISTER, _NUMBERS[text], 0)
        elif position == 0 and twin.end - twin.start == 4 and "%pcrel" not in text:
            storage = Storage.MEMORY if record.width else Storage.REGISTER
            operand = Operand(storage, instruction >> 15 & 31, instruction >> 20)
        else:
            file, line = place or (None, None)
            cause = f"A mark cannot have the operand {text}."
            raise InputError(cause, "Put the value in a register first.", file=file, line=line)
        operands.append(operand._replace(width=record.width or 4))
    name = record.name if record.width else None
    return SourceMark(name, record.start, twin.start, tuple(operands), place)
