"""From an experiment to a program."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ibexlab import cache, paths
from ibexlab.chip.core import Core
from ibexlab.errors import InputError
from ibexlab.experiment.experiment import Configuration
from ibexlab.experiment.interface import Interface
from ibexlab.experiment.sources import select_include_dirs, select_sources
from ibexlab.progress import Progress
from ibexlab.threads import map_side_by_side
from ibexlab.toolchain import advice, diagnostics, encodings, images
from ibexlab.toolchain.compiler import Compiler, find_compiler, map_folder
from ibexlab.toolchain.fields import fields_folder
from ibexlab.toolchain.link import LinkError, link
from ibexlab.toolchain.objects import CompileError, Unit, UnitCompiler
from ibexlab.toolchain.program import Description, Program
from ibexlab.tools import SREC_CAT, output_of

DEFAULT_HEAP_BYTES = 8192

_DEFAULT_FLAGS = (
    "-mabi=ilp32",
    "-O3",
    "-g",
    "-Wall",
    "-ffunction-sections",
    "-fdata-sections",
    # A jump to an instruction that straddles two words costs a cycle more. With each function on
    # a word, its count does not depend on the size of the one before it.
    "-falign-functions=4",
)
_STOPPING_FLAGS = frozenset(("-c", "-E", "-S", "-M", "-MM", "-fsyntax-only"))
_RUNTIME_FLAGS = ("-O2", "-Wextra", "-fno-builtin", "-fno-tree-loop-distribute-patterns")


def build(
    configuration: Configuration, core: Core, progress: Progress, *, mark_macros: bool = False
) -> Program:
    """The program of the sources as they are now. Raises BuildError for a mistake in them."""
    experiment, settings = configuration.experiment, configuration.settings
    if experiment.prebuilt:
        return images.load_prebuilt(experiment.path, progress)

    if refused := _STOPPING_FLAGS.intersection(configuration.flags):
        raise InputError(
            f"The flag {min(refused)} would stop the compiler before there is a program.",
            "Leave it out. 'ibexlab build' writes a listing.",
        )

    progress.step("Compiling")
    compiler = find_compiler(progress)
    SREC_CAT.find()  # say that it is missing before the work, not after
    generated = [map_folder(progress), fields_folder(configuration.interface, progress)]
    flags = (
        f"-march={core.compile_isa}",
        *_DEFAULT_FLAGS,
        *(f"-DPROACT_HAS_{name.upper()}=1" for name in core.extension_names),
        *(f"-D{define}" for define in settings.defines),
        *configuration.flags,
    )
    runtime_hash = cache.digest_files(sorted(paths.RUNTIME.iterdir()))
    units = _compile(configuration, compiler, flags, generated, runtime_hash, progress, mark_macros)

    progress.step("Linking")
    dependencies = sorted({file for unit in units for file in unit.dependencies})
    description = Description(
        configuration.interface,
        configuration.parameters,
        cache.digest_files(dependencies),
        compiler.version,
        compiler.c_library,
        flags,
        DEFAULT_HEAP_BYTES if settings.heap is None else settings.heap,
        core.name,
    )
    command: list[str | Path] = [compiler.path, *compiler.library_flags]
    command += _runtime_objects(compiler, runtime_hash, progress)
    command += [unit.object for unit in units]
    command += [*flags, *(f"-L{folder}" for folder in generated)]

    def link_into(folder: Path) -> None:
        try:
            link(command, description, core, experiment.path, folder, progress)
        except LinkError as error:
            sources = {unit.object: unit.source for unit in units}
            raise advice.link_error(error.output, sources, configuration) from None
        images.derive_files(folder, experiment.name, progress)

    key = [images.LAYOUT_VERSION, core.name, description.encode(), *map(str, command)]
    key += _linked_files(configuration)
    program = images.load_derived(cache.entry("programs", key, link_into, progress))
    warnings = diagnostics.parse("".join(unit.messages for unit in units), experiment.path)
    warnings += encodings.hidden_characters(dependencies)
    return replace(
        program, diagnostics=tuple(dict.fromkeys(warnings)), dependencies=tuple(dependencies)
    )


def _compile(
    configuration: Configuration,
    compiler: Compiler,
    flags: Sequence[str],
    generated: Sequence[Path],
    runtime_hash: str,
    progress: Progress,
    mark_macros: bool,
) -> list[Unit]:
    experiment, settings = configuration.experiment, configuration.settings
    sources = select_sources(settings, experiment.manifest_path)
    include_dirs = select_include_dirs(settings, experiment.manifest_path)
    all_flags = [
        *compiler.library_flags,
        *(f"-I{folder}" for folder in (paths.RUNTIME, *generated, *include_dirs)),
        f"-fmacro-prefix-map={experiment.path}/=",  # the image must not depend on where it is built
        *flags,
    ]
    unit_compiler = UnitCompiler(
        compiler, all_flags, experiment.path, runtime_hash, progress, mark_macros
    )
    try:
        return map_side_by_side(unit_compiler.compile, sources, "Compiling", progress)
    except CompileError as error:
        raise advice.compile_error(error.output, error.source, configuration) from None


def _linked_files(configuration: Configuration) -> list[str]:
    """Hashes of the libraries and scripts that the user's flags hand to the linker."""
    folder = configuration.experiment.path
    words = [word for flag in configuration.flags for word in flag.split(",")]
    candidates = [folder / word.removeprefix("-T") for word in words]
    for searched in (word[2:] for word in words if word.startswith("-L")):
        candidates += sorted((folder / searched).glob("*.a"))
    return [cache.digest_files([file]) for file in candidates if os.path.isfile(file)]  # noqa: PTH113


def _runtime_objects(compiler: Compiler, runtime_hash: str, progress: Progress) -> list[Path]:
    """The run-time library, whose flags are its own: it is the same in every cell of a sweep."""
    folders = [paths.RUNTIME, map_folder(progress), fields_folder(Interface(), progress)]
    flags = [*compiler.library_flags, f"-march={Core().compile_isa}", *_DEFAULT_FLAGS]
    flags += [*_RUNTIME_FLAGS, *(f"-I{folder}" for folder in folders)]

    def compile_into(folder: Path) -> None:
        command: list[str | Path] = [compiler.path, *flags, "-c"]
        output_of([*command, *sorted(paths.RUNTIME.glob("*.c"))], progress, cwd=folder)
        prelude: list[str | Path] = ["-Xassembler", paths.RUNTIME / "proact.inc"]
        output_of([*command, *prelude, paths.RUNTIME / "start.S"], progress, cwd=folder)

    key = [compiler.fingerprint, runtime_hash, *flags]
    return sorted(cache.entry("runtime", key, compile_into, progress).glob("*.o"))
