"""The run-time library, libgcc and the C library, in the instruction set that the flags choose."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ibexlab.base import cache, paths
from ibexlab.base.errors import InputError
from ibexlab.base.progress import Progress
from ibexlab.base.tools import output_of
from ibexlab.experiment.interface import Interface, Log
from ibexlab.toolchain import clang
from ibexlab.toolchain.bounded import run_compiler
from ibexlab.toolchain.compiler import WITHOUT_SEARCH_PATHS, Compiler, map_folder
from ibexlab.toolchain.diagnostics import BuildError, with_an_error
from ibexlab.toolchain.fields import fields_folder

_RUNTIME_FLAGS = ("-O2", "-Wextra", "-fno-builtin", "-fno-tree-loop-distribute-patterns")
_ABI_REMEDY = "Use -mabi=ilp32, or -mabi=ilp32e together with -march=rv32e."


@dataclass(frozen=True)
class BaseIsa:
    """As much of an instruction set as the libraries depend on."""

    letters: str = "imc"
    abi: str = "ilp32"

    @classmethod
    def chosen_by(
        cls, flags: Sequence[str], compiler: Compiler, folder: Path, progress: Progress
    ) -> BaseIsa:
        """Asks the compiler, since -march is only one of the flags that have a say."""
        command: list[str | Path] = [compiler.path, *compiler.library_flags, *flags]
        command += ["-dM", "-E", "-x", "c", "/dev/null"]
        finished = run_compiler(command, folder, folder, progress)
        if finished.status:
            lines = [line for line in finished.messages.splitlines() if "error: " in line]
            errors = with_an_error([], "\n".join(lines[:1]) or finished.messages, None)
            raise BuildError(errors, finished.messages, _ABI_REMEDY * ("ABI" in str(errors[0])))
        macros = set(re.findall(r"#define __riscv_(\w+(?: 64)?)", finished.stdout.decode("latin1")))
        if "xlen 64" in macros or macros & {"float_abi_single", "float_abi_double"}:
            raise InputError(
                "The flags ask for 64-bit or floating-point registers, and the core has neither.",
                _ABI_REMEDY,
            )
        letters = "e" if "32e" in macros else "i"
        letters += "m" * ({"mul", "div"} <= macros) + "c" * ("compressed" in macros)
        return cls(letters, "ilp32e" if "abi_rve" in macros else "ilp32")


def library_choice(compiler: Compiler, isa: BaseIsa, progress: Progress) -> list[str]:
    """The flags that make a link take libgcc and the C library from the right folder.

    Left alone, GCC takes its 64-bit libraries for any -march with a named extension. And the link
    cannot be given a shorter -march, because with -flto that is when the code is made.
    """
    gcc, target = compiler.gcc, [f"-march=rv32{isa.letters}", f"-mabi={isa.abi}"]

    def choose_into(folder: Path) -> None:
        chosen = output_of([gcc.path, *target, "-print-multi-directory"], progress).strip()
        if chosen == "." and isa != BaseIsa():
            raise InputError(
                f"The installed compiler has no libraries for {' '.join(target)}.",
                "Choose an -march that its option -print-multi-lib lists.",
            )
        (folder / "libraries.specs").write_text(f"*multilib:\n{chosen} ;\n\n")

    folder = cache.entry("compilers", [gcc.fingerprint, repr(isa)], choose_into, progress)
    if compiler.llvm:
        return clang.library_folders(gcc, target, progress)
    return [f"--specs={folder / 'libraries.specs'}"]


def runtime_hash() -> str:
    return cache.digest_files(sorted(paths.RUNTIME.iterdir()))


def runtime_objects(
    compiler: Compiler, isa: BaseIsa, default_flags: Sequence[str], log: Log, progress: Progress
) -> list[Path]:
    """The run-time library. It takes no flag of the user's, so all cells of a sweep share it."""
    folders = [paths.RUNTIME, map_folder(progress), fields_folder(Interface(), progress)]
    flags = [*compiler.library_flags, f"-march=rv32{isa.letters}_zicsr_zifencei", *default_flags]
    flags += [f"-mabi={isa.abi}", *_RUNTIME_FLAGS, *(f"-I{folder}" for folder in folders)]
    flags += [f"-DLOG_ADDRESS={log.address:#x}u", f"-DLOG_BYTES={log.size}u"]

    def compile_into(folder: Path) -> None:
        start: list[str | Path] = ["-Xassembler", paths.RUNTIME / "proact.inc"]
        for sources in sorted(paths.RUNTIME.glob("*.c")), [*start, paths.RUNTIME / "start.S"]:
            command: list[str | Path] = [compiler.path, *flags, "-c", *sources]
            output_of(command, progress, cwd=folder, environment=WITHOUT_SEARCH_PATHS)

    key = [compiler.fingerprint, runtime_hash(), *flags]
    return sorted(cache.entry("runtime", key, compile_into, progress).glob("*.o"))
