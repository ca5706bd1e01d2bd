"""The marks of a program: each PROACT_NOTE and PROACT_PUBLIC that is in its code.

toolchain/shadow.py finds them when the program is linked, and stores them in its ELF.
"""

from __future__ import annotations

import json
from dataclasses import dataclass, replace
from enum import IntEnum
from pathlib import Path
from typing import Any, NamedTuple

from ibexlab.base.errors import InputError
from ibexlab.base.presentation import Place
from ibexlab.toolchain import elf
from ibexlab.toolchain.program import Program
from ibexlab.toolchain.vmem import Segment

SECTION = ".ibexlab_marks"
_FORMAT = 1


class Storage(IntEnum):
    REGISTER = 0
    """The value is the register plus the offset. A constant is an offset from x0."""
    MEMORY = 1
    """The value lies at that address."""


class Operand(NamedTuple):
    storage: Storage
    register: int
    offset: int
    width: int = 4
    """The bytes that count."""


@dataclass(frozen=True)
class SourceMark:
    """One copy of a mark: inlining and unrolling make several of one line."""

    name: str | None
    """A note's. None for PROACT_PUBLIC."""
    address: int
    """Of the instruction that follows it."""
    shadow_address: int
    operands: tuple[Operand, ...]
    """The value of a note; the pointer and the bytes of PROACT_PUBLIC."""
    place: Place | None


class Marks(NamedTuple):
    all: tuple[SourceMark, ...]
    """In the order of the code."""
    shadow: Program
    """The same program with an instruction for each mark."""


def encode(marks: list[SourceMark], code: Segment, data: Segment) -> str:
    """The content of SECTION. `code` and `data` are the shadow's."""
    rows = [[m.name, m.address, m.shadow_address, m.operands, m.place] for m in marks]
    images = [[image.offset, image.content.hex()] for image in (code, data)]
    return json.dumps({"format": _FORMAT, "marks": rows, "shadow": images}, default=str)


def marks_of(program: Program) -> Marks:
    if not (program.has_marks and program.elf):
        return Marks((), program)
    try:
        content = json.loads(elf.section_content(program.elf, SECTION))
        if content["format"] > _FORMAT:
            raise InputError("The program's marks are from a later release.", "Update Ibex Lab.")
        code, data = (Segment(int(at), bytes.fromhex(text)) for at, text in content["shadow"])
        marks = tuple(_mark(*row) for row in content["marks"])
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError("The program's marks cannot be read.", "Build it again.") from error
    return Marks(marks, replace(program, code=(code,), data=(data,)))


def _mark(name: Any, address: int, in_shadow: int, operands: Any, place: Any) -> SourceMark:
    def word(number: int) -> int:
        return number & 0xFFFF_FFFF

    if len(operands) != (2 if name is None else 1):
        raise ValueError("a mark has the wrong number of operands")
    return SourceMark(
        None if name is None else str(name),
        word(address),
        word(in_shadow),
        tuple(Operand(Storage(storage), *map(word, rest)) for storage, *rest in operands),
        Place(Path(place[0]), place[1] and int(place[1])) if place else None,
    )
