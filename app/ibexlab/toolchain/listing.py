"""The listing of a program. It is made when it is asked for, since a run does not need it."""

from __future__ import annotations

from pathlib import Path

from ibexlab.base import cache
from ibexlab.base.progress import Progress
from ibexlab.base.tools import output_of
from ibexlab.toolchain.compiler import binutil

LISTING = "program.lst"

_EDITED = "The sources have changed since this program was built, so their lines are left out.\n"


def disassemble(elf: Path, progress: Progress, *options: str) -> str:
    command: list[str | Path] = [binutil("objdump"), "--disassemble", *options, elf.name]
    return output_of(command, progress, cwd=elf.parent)


def listing_of(elf: Path, *, with_source: bool) -> Path:
    """`elf` lies in the cache. objdump takes source lines from the files as they are now."""
    progress = Progress()

    def list_into(folder: Path) -> None:
        if with_source:
            text = disassemble(elf, progress, "--source")
        else:
            text = _EDITED + disassemble(elf, progress)
        (folder / LISTING).write_text(text, encoding="utf-8")

    return cache.entry("listings", [str(elf), str(with_source)], list_into, progress) / LISTING
