"""From the name or path that the user or the manifest gives to a compiler."""

from __future__ import annotations

import os
import shutil
from pathlib import Path

from ibexlab.base.errors import InputError, ToolError
from ibexlab.base.progress import Progress
from ibexlab.base.tools import execute, installing_on_need
from ibexlab.experiment.experiment import Configuration
from ibexlab.toolchain.clang import clang_at, installed_clang
from ibexlab.toolchain.compiler import Compiler, find_compiler
from ibexlab.toolchain.consent import permit_compiler

COMPILERS = ("gcc", "clang")
_REMEDY = "Give gcc, clang, or the path of a GCC for RISC-V or of a clang."


def chosen_compiler(configuration: Configuration, progress: Progress) -> Compiler:
    name, experiment = configuration.settings.compiler or "gcc", configuration.experiment
    if name == "gcc":
        return find_compiler(progress)
    if name == "clang":
        return installing_on_need("clang", lambda: installed_clang(progress), progress)

    # A named sweep hands its compilers over as if the user had typed them.
    brought = name in experiment.manifest.named_compilers
    path = _program(name, experiment.path if brought else Path.cwd())
    if brought:
        permit_compiler(experiment.path, path, progress)
    try:
        if b"clang version" in execute([path, "--version"], progress).stdout:
            return clang_at(path, progress)
        if not execute([path, "-dumpmachine"], progress).stdout.startswith(b"riscv"):
            raise InputError(f"{path} is no compiler for RISC-V.", _REMEDY)
        return find_compiler(progress, path)
    except ToolError as error:  # a wrong choice, which must not stop a sweep's other cells
        raise InputError(error.cause, error.remedy) from error


def _program(name: str, start: Path) -> Path:
    """As in a shell, a name without a slash is looked for on PATH."""
    where = start / os.path.expanduser(name) if "/" in name else name  # noqa: PTH111
    if "\0" in name or not (found := shutil.which(where)):
        raise InputError(f"There is no compiler called {name!r}.", _REMEDY)
    return Path(found).absolute()
