"""A short rehearsal that shows the C++ compiler how the simulator is used.

Compiling a second time with what it has learnt makes the model about half as fast again.
"""

from __future__ import annotations

from pathlib import Path

from ibexlab.base import paths
from ibexlab.base.progress import Progress
from ibexlab.base.tools import HOST_CXX, RISCV_GCC, output_of
from ibexlab.chip import protocol
from ibexlab.chip.memory_map import Controller, Target
from ibexlab.toolchain.compiler import binutil, map_folder

SOURCES = paths.HARDWARE / "sim" / "training"

_RUN_CYCLES = 10_000


def train(library: Path, progress: Progress) -> None:
    """Exercise a library that was built with -fprofile-generate."""
    folder, generated = library.parent, map_folder(progress)

    def run(*command: str | Path) -> None:
        output_of(command, progress, cwd=folder)

    target = ("-march=rv32imc", "-mabi=ilp32", "-O2", "-ffreestanding", "-nostdlib")
    run(RISCV_GCC.find(), *target, "-I", generated, SOURCES / "workload.c", "-o", "workload")
    run(binutil("objcopy"), "-O", "binary", "--only-section=.text", "workload", "workload.bin")

    entry = Controller.CODE + Target.ENTRY - Target.CODE
    commands = [
        *protocol.write(entry, (folder / "workload.bin").read_bytes()),
        protocol.RESTORE,
        protocol.run(0, _RUN_CYCLES, 0),
        *protocol.read(Controller.DATA, 1024),
    ]
    (folder / "request.bin").write_bytes(b"".join(command.request for command in commands))
    run(HOST_CXX.find(), "-I", generated, SOURCES / "replay.cpp", library, "-o", "replay")
    run(folder / "replay", "request.bin")
