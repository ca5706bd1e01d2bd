"""From an ELF to the images that are uploaded, and from either to a Program."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

from ibexlab.base import cache, files, limits
from ibexlab.base.errors import InputError
from ibexlab.base.progress import Progress
from ibexlab.base.threads import map_side_by_side
from ibexlab.chip.memory_map import Target
from ibexlab.experiment.experiment import CODE_IMAGE, DATA_IMAGE
from ibexlab.toolchain import build_warnings, elf, marks
from ibexlab.toolchain.diagnostics import Diagnostic
from ibexlab.toolchain.program import ELF, Description, Program
from ibexlab.toolchain.sections import MisplacedError, check_sections
from ibexlab.toolchain.vmem import Segment, read_vmem, write_vmem

_SIZES = "sizes.json"
_WARNINGS = "warnings.json"
_LARGEST_MEMORY = 1 << 20
_DESCRIPTION = re.compile(r"/\* ibexlab (\{.*\}) \*/")

LAYOUT_VERSION = "3"
"""Part of the cache key of every folder that `derive_files` fills."""


def derive_files(
    folder: Path, shown_name: str, progress: Progress, warnings: Sequence[Diagnostic] = ()
) -> None:
    """Add the images, the sizes and the warnings to a folder with program.elf."""
    linked = elf.read_elf(folder / ELF)
    described = (
        Description.decode(linked.description, Path(shown_name)) if linked.description else None
    )
    check_sections(linked, described, shown_name)
    code, data = (_sections_in(linked, base) for base in (Target.CODE, Target.DATA))

    description = (linked.description or b"").decode(errors="replace")
    comment = f"ibexlab {description}" if description else "code"
    images = [
        (folder / CODE_IMAGE, _segment(code, Target.CODE), comment),
        (folder / DATA_IMAGE, _segment(data, Target.DATA), "data"),
    ]
    map_side_by_side(lambda image: write_vmem(*image, progress), images, "", progress.quiet())

    heap = linked.symbols.get("proact_heap_end", 0) - linked.symbols.get("proact_heap", 0)
    sizes = {
        "code_bytes": sum(section.size for section in code),
        "data_bytes": sum(section.size for section in data) - heap,
        "stack_top": linked.symbols.get("proact_stack_top"),
        "has_marks": bool(elf.section_content(folder / ELF, marks.SECTION)),
    }
    (folder / _SIZES).write_text(json.dumps(sizes))
    found = [*warnings, *build_warnings.about_random_numbers(linked, folder / ELF, progress)]
    (folder / _WARNINGS).write_text(json.dumps(list(map(asdict, found)), default=str))


def segments_of(linked: elf.Elf) -> tuple[Segment, Segment]:
    """Code and data, as they would be read back from their VMEM files."""
    code, data = (_segment(_sections_in(linked, base), base) for base in (Target.CODE, Target.DATA))
    return code.in_whole_words(), data.in_whole_words()


def _sections_in(linked: elf.Elf, base: int) -> list[elf.Section]:
    # Start-up code that copies its variables must find them where it expects to.
    copies = [
        replace(s, address=s.load_address)
        for s in linked.sections
        if s.content and s.load_address != s.address
    ]
    return [s for s in (*linked.sections, *copies) if 0 <= s.address - base < _LARGEST_MEMORY]


def _segment(sections: Sequence[elf.Section], base: int) -> Segment:
    """The sections that have contents, as one range that starts on a word."""
    filled = [(section.address, section.content) for section in sections if section.content]
    start = min((address for address, _ in filled), default=base) & ~3
    content = bytearray()
    for address, part in sorted(filled):
        content = content.ljust(address - start, b"\0") + part
    return Segment(start - base, bytes(content))


def load_derived(folder: Path) -> Program:
    """The program in a folder that `derive_files` has filled."""
    program = _load_images(folder)
    stored = json.loads((folder / _WARNINGS).read_text())
    warnings = [Diagnostic(**one | {"file": one["file"] and Path(one["file"])}) for one in stored]
    sizes = json.loads((folder / _SIZES).read_text())
    program = replace(program, stored_files={ELF: folder / ELF, **program.stored_files}, **sizes)
    return _warned(program, warnings)


def _warned(program: Program, warnings: Sequence[Diagnostic]) -> Program:
    return replace(program, warnings=tuple(warnings), diagnostics=tuple(warnings))


def load_prebuilt(path: Path, progress: Progress) -> Program:
    """The program in an ELF file, or in a folder of VMEM images."""
    if not path.is_dir():
        return load_elf(path, path.name, progress)
    program = _load_images(path)
    if (path / ELF).is_file():
        # The ELF gives source lines, but only counts if the images are still the ones made of it.
        try:
            with_lines = load_elf(path / ELF, ELF, progress)
        except MisplacedError as error:  # a stored campaign must still open
            return _warned(program, [Diagnostic("warning", error.cause)])
        if with_lines.image_hash == program.image_hash:
            return with_lines
    return program


def load_elf(path: Path, shown_name: str, progress: Progress) -> Program:
    content = files.read_bytes(path, limits.ELF_FILE.most)

    def derive_into(folder: Path) -> None:
        elf.read_elf(path)  # so that an error names the user's file
        (folder / ELF).write_bytes(content)
        derive_files(folder, shown_name, progress)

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
