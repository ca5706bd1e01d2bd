"""Whether each section of a linked program lies where the chip can use it."""

from __future__ import annotations

from ibexlab.base.errors import InputError
from ibexlab.chip.core import Core
from ibexlab.chip.memory_map import Target
from ibexlab.toolchain.elf import Elf, Section
from ibexlab.toolchain.program import Description

_LARGEST = Core().plus(["mem256k"])


class MisplacedError(InputError):
    """A section lies outside its memory."""


def check_sections(linked: Elf, description: Description | None, shown_name: str) -> None:
    """Without a description, the core is not known, and may have the largest memories."""
    if linked.entry != Target.ENTRY:
        raise InputError(
            f"{shown_name} was not linked for this chip, which starts at {Target.ENTRY:#x} and has "
            f"its data at {Target.DATA:#x}.",
            "Open its sources instead, or link it with 'ibexlab build'.",
        )
    for section in linked.sections:
        if fault := _fault(section, description):
            raise MisplacedError(
                f"The section {section.name} of {shown_name}, {section.size:,} bytes at "
                f"{section.address:#010x}, {fault}.",
                "Build it from its sources, with no linker script or flag that moves or adds a "
                "section. Keep code in .text, constants in .rodata and variables in .data.",
            )


def _fault(section: Section, description: Description | None) -> str:
    core = description.memory if description else _LARGEST
    start, end = section.address, section.address + section.size
    if start >= Target.CODE and end <= Target.CODE + core.code_bytes:
        variables = section.writable and not section.executable
        return "holds variables but lies in code memory, which is read-only" * variables
    if start < Target.DATA or end > Target.DATA + core.data_bytes:
        return "lies outside the memories of the chip"
    if section.executable and not section.writable:
        return "holds code but lies in data memory, from which the core cannot fetch"
    if description and start < Target.HIGH_DATA and end > description.interface.lowest_address:
        return "overlaps the fields and buffers"
    return ""
