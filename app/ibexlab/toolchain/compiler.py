"""The installed RISC-V GCC and its C library."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass
from pathlib import Path

from ibexlab import cache
from ibexlab.chip import views
from ibexlab.chip.core import Core
from ibexlab.errors import ToolError
from ibexlab.progress import Progress
from ibexlab.tools import RISCV_GCC, execute, output_of

_PICOLIBC = "--specs=picolibc.specs"
_LIBRARY_PROBE = """#include <stdio.h>
#if defined __PICOLIBC_VERSION__
library picolibc __PICOLIBC_VERSION__
#elif defined _NEWLIB_VERSION
library newlib _NEWLIB_VERSION
#endif
"""


@dataclass(frozen=True)
class Compiler:
    path: Path
    version: str
    c_library: str
    library_flags: tuple[str, ...]
    fingerprint: str
    """Changes when compiler, binutils or C library do."""


def binutil(name: str) -> Path:
    """The compiler's own objdump, objcopy and so on."""
    gcc = RISCV_GCC.find()
    return gcc.with_name(gcc.name.removesuffix("gcc") + name)


def map_folder(progress: Progress) -> Path:
    """A folder with the memory map for C, assembly and the linker."""
    texts = {
        "proact_map.h": views.c_header(),
        "proact_map.inc": views.assembly_symbols(),
        "proact_map.ld": views.linker_symbols(),
    }
    return cache.folder_of("map", texts, progress)


def find_compiler(progress: Progress) -> Compiler:
    gcc = RISCV_GCC.find()
    # Versions are only asked for when one of these files has changed.
    specs = output_of([gcc, "-print-file-name=picolibc.specs"], progress).strip()
    flags = (_PICOLIBC,) if Path(specs).is_absolute() else ()
    watched = [binutil("as"), binutil("ld"), Path(specs) if flags else _newlib(gcc, progress)]
    fingerprint = cache.digest([RISCV_GCC.fingerprint(), *map(_stamp, watched)])

    def probe_into(folder: Path) -> None:
        (folder / "probe.c").write_text(_LIBRARY_PROBE)
        target = [f"-march={Core().compile_isa}", "-mabi=ilp32"]
        if execute([gcc, *target, "-E", "-x", "c", "/dev/null"], progress).status:
            raise ToolError(
                f"{gcc} does not know {target[0]}: it needs GCC 11 or later.", RISCV_GCC.remedy
            )
        probe = execute([gcc, *flags, *target, "-E", "-P", "probe.c"], progress, cwd=folder)
        library = re.search(rb'^library (\w+) "(.*)"', probe.stdout, re.MULTILINE)
        if probe.status or not library:
            raise ToolError(f"{gcc} has neither picolibc nor newlib.", RISCV_GCC.remedy)
        version = output_of([gcc, "--version"], progress).splitlines()[0]
        (folder / "facts.json").write_text(
            json.dumps([version, b" ".join(library.groups()).decode()])
        )

    facts = cache.entry("compilers", [fingerprint], probe_into, progress) / "facts.json"
    version, c_library = json.loads(facts.read_text())
    return Compiler(gcc, version, c_library, flags, fingerprint)


def _newlib(gcc: Path, progress: Progress) -> Path:
    return Path(output_of([gcc, "-print-file-name=libc.a"], progress).strip())


def _stamp(path: Path) -> str:
    return f"{path}:{path.stat().st_mtime_ns}" if path.exists() else ""
