"""Linking objects into a program that fits the chip.

Where data starts depends on its size, which only a link shows. The linker script estimates the
place in its own passes, and for most programs that one link is final. `_placement` has the last
word: if it differs, or there is a reason to look at the relocations, the program is linked again.
"""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ibexlab.base import paths
from ibexlab.base.errors import InputError
from ibexlab.base.progress import Progress
from ibexlab.chip.core import Core
from ibexlab.chip.memory_map import Target
from ibexlab.toolchain import elf, own_functions
from ibexlab.toolchain.bounded import run_compiler
from ibexlab.toolchain.elf import Elf, read_elf
from ibexlab.toolchain.objects import Unit, UnitCompiler
from ibexlab.toolchain.own_functions import DefinedSymbol
from ibexlab.toolchain.program import ELF, Description

_SMALLEST_STACK = 256
_STACK_ALIGNMENT = 16
_FOR_LLD = ("-nostdlib", "-lc", "-lgcc", "-Wl,-z,norelro,--error-limit=0")
_EXTRAS = """\
    .file "extras.s"
    .section .bss.proact_heap, "aw", @nobits
    .balign 8
    .globl proact_heap, proact_heap_end
proact_heap:
    .fill {heap_bytes}
proact_heap_end:
    .section .ibexlab, ""
    .byte {description}
"""


class LinkError(Exception):
    def __init__(self, output: str, units: Sequence[Unit]) -> None:
        self.output = output
        self.units = units


@dataclass(frozen=True)
class TrialLink:
    """A link which shows what the program is made of."""

    linker: Linker
    """With the objects and flags that the final link must have."""
    elf: Elf
    messages: str
    inputs: list[Path]
    """The user's files that the linker read."""
    definitions: list[DefinedSymbol]
    final_for: Description | None
    """The one in it, unless it was made only to be inspected."""


@dataclass(frozen=True)
class Linker:
    unit_compiler: UnitCompiler
    runtime: Sequence[Path]
    units: Sequence[Unit]
    flags: Sequence[str]
    core: Core
    progress: Progress
    mended: frozenset[Path] = frozenset()
    """The sources that have been compiled again, for the sake of their own memset or the like."""

    def trial(self, description: Description, into: Path) -> TrialLink:
        if self.unit_compiler.compiler.llvm:  # lld makes no such estimate
            return self._inspected(description, into)
        with contextlib.suppress(LinkError):  # the other link reports it, free of any estimate
            trial = self._traced(description, into, inspect=False)
            if _is_settled(trial.elf) and not (trial.elf.unloaded or self._own(trial.definitions)):
                return trial
        return self._inspected(description, into)

    def finish(self, trial: TrialLink, description: Description, into: Path) -> None:
        """Leave program.elf in `into`, where `trial` was made."""
        data, stack = _placement(trial.elf, description, self.core)
        placed = (
            trial.elf.symbols.get("proact_data_start"),
            trial.elf.symbols.get("proact_stack_top"),
        )
        if trial.final_for != description or placed != (data, stack):
            self._run(description, into, [_place_at(data, stack)])

    def link_like(self, linked: Elf, description: Description, into: Path) -> None:
        """Leave program.elf in `into`, with its data and stack where `linked` has them."""
        data, stack = (linked.symbols[name] for name in ("proact_data_start", "proact_stack_top"))
        self._run(description, into, [_place_at(data, stack)])

    def _inspected(self, description: Description, into: Path) -> TrialLink:
        trial = self._traced(description, into, inspect=True)
        _check_references(trial.elf, into / ELF)
        mended = self._with_own_functions(trial.definitions, trial.elf, into / ELF)
        return trial if mended is self else mended._inspected(description, into)

    def _traced(self, description: Description, into: Path, *, inspect: bool) -> TrialLink:
        """To `inspect`, link at the bottom of data memory and keep the relocations."""
        rule = into / "inputs.d"
        # Only the trace has the members of a thin archive, and only the rule has the scripts.
        asked = ["-Wl,--trace,--trace", "-Xlinker", f"--dependency-file={rule}"]
        if inspect:
            asked += ["-Wl,--emit-relocs", _place_at(Target.DATA, Target.DATA)]
        trace, messages = self._run(description, into, asked)
        names = re.findall(r"^(.+):$", os.fsdecode(rule.read_bytes()), re.MULTILINE)
        rule.unlink()
        compiler, folder = self.unit_compiler.compiler, self.unit_compiler.folder
        inputs = compiler.users_files([*names, *trace.splitlines()], folder)
        inputs = [file for file in inputs if not file.is_relative_to(into)]

        objects = [unit.object for unit in self.units]
        defined = own_functions.definitions([*objects, *inputs], self.progress)
        final_for = None if inspect else description
        return TrialLink(self, read_elf(into / ELF), messages, inputs, defined, final_for)

    def _own(self, defined: list[DefinedSymbol]) -> set[str]:
        return {one.name for one in defined} & self.unit_compiler.compiler.built_in_functions

    def _with_own_functions(self, defined: list[DefinedSymbol], linked: Elf, path: Path) -> Linker:
        """See toolchain.own_functions. This very linker if there is nothing to mend."""
        own = self._own(defined)
        if not own or self.unit_compiler.compiler.llvm:
            return self
        if self.unit_compiler.optimises_at_link:
            kept = [f"-u{name}" for name in sorted(own & linked.symbols.keys())]
            if not set(kept) <= set(self.flags):
                return replace(self, flags=[*self.flags, *kept])
        circular = own_functions.calling_themselves(path, own)
        faulty = {one.file for one in defined if one.name.partition(".")[0] in circular}
        as_written = self.unit_compiler.with_flags(*own_functions.AS_WRITTEN)
        sources = {unit.source for unit in self.units if unit.object in faulty} - self.mended
        units = [as_written.compile(u.source) if u.source in sources else u for u in self.units]
        return replace(self, units=units, mended=self.mended | sources) if sources else self

    @property
    def _objects(self) -> list[str | Path]:
        """Libraries come last and in a group, so that their order does not matter."""
        objects = [unit.object for unit in self.units if unit.object.suffix != ".a"]
        libraries = [unit.object for unit in self.units if unit.object.suffix == ".a"]
        group: list[str | Path] = ["-Wl,--start-group", *libraries, "-Wl,--end-group"]
        return [*objects, *(group if libraries else [])]

    def _run(self, description: Description, into: Path, more: Sequence[str]) -> tuple[str, str]:
        text = ",".join(map(str, description.encode().encode()))
        extras = _EXTRAS.format(heap_bytes=description.heap_bytes, description=text)
        (into / "extras.s").write_text(extras)
        compiler, folder = self.unit_compiler.compiler, self.unit_compiler.folder
        command: list[str | Path] = [compiler.path, *compiler.library_flags, *self.runtime]
        command += [*self._objects, *self.flags, *more]
        command += [f"-Wl,--defsym=proact_upper_limit={description.interface.lowest_address:#x}"]
        script = paths.RUNTIME / ("link_lld.ld" if compiler.llvm else "link.ld")
        command += ["-nostartfiles", "-Wl,--gc-sections", "-T", script]
        if compiler.llvm:
            command += ["-g0", "-fuse-ld=lld", f"--ld-path={compiler.llvm.lld}", *_FOR_LLD]
        else:
            # In the DWARF 5 of code that is made at the link, addr2line finds no file names. And
            # for several jobs GCC writes the flags into a Makefile, where $(...) would be run.
            command += ["-gdwarf-4", "-flto=1"] if self.unit_compiler.optimises_at_link else ["-g0"]
        command += [into / "extras.s", "-lm", "-o", into / ELF]
        if compiler.llvm and compiler.c_library.startswith("picolibc"):
            # Its libm holds only an empty 64-bit object, which lld refuses. All is in its libc.
            command = [word for word in command if word != "-lm"]
        finished = run_compiler(command, folder, folder, self.progress)
        if finished.status:
            raise LinkError(finished.messages, self.units)
        return os.fsdecode(finished.stdout), finished.messages


def _place_at(data: int, stack: int) -> str:
    return f"-Wl,--defsym=proact_data_start={data:#x},--defsym=proact_stack_top={stack:#x}"


def _alignment(linked: Elf) -> int:
    """Wherever data starts on a multiple of this, it has the same size."""
    of_sections = (s.alignment for s in linked.sections if s.address >= Target.DATA)
    return max(_STACK_ALIGNMENT, linked.symbols.get("proact_data_alignment", 0), *of_sections)


def _is_settled(linked: Elf) -> bool:
    """Whether data lies where the symbols say. The estimate can still move in the last pass."""
    start = linked.symbols.get("proact_data_start")
    addresses = [section.address for section in linked.sections if section.address >= Target.DATA]
    return (
        start is not None and start % _alignment(linked) == 0 and min(addresses or [start]) == start
    )


def _check_references(linked: Elf, path: Path) -> None:
    """A section that the assembler was not told to allocate links without a word, at address 0."""
    for reference in elf.references(path) if linked.unloaded else ():
        if (name := reference.section) in linked.unloaded:
            raise InputError(
                f"The program uses {reference.symbol} in the section {name}, which has no flags "
                "and so is not loaded.",
                f'Write .section {name}, "a" for constants, "aw" for variables or "ax" for code.',
            )


def _placement(trial: Elf, description: Description, core: Core) -> tuple[int, int]:
    """Where data starts and where the stack begins, from a trial link."""
    if not trial.symbols.keys() >= {"proact_data_start", "proact_data_end"}:
        cause = "The flags remove the program's symbols, without which its data cannot be placed."
        raise InputError(cause, "Leave out -s and the like. Symbols take no room on the chip.")
    code = [section for section in trial.sections if section.address < Target.DATA]
    code_bytes = max(section.address + section.size for section in code) - Target.CODE
    if code_bytes > core.code_bytes:
        raise InputError(
            f"The program is {code_bytes - core.code_bytes} bytes too large for code memory: it "
            f"needs {code_bytes} of {core.code_bytes}.",
            'Unroll less, or optimise for size with flags = ["-Os"] in experiment.toml. '
            "The core option code256k gives more memory.",
        )

    alignment = _alignment(trial)
    data_bytes = trial.symbols["proact_data_end"] - trial.symbols["proact_data_start"]
    top = (description.interface.lowest_address - data_bytes) // alignment * alignment
    bottom, end = int(Target.DATA), description.interface.lowest_address
    if Target.DATA + core.data_bytes > Target.HIGH_DATA:
        # The buffers cut this memory in two. The stack gets the upper part, and shares it only
        # with data that is too large for the lower.
        bottom, end = int(Target.HIGH_DATA), Target.DATA + core.data_bytes
        if top >= Target.DATA:
            return top, end
        top = (end - data_bytes) // alignment * alignment
    if (excess := bottom + _SMALLEST_STACK - top) > 0:
        room = end - bottom - _SMALLEST_STACK
        heap = f", a heap of {description.heap_bytes} included" * ("proact_heap" in trial.symbols)
        raise InputError(
            f"The program is {excess} bytes too large for data memory: its constants and variables "
            f"need {data_bytes}{heap}, and fields, buffers and the smallest stack leave {room}.",
            'Shrink a table, or move it to code memory: __attribute__((section(".text.table"))). '
            "The core option data256k gives more memory.",
        )
    return top, top
