"""The installed RISC-V GCC and its C library."""

from __future__ import annotations

import functools
import json
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ibexlab.base import cache, paths
from ibexlab.base.errors import ToolError
from ibexlab.base.progress import Progress
from ibexlab.base.tools import RISCV_GCC, execute, fingerprint_of, output_of
from ibexlab.chip import views
from ibexlab.chip.core import Core

_PICOLIBC = "--specs=picolibc.specs"
_LIBRARY_PROBE = """#include <stdio.h>
#if defined __PICOLIBC_VERSION__
library picolibc __PICOLIBC_VERSION__
#elif defined _NEWLIB_VERSION
library newlib _NEWLIB_VERSION
#endif
"""
_FUNCTION_HEADERS = ("ctype.h", "math.h", "stdio.h", "stdlib.h", "string.h", "strings.h")
_PROBE_VERSION = "2"

WITHOUT_SEARCH_PATHS = dict.fromkeys(("CPATH", "C_INCLUDE_PATH"))
"""The environment for what is cached without a look at the headers that it found."""


@dataclass(frozen=True)
class Llvm:
    """What a clang works with."""

    lld: Path
    gcc: Compiler
    """It has the libraries, and assembles."""


@dataclass(frozen=True)
class Compiler:
    path: Path
    version: str
    c_library: str
    library_flags: tuple[str, ...]
    fingerprint: str
    """Changes when compiler, binutils or C library do."""
    installed: tuple[Path, ...] = ()
    """The folders of its own headers and libraries."""
    optimisations: frozenset[str] = frozenset()
    """The -f options that it lists as such, each with its = if it takes a value."""
    built_in_functions: frozenset[str] = frozenset()
    """Those of the C library whose meaning it knows, and to which it may make up calls."""
    llvm: Llvm | None = None
    """None for a GCC."""

    @property
    def gcc(self) -> Compiler:
        return self.llvm.gcc if self.llvm else self

    def users_files(self, names: Iterable[str], folder: Path) -> list[Path]:
        """Of the files that a tool read in `folder`, those that are neither its own nor ours."""
        others = (*self.installed, paths.RUNTIME, paths.cache_dir())
        prefixes = tuple(os.path.join(other, "") for other in others)  # noqa: PTH118
        found = dict.fromkeys(_plain(os.path.join(folder, name)) for name in names)  # noqa: PTH118
        return [Path(f) for f in found if not f.startswith(prefixes) and os.path.isfile(f)]  # noqa: PTH113


def _plain(path: str) -> str:
    """Without any "..", which after a link does not lead back to where the path came from."""
    short = os.path.normpath(path)
    if ".." in path and os.path.realpath(short) != os.path.realpath(path):
        return os.path.realpath(path)
    return short


def header_folders(gcc: Path, flags: Sequence[str], progress: Progress) -> list[Path]:
    """Where a compiler looks for headers of its own accord."""
    command: list[str | Path] = [gcc, *flags, "-v", "-E", "-x", "c", "/dev/null"]
    said = execute(command, progress, environment=WITHOUT_SEARCH_PATHS).messages
    listed = said.partition("<...> search starts here:")[2].partition("End of search list")[0]
    return [Path(_plain(line.strip())) for line in listed.strip().splitlines()]


def binutil(name: str) -> Path:
    """The compiler's own objdump, objcopy and so on."""
    gcc = RISCV_GCC.find()
    return gcc.with_name(gcc.name.removesuffix("gcc") + name)


def map_folder(progress: Progress) -> Path:
    """A folder with the memory map for C, assembly and the linker."""
    return cache.folder_of("map", _map_texts(), progress)


@functools.cache
def _map_texts() -> dict[str, str]:
    return {
        "proact_map.h": views.c_header(),
        "proact_map.inc": views.assembly_symbols(),
        "proact_map.ld": views.linker_symbols(),
    }


def find_compiler(progress: Progress, gcc: Path | None = None) -> Compiler:
    """The GCC at that path, or else the installed one."""
    gcc = gcc or RISCV_GCC.find()
    # Versions are only asked for when one of these files has changed.
    specs = output_of([gcc, "-print-file-name=picolibc.specs"], progress).strip()
    flags = (_PICOLIBC,) if Path(specs).is_absolute() else ()
    watched = [binutil("as"), binutil("ld"), Path(specs) if flags else _newlib(gcc, progress)]
    redirected = (os.environ.get(name, "") for name in ("GCC_EXEC_PREFIX", "COMPILER_PATH"))
    fingerprint = cache.digest([fingerprint_of(gcc), *map(_stamp, watched), *redirected])

    def probe_into(folder: Path) -> None:
        (folder / "probe.c").write_text(_LIBRARY_PROBE)
        target = [f"-march={Core().compile_isa}", "-mabi=ilp32"]
        if execute([gcc, *target, "-E", "-x", "c", "/dev/null"], progress).status:
            raise ToolError(
                f"{gcc} does not know {target[0]}: it needs GCC 11 or later.", RISCV_GCC.remedy
            )
        preprocess: list[str | Path] = [gcc, *flags, *target, "-E", "-P", "probe.c"]
        probe = execute(preprocess, progress, cwd=folder, environment=WITHOUT_SEARCH_PATHS)
        library = re.search(rb'^library (\w+) "(.*)"', probe.stdout, re.MULTILINE)
        if probe.status or not library:
            raise ToolError(f"{gcc} has neither picolibc nor newlib.", RISCV_GCC.remedy)
        version = output_of([gcc, "--version"], progress).splitlines()[0]
        options = output_of([gcc, "--help=optimizers"], progress)
        facts = {
            "version": version,
            "c_library": b" ".join(library.groups()).decode(),
            # A cross compiler's libraries lie beside its headers.
            "installed": [str(path.parent) for path in header_folders(gcc, flags, progress)],
            "optimisations": re.findall(r"^  (-f[\w-]+=?)", options, re.MULTILINE),
            "built_in": _built_in_functions(preprocess, folder, progress),
        }
        (folder / "facts.json").write_text(json.dumps(facts))

    probed = cache.entry("compilers", [_PROBE_VERSION, fingerprint], probe_into, progress)
    facts = json.loads((probed / "facts.json").read_text())
    return Compiler(
        gcc,
        facts["version"],
        facts["c_library"],
        flags,
        fingerprint,
        tuple(map(Path, facts["installed"])),
        frozenset(facts["optimisations"]),
        frozenset(facts["built_in"]),
    )


def _built_in_functions(
    preprocess: Sequence[str | Path], folder: Path, progress: Progress
) -> list[str]:
    """`preprocess` is the command that reads probe.c in `folder`."""

    def preprocessed(lines: Iterable[str]) -> str:
        (folder / "probe.c").write_text("\n".join([*lines, ""]))
        return output_of(preprocess, progress, cwd=folder, environment=WITHOUT_SEARCH_PATHS)

    headers = preprocessed(["#define _GNU_SOURCE", *(f"#include <{h}>" for h in _FUNCTION_HEADERS)])
    names = sorted(set(re.findall(r"\b([a-z]\w+)\s*\(", headers)))
    return preprocessed(f"#if __has_builtin({name})\n{name}\n#endif" for name in names).split()


def _newlib(gcc: Path, progress: Progress) -> Path:
    return Path(output_of([gcc, "-print-file-name=libc.a"], progress).strip())


def _stamp(path: Path) -> str:
    return f"{path}:{path.stat().st_mtime_ns}" if path.exists() else ""
