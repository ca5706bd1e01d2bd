"""Linking objects into a program that fits the chip."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from ibexlab import paths
from ibexlab.chip.core import Core
from ibexlab.chip.memory_map import Target
from ibexlab.errors import InputError
from ibexlab.progress import Progress
from ibexlab.toolchain.bounded import run_compiler
from ibexlab.toolchain.elf import Elf, read_elf
from ibexlab.toolchain.program import ELF, Description

_SMALLEST_STACK = 256
_STACK_ALIGNMENT = 16
_EXTRAS = """\
    .section .bss.proact_heap, "aw", @nobits
    .balign 8
    .globl proact_heap, proact_heap_end
proact_heap:
    .fill {heap_bytes}
proact_heap_end:
    .section .ibexlab, ""
    .incbin "description.json"
"""


class LinkError(Exception):
    def __init__(self, output: str) -> None:
        self.output = output


def link(
    command: Sequence[str | Path],
    description: Description,
    core: Core,
    cwd: Path,
    into: Path,
    progress: Progress,
) -> None:
    """Run `command`, a compiler with flags and objects, so that it leaves program.elf in `into`."""
    (into / "description.json").write_text(description.encode())
    (into / "extras.s").write_text(_EXTRAS.format(heap_bytes=description.heap_bytes))

    def link_with(data_start: int, stack_top: int) -> None:
        ours: list[str | Path] = [f"-march={core.link_isa}", "-nostartfiles", "-Wl,--gc-sections"]
        ours += [f"-Wl,--defsym=proact_data_start={data_start:#x}"]
        ours += [f"-Wl,--defsym=proact_stack_top={stack_top:#x}", "-T", paths.RUNTIME / "link.ld"]
        ours += ["-g0", "-I", into, into / "extras.s", "-lm", "-o", into / ELF]
        if any(str(word).startswith("-flto") for word in command):
            ours.append("-misa-spec=2.2")  # code is made now; this edition's RV32I includes CSRs
        finished = run_compiler([*command, *ours], cwd, cwd, progress)
        if finished.status:
            raise LinkError(finished.messages)

    link_with(Target.DATA, Target.DATA)
    link_with(*_placement(read_elf(into / ELF), description, core))


def _placement(trial: Elf, description: Description, core: Core) -> tuple[int, int]:
    """Where data starts and where the stack begins, from a trial link at the bottom."""
    code = [section for section in trial.sections if section.address < Target.DATA]
    code_bytes = max(section.address + section.size for section in code) - Target.CODE
    if code_bytes > core.code_bytes:
        raise InputError(
            f"The program is {code_bytes - core.code_bytes} bytes too large for code memory: it "
            f"needs {code_bytes} of {core.code_bytes}.",
            'Unroll less, or optimise for size with flags = ["-Os"] in experiment.toml. '
            "The core option code256k gives more memory.",
        )

    data = [section for section in trial.sections if section not in code]
    alignment = max([_STACK_ALIGNMENT, *(section.alignment for section in data)])
    data_bytes = trial.symbols["proact_data_end"] - Target.DATA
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
