"""clang and lld, which work with the C library, libgcc and assembler of the installed GCC."""

from __future__ import annotations

import json
import re
import shlex
import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ibexlab.base import cache
from ibexlab.base.errors import ToolError
from ibexlab.base.progress import Progress
from ibexlab.base.tools import execute, fingerprint_of, output_of
from ibexlab.toolchain.compiler import Compiler, Llvm, find_compiler, header_folders
from ibexlab.toolchain.diagnostics import Diagnostic

_OLDEST = 17  # the first that knows zicsr, and whose lld relaxes all that picolibc needs
_COMMANDS = (*(f"clang-{major}" for major in range(22, _OLDEST - 1, -1)), "clang")
_REMEDY = "Install both with: sudo apt-get install clang-19 lld-19 (on Ubuntu 24.04, 18 for 19)"
_TARGET = "--target=riscv32-unknown-elf"
_FLAGS = (
    _TARGET,
    "-Qunused-arguments",  # one list of flags serves every step
    "-fdebug-default-version=4",  # binutils find no file names in clang's DWARF 5
    "-ftls-model=local-exec",  # as picolibc's specs tell GCC
    "-mno-implicit-float",  # or it would use vector instructions that the vector unit lacks
)
_IGNORED = re.compile(r"warning: optimization flag '(.+?)' is not supported")


def installed_clang(progress: Progress) -> Compiler:
    """The newest one that has its lld."""
    failure = ToolError(f"There is no clang {_OLDEST} or later on PATH.", _REMEDY)
    for found in filter(None, map(shutil.which, _COMMANDS)):
        try:
            return clang_at(Path(found).absolute(), progress)
        except ToolError as error:
            failure = error
    raise failure


def clang_at(clang: Path, progress: Progress) -> Compiler:
    gcc, lld = find_compiler(progress), _lld_of(clang)
    fingerprint = cache.digest([gcc.fingerprint, *map(fingerprint_of, (clang, lld)), *_FLAGS])

    def probe_into(folder: Path) -> None:
        versions = [
            _version(clang, r".*clang version (\d+).*", progress),
            _version(lld, r"LLD (\d+)\S*", progress),
        ]
        # GCC's own headers lie below a folder called gcc, and clang has its own of those.
        searched = header_folders(gcc.path, gcc.library_flags, progress)
        facts = {
            "version": " with ".join(versions),
            "headers": [str(each) for each in searched if (each / "stdio.h").is_file()][:1],
            "own": output_of([clang, "-print-resource-dir"], progress).strip(),
        }
        (folder / "facts.json").write_text(json.dumps(facts))

    probed = cache.entry("compilers", [fingerprint], probe_into, progress)
    facts = json.loads((probed / "facts.json").read_text())
    headers = (f"-idirafter{folder}" for folder in facts["headers"])
    return replace(
        gcc,
        path=clang,
        version=facts["version"],
        library_flags=(*_FLAGS, "-nostdlibinc", *headers),
        fingerprint=fingerprint,
        installed=(*gcc.installed, Path(facts["own"])),
        llvm=Llvm(lld, gcc),
    )


def _lld_of(clang: Path) -> Path:
    beside = clang.resolve().with_name("ld.lld")
    found = shutil.which(beside) or shutil.which("ld.lld" + clang.name.removeprefix("clang"))
    if not found:
        raise ToolError(f"{clang} has no lld to link with.", _REMEDY)
    return Path(found).absolute()


def _version(tool: Path, pattern: str, progress: Progress) -> str:
    found = re.search(pattern, output_of([tool, "--version"], progress))
    if not found or int(found[1]) < _OLDEST:
        raise ToolError(f"{tool} is too old: version {_OLDEST} or later is needed.", _REMEDY)
    return found[0]


def library_folders(gcc: Compiler, target: list[str], progress: Progress) -> list[str]:
    """The -L options with which GCC would find its libraries for the flags `target`."""
    plan = execute([gcc.path, *gcc.library_flags, *target, "-###", "/dev/null"], progress).messages
    commands = (line for line in plan.splitlines() if line.startswith(" "))
    return [word for line in commands for word in shlex.split(line) if word.startswith("-L")]


def ignored_flags(messages: str) -> Iterator[Diagnostic]:
    for flag in dict.fromkeys(_IGNORED.findall(messages)):
        yield Diagnostic("note", f"{flag} is a flag of GCC, which clang ignores.")


def in_words_of_gnu_ld(messages: str) -> str:
    """lld's messages about symbols, in the form that toolchain.link_advice reads."""

    def undefined(found: re.Match[str]) -> str:
        place = f"{found['path'] or found['name']}:(.text)" if found["name"] else "(.text)"
        return f"{place}: undefined reference to `{found['symbol']}'"

    messages = re.sub(
        r"^\S*lld\S*: error: undefined (?:hidden )?symbol: (?P<symbol>.+)"
        r"(?:\n>>> referenced by (?P<name>.+?:\d+)(?: \((?P<path>.+:\d+)\))?$)?",
        undefined,
        messages,
        flags=re.MULTILINE,
    )
    messages = re.sub(r"duplicate symbol: (.+)", r"multiple definition of `\1'", messages)
    return re.sub(r"^(?:>>>.*|\S+: error: .*command failed with.*)\n?", "", messages, flags=re.M)
