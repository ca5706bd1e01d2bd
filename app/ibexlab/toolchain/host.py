"""The experiment's own C, built for this computer, as its reference."""

from __future__ import annotations

import signal
import struct
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from ibexlab.base import cache, paths
from ibexlab.base.errors import InputError
from ibexlab.base.progress import Progress
from ibexlab.base.tools import HOST_CC, execute
from ibexlab.chip.memory_map import Chip, Target
from ibexlab.experiment import expected_notes
from ibexlab.experiment.experiment import Configuration
from ibexlab.experiment.interface import Inputs, Interface
from ibexlab.experiment.manifest import mistake
from ibexlab.experiment.parameters import applicable, spell
from ibexlab.experiment.sources import (
    ASSEMBLY_SUFFIXES,
    CXX_SUFFIXES,
    select_include_dirs,
)
from ibexlab.toolchain import advice, link_advice
from ibexlab.toolchain.compiler import Compiler, header_folders, map_folder
from ibexlab.toolchain.diagnostics import BuildError, Diagnostic
from ibexlab.toolchain.fields import field_symbols, fields_folder
from ibexlab.toolchain.flags import FlagKind, Flags, define_flags, read_flags
from ibexlab.toolchain.objects import CompileError, UnitCompiler
from ibexlab.toolchain.on_need import with_needed_sources

KEYWORD = "host"

_HARNESS = paths.RUNTIME.parent / "host" / "harness.c"
_FLAGS = (
    "-O1",
    "-funsigned-char",
    "-fno-strict-aliasing",
    "-ffunction-sections",
    "-fdata-sections",
)
_MEMORY_END = Target.OUT + Chip.BUFFER_BYTES
_TIME_LIMIT_SECONDS = 20
_REMEDY = (
    'A host reference needs portable C. Name a variant that is, as in reference = "host:IMPL=ref", '
    "or write the reference in Python."
)


@dataclass(frozen=True)
class HostReference:
    executable: Path
    """Its name is a hash of all that went into it."""
    interface: Interface
    dependencies: tuple[Path, ...] = ()
    """The user's files that the host's build read."""

    def __call__(self, inputs: Inputs, run_seed: int) -> bytes | None:
        return _run(self.executable, self.interface, inputs, run_seed)


def build_reference(configuration: Configuration, progress: Progress) -> HostReference:
    progress.step("Building the reference")
    portable = portable_variant(configuration)
    try:
        return with_needed_sources(portable, partial(_build, portable, progress), progress)
    except BuildError as error:
        cause = f"The sources do not build for the host: {error.cause}"
        raise InputError(cause, _REMEDY, file=error.file, line=error.line) from error


def portable_variant(configuration: Configuration) -> Configuration:
    """The configuration with the parameters that follow "host:"."""
    experiment = configuration.experiment
    _, _, changes = (configuration.settings.reference or "").partition(":")
    try:
        pairs = (change.partition("=")[::2] for change in changes.split(",") if change.strip())
        wanted = dict(
            spell(experiment.manifest, name.strip(), value.strip()) for name, value in pairs
        )
    except InputError as error:
        fault = error.cause.rstrip(".")
        raise mistake(experiment.manifest_path, ["reference"], fault, error.remedy) from error
    variant = experiment.configure(
        applicable(experiment.manifest, configuration.parameters | wanted)
    )
    if _shape(variant.interface) != _shape(configuration.interface):
        fault = f"with {changes}, the fields are not those of the program"
        raise mistake(experiment.manifest_path, ["reference"], fault, "Name a variant like it.")
    # Defines from the command line are part of what the program is.
    return replace(variant, flags=(*variant.flags, *configuration.extra_flags))


def _shape(interface: Interface) -> list[tuple[str, int, int]]:
    return [(f.name, f.min_size, f.max_size) for f in interface.inputs + interface.outputs]


def dropped_flags(configuration: Configuration, flags: Flags) -> Iterator[Diagnostic]:
    """A warning if the host's build goes without flags that may change what the program does."""
    dropped = flags.of(FlagKind.LINKER, FlagKind.UNKNOWN)
    if dropped and (configuration.settings.reference or "").partition(":")[0] == KEYWORD:
        yield Diagnostic(
            "warning",
            f"The host reference is built without {' '.join(map(str, dropped))}. If that changes "
            "what the program computes, the two will differ.",
        )


def _build(
    configuration: Configuration, progress: Progress, sources: Sequence[Path]
) -> HostReference:
    experiment, settings = configuration.experiment, configuration.settings
    if foreign := [source for source in sources if source.suffix not in (".c", *CXX_SUFFIXES)]:
        kind = "assembly" if foreign[0].suffix in ASSEMBLY_SUFFIXES else "machine code"
        fault = f"{foreign[0].name} is RISC-V {kind}, which the host cannot run"
        raise mistake(experiment.manifest_path, ["reference"], fault, _REMEDY)

    folders = [
        paths.RUNTIME,
        map_folder(progress),
        fields_folder(configuration.interface, progress),
    ]
    folders += select_include_dirs(settings, experiment.manifest_path)
    flags = [*_FLAGS, *(f"-I{folder}" for folder in folders)]
    flags += define_flags(configuration)
    # No flag of another kind gets through, so this build needs nobody's consent.
    given = read_flags(configuration.flags, experiment.path)
    flags += [word for flag in given.of(FlagKind.MEANING) for word in flag.words]
    gcc = HOST_CC.find()
    installed = tuple(header_folders(gcc, (), progress))
    compiler = Compiler(gcc, "", "", (), HOST_CC.fingerprint(), installed)
    try:
        units = list(
            map(UnitCompiler(compiler, flags, experiment.path, "", progress).compile, sources)
        )
    except CompileError as error:
        raise advice.compile_error(error.output, error.source, configuration) from None

    base = _memory_base(configuration.interface)
    command: list[str | Path] = [compiler.path, "-O1", _HARNESS, *(unit.object for unit in units)]
    command += [f"-DMEMORY_BYTES={_MEMORY_END - base}", "-lm", "-Wl,--gc-sections"]
    command += [f"-DIN_OFFSET={Target.IN - base}", f"-DOUT_OFFSET={Target.OUT - base}"]
    command += ["-lstdc++"] * any(source.suffix in CXX_SUFFIXES for source in sources)
    for name, address in field_symbols(configuration.interface):
        command.append(f"-Wl,--defsym={name}=proact_memory+{address - base}")

    def link_into(folder: Path) -> None:
        finished = execute([*command, "-o", folder / "reference"], progress)
        if finished.status:
            raise link_advice.link_error(finished.messages, units, configuration)

    key: list[str | bytes] = [compiler.fingerprint, _HARNESS.read_bytes(), *map(str, command)]
    executable = cache.entry("references", key, link_into, progress) / "reference"
    dependencies = {*given.response_files, *(file for unit in units for file in unit.dependencies)}
    return HostReference(executable, configuration.interface, tuple(sorted(dependencies)))


def _memory_base(interface: Interface) -> int:
    return interface.lowest_address & ~15


def _run(executable: Path, interface: Interface, inputs: Inputs, run_seed: int) -> bytes | None:
    base = _memory_base(interface)
    memory = bytearray(_MEMORY_END - base)
    for address, content in interface.placed(inputs):
        memory[address - base : address - base + len(content)] = content
    try:
        finished = subprocess.run(
            [executable],
            input=struct.pack("<QI", run_seed, expected_notes.wanted()) + memory,
            capture_output=True,
            timeout=_TIME_LIMIT_SECONDS,
            start_new_session=True,  # Ctrl-C is for Ibex Lab to handle
        )
    except subprocess.TimeoutExpired:
        cause = f"The host reference did not end within {_TIME_LIMIT_SECONDS} seconds."
        raise InputError(cause, "Look for an endless loop.") from None
    for noted in finished.stdout[len(memory) :].split(b"\0")[:-1]:
        value, _, name = noted.decode(errors="replace").partition(" ")
        expected_notes.note(name, int(value))
    if finished.returncode in (1, -signal.SIGABRT):
        return None
    if finished.returncode or len(finished.stdout) < len(memory):
        how = signal.strsignal(-finished.returncode) if finished.returncode < 0 else "no output"
        raise InputError(f"The host reference crashed: {how}.", _REMEDY)

    def at(address: int, size: int) -> bytes:
        return finished.stdout[address - base :][:size]

    output = b""
    for field in interface.outputs:
        length = field.max_size
        if field.length_address is not None:
            length = min(length, int.from_bytes(at(field.length_address, 4), "little"))
        output += at(field.address, length)
    return output
