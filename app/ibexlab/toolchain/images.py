"""From an ELF to the images that are uploaded, and from either to a Program."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ibexlab import cache, files, limits
from ibexlab.chip.memory_map import Target
from ibexlab.errors import InputError
from ibexlab.experiment.experiment import CODE_IMAGE, DATA_IMAGE
from ibexlab.progress import Progress
from ibexlab.toolchain import elf
from ibexlab.toolchain.compiler import binutil
from ibexlab.toolchain.program import ELF, LISTING, Description, Program
from ibexlab.toolchain.vmem import Segment, read_vmem, write_vmem
from ibexlab.tools import output_of

_SIZES = "sizes.json"
_LARGEST_MEMORY = 1 << 20
_DESCRIPTION = re.compile(r"/\* ibexlab (\{.*\}) \*/")

LAYOUT_VERSION = "1"
"""Part of the cache key of every folder that `derive_files` fills."""


def derive_files(folder: Path, shown_name: str, progress: Progress) -> None:
    """Add the images, the listing and the sizes to a folder that holds program.elf."""
    linked = elf.read_elf(folder / ELF)
    code, data = (
        [section for section in linked.sections if 0 <= section.address - base < _LARGEST_MEMORY]
        for base in (Target.CODE, Target.DATA)
    )
    if linked.entry != Target.ENTRY or len(code) + len(data) != len(linked.sections):
        raise InputError(
            f"{shown_name} was not linked for this chip, which starts at {Target.ENTRY:#x} and has "
            f"its data at {Target.DATA:#x}.",
            "Open its sources instead, or link it with 'ibexlab build'.",
        )
    if huge := [section for section in linked.sections if section.size > _LARGEST_MEMORY]:
        raise InputError(
            f"The section {huge[0].name} of {shown_name} has {huge[0].size:,} bytes, more than any "
            "memory of the chip.",
            "Open its sources instead, to see what fits.",
        )

    description = (linked.description or b"").decode(errors="replace")
    comment = f"ibexlab {description}" if description else "code"
    write_vmem(folder / CODE_IMAGE, _segment(code, Target.CODE), comment, progress)
    write_vmem(folder / DATA_IMAGE, _segment(data, Target.DATA), "data", progress)
    listing = output_of(
        [binutil("objdump"), "--disassemble", "--source", ELF], progress, cwd=folder
    )
    (folder / LISTING).write_text(listing, encoding="utf-8")

    heap = linked.symbols.get("proact_heap_end", 0) - linked.symbols.get("proact_heap", 0)
    sizes = {
        "code_bytes": sum(section.size for section in code),
        "data_bytes": sum(section.size for section in data) - heap,
        "stack_top": linked.symbols.get("proact_stack_top"),
    }
    (folder / _SIZES).write_text(json.dumps(sizes))


def _segment(sections: Sequence[elf.Section], base: int) -> Segment:
    """The sections that have contents, as one range of whole words."""
    filled = [(section.address, section.content) for section in sections if section.content]
    start = min((address for address, _ in filled), default=base) & ~3
    content = bytearray()
    for address, part in sorted(filled):
        content = content.ljust(address - start, b"\0") + part
    return Segment(start - base, bytes(content))


def load_derived(folder: Path) -> Program:
    """The program in a folder that `derive_files` has filled."""
    program = _load_images(folder)
    more = {name: folder / name for name in (ELF, LISTING)}
    return replace(program, files=more | program.files, **json.loads((folder / _SIZES).read_text()))


def load_prebuilt(path: Path, progress: Progress) -> Program:
    """The program in an ELF file, or in a folder of VMEM images."""
    if not path.is_dir():
        return _load_elf(path, progress)
    program = _load_images(path)
    if (path / ELF).is_file():
        # The ELF gives source lines, but only counts if the images are still the ones made of it.
        with_lines = _load_elf(path / ELF, progress)
        if with_lines.image_hash == program.image_hash:
            return with_lines
    return program


def _load_elf(path: Path, progress: Progress) -> Program:
    content = files.read_bytes(path, limits.ELF_FILE.most)

    def derive_into(folder: Path) -> None:
        elf.read_elf(path)  # so that an error names the user's file
        (folder / ELF).write_bytes(content)
        derive_files(folder, path.name, progress)

    return load_derived(cache.entry("programs", [LAYOUT_VERSION, content], derive_into, progress))


def _load_images(folder: Path) -> Program:
    images = {name: folder / name for name in (CODE_IMAGE, DATA_IMAGE)}
    (code, code_text), (data, _) = map(read_vmem, images.values())
    if not any(part.offset <= Target.ENTRY - Target.CODE < part.end for part in code):
        raise InputError(
            f"{CODE_IMAGE} has no instruction at @20, where the core starts.",
            "Addresses count words from the base of the file's own memory.",
            file=images[CODE_IMAGE],
        )
    found = _DESCRIPTION.search(code_text)
    description = Description.decode(found[1], images[CODE_IMAGE]) if found else Description()
    code_bytes, data_bytes = (sum(len(part.content) for part in image) for image in (code, data))
    return Program(code, data, images, description, code_bytes, data_bytes)
