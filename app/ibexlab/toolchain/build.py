"""From an experiment to a program."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from ibexlab.base import cache, files, paths
from ibexlab.base.errors import InputError
from ibexlab.base.progress import Progress
from ibexlab.base.threads import map_side_by_side
from ibexlab.base.tools import SREC_CAT
from ibexlab.chip.core import Core
from ibexlab.experiment.experiment import Configuration
from ibexlab.experiment.sources import SOURCE_SUFFIXES, select_include_dirs
from ibexlab.toolchain import (
    advice,
    build_warnings,
    clang,
    cxx,
    diagnostics,
    encodings,
    host,
    images,
    libraries,
    link_advice,
    shadow,
)
from ibexlab.toolchain.bounded import run_compiler
from ibexlab.toolchain.choice import chosen_compiler
from ibexlab.toolchain.compiler import Compiler, map_folder
from ibexlab.toolchain.consent import permitted_flags
from ibexlab.toolchain.diagnostics import Diagnostic
from ibexlab.toolchain.fields import fields_folder
from ibexlab.toolchain.flags import FlagKind, Flags, define_flags
from ibexlab.toolchain.libraries import BaseIsa
from ibexlab.toolchain.link import Linker, LinkError
from ibexlab.toolchain.objects import CompileError, Unit, UnitCompiler
from ibexlab.toolchain.on_need import with_needed_sources
from ibexlab.toolchain.program import ELF, Description, Program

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


def build(
    configuration: Configuration, progress: Progress, *, mark_macros: bool = False
) -> Program:
    """The program of the sources as they are now. Raises BuildError for a mistake in them."""
    experiment = configuration.experiment
    if experiment.prebuilt:
        program = images.load_prebuilt(experiment.path, progress)
        return _with_messages(program, [], list(build_warnings.about_sources(configuration, [])))

    _refuse_stopping_flags(configuration.flags)  # before anybody is asked to agree to them
    progress.step("Compiling")
    compiler = chosen_compiler(configuration, progress)
    make = partial(_build, configuration, compiler, progress, mark_macros)
    return with_needed_sources(configuration, make, progress)


def _build(
    configuration: Configuration,
    compiler: Compiler,
    progress: Progress,
    mark_macros: bool,
    sources: Sequence[Path],
) -> Program:
    experiment, settings = configuration.experiment, configuration.settings
    SREC_CAT.find()  # say that it is missing before the work, not after
    given = permitted_flags(configuration, compiler, progress)
    _refuse_stopping_flags([flag.words[0] for flag in given.items])  # from response files
    core = configuration.core
    flags = program_flags(configuration, core, given)
    isa = BaseIsa()
    if given.of(FlagKind.UNKNOWN) or any(word.startswith("-m") for word in given.words):
        isa = BaseIsa.chosen_by(flags, compiler, experiment.path, progress)

    generated = generated_folders(configuration, progress)
    unit_compiler = UnitCompiler(
        compiler,
        [*path_flags(configuration, compiler, generated), *flags],
        experiment.path,
        libraries.runtime_hash(),
        progress,
        mark_macros,
        reuse=not given.of(FlagKind.UNKNOWN),
    )
    units = _compile(configuration, sources, unit_compiler, progress)
    if any(source.suffix not in SOURCE_SUFFIXES for source in sources):
        support = unit_compiler.with_flags("-w", "-fno-lto").compile(cxx.SUPPORT)
        units.append(replace(support, dependencies=()))

    progress.step("Linking")
    read = {file for unit in units for file in unit.dependencies}
    hidden = list(encodings.hidden_characters(sorted(read)))
    read.update(given.response_files, _named_by_driver(compiler, given, experiment.path, progress))
    description = Description(
        configuration.interface,
        configuration.parameters,
        cache.digest_files(sorted(read)),
        compiler.version,
        compiler.c_library,
        flags,
        DEFAULT_HEAP_BYTES if settings.heap is None else settings.heap,
        core.name,
    )
    link_flags = [*(f"-L{folder}" for folder in generated), *flags]
    link_flags += libraries.library_choice(compiler, isa, progress)
    log = configuration.interface.log
    runtime = libraries.runtime_objects(compiler.gcc, isa, _DEFAULT_FLAGS, log, progress)
    linker = Linker(unit_compiler, runtime, units, link_flags, core, progress)
    program = _link(configuration, linker, description, isa, read, given)

    messages = "".join(unit.messages for unit in units)
    warnings = [
        *build_warnings.about_sources(configuration, program.dependencies),
        *build_warnings.about_plain_assembly((unit.source for unit in units), flags),
        *build_warnings.about_defines(messages),
        *host.dropped_flags(configuration, given),
        *hidden,
    ]
    said = [*diagnostics.parse(messages, experiment.path), *clang.ignored_flags(messages)]
    return _with_messages(program, said, warnings)


def program_flags(configuration: Configuration, core: Core, given: Flags) -> tuple[str, ...]:
    return (
        f"-march={core.compile_isa}",
        *_DEFAULT_FLAGS,
        *(f"-DPROACT_HAS_{name.upper()}=1" for name in core.features),
        *define_flags(configuration),
        *given.words,
    )


def generated_folders(configuration: Configuration, progress: Progress) -> list[Path]:
    return [map_folder(progress), fields_folder(configuration.interface, progress)]


def path_flags(
    configuration: Configuration, compiler: Compiler, generated: Sequence[Path]
) -> list[str]:
    experiment = configuration.experiment
    include_dirs = select_include_dirs(configuration.settings, experiment.manifest_path)
    return [
        *compiler.library_flags,
        *(f"-I{folder}" for folder in (paths.RUNTIME, *generated, *include_dirs)),
        f"-fmacro-prefix-map={experiment.path}/=",  # the image must not depend on where it is built
    ]


def _refuse_stopping_flags(words: Sequence[str]) -> None:
    if refused := _STOPPING_FLAGS.intersection(words):
        raise InputError(
            f"The flag {min(refused)} would stop the compiler before there is a program.",
            "Leave it out. 'ibexlab build' writes a listing.",
        )


def _with_messages(
    program: Program, of_compiler: Sequence[Diagnostic], warnings: Sequence[Diagnostic]
) -> Program:
    """Ours come first, since a long list is cut."""
    ours = tuple(dict.fromkeys([*warnings, *program.warnings]))
    everything = dict.fromkeys([*ours, *of_compiler, *program.diagnostics])
    return replace(program, warnings=ours, diagnostics=tuple(everything))


def _compile(
    configuration: Configuration,
    sources: Sequence[Path],
    unit_compiler: UnitCompiler,
    progress: Progress,
) -> list[Unit]:
    def fails(source: Path) -> bool:
        try:
            unit_compiler.compile(source)
        except CompileError:
            return True
        return False

    def survey() -> dict[Path, bool]:
        outcomes = map_side_by_side(fails, sources, "Compiling", progress)
        return dict(zip(sources, outcomes, strict=True))

    try:
        return map_side_by_side(unit_compiler.compile, sources, "Compiling", progress)
    except CompileError as error:
        raise advice.compile_error(error.output, error.source, configuration, survey) from None


def _named_by_driver(
    compiler: Compiler, given: Flags, folder: Path, progress: Progress
) -> list[Path]:
    """Specs files and plug-ins, from the commands that the compiler would run."""
    if not given.of(FlagKind.UNKNOWN):
        return []
    command: list[str | Path] = [compiler.path, *given.words, "-###", "-x", "c", "/dev/null"]
    plan = run_compiler(command, folder, folder, progress).messages
    names = re.findall(r"^Reading specs from (.+)", plan, re.MULTILINE)
    names += re.findall(r'"-fplugin=([^"]+)"', plan)
    return compiler.users_files(names, folder)


def _link(
    configuration: Configuration,
    linker: Linker,
    description: Description,
    isa: BaseIsa,
    read: set[Path],
    given: Flags,
) -> Program:
    """`read` are the user's files that have been read before the link."""
    experiment, progress = configuration.experiment, linker.progress
    inputs = set(read)

    def link_into(folder: Path) -> list[Diagnostic]:
        try:
            with shadow.compiling(linker) as started:
                trial = linker.trial(description, folder)
                inputs.update(trial.inputs)
                whole = replace(description, source_hash=cache.digest_files(sorted(inputs)))
                trial.linker.finish(trial, whole, folder)
                of_marks = shadow.store_marks(trial.linker, started, whole, folder)
        except LinkError as error:
            failure = link_advice.link_error(error.output, error.units, configuration)
            passed_over = build_warnings.about_sources(configuration, read)
            raise failure.with_hints(passed_over) from None
        except CompileError as error:
            raise advice.compile_error(error.output, error.source, configuration) from None
        # With -flto, it is here that the compiler sees two files disagree about a function.
        late = diagnostics.parse(trial.messages, experiment.path)
        late = [found for found in late if found.severity == "warning"]
        return [*build_warnings.about_link(trial, isa), *late, *of_marks]

    if given.of(FlagKind.LINKER, FlagKind.ASSEMBLER, FlagKind.UNKNOWN):
        # Only the linker knows which files these flags lead to today, so it has to run first.
        with files.scratch_folder() as scratch:
            warnings = link_into(scratch)
            program = images.load_elf(scratch / ELF, experiment.name, progress)
        return replace(_with_messages(program, [], warnings), dependencies=tuple(sorted(inputs)))

    def make(folder: Path) -> None:
        images.derive_files(folder, experiment.name, progress, link_into(folder))

    objects = [*linker.runtime, *(unit.object for unit in linker.units)]
    key = [images.LAYOUT_VERSION, description.encode(), *map(str, objects), *linker.flags]
    program = images.load_derived(cache.entry("programs", key, make, progress))
    return replace(program, dependencies=tuple(sorted(read)))
