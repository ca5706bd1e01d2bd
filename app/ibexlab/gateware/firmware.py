"""The controller's firmware, as the contents of its ROM."""

from __future__ import annotations

import struct
from pathlib import Path

from ibexlab.base import cache, paths
from ibexlab.base.progress import Progress
from ibexlab.base.tools import RISCV_GCC, output_of
from ibexlab.chip.core import Core
from ibexlab.toolchain.compiler import binutil, map_folder

SOURCES = paths.HARDWARE / "controller"

_FLAGS = (
    "-mabi=ilp32",
    "-O2",
    "-ffreestanding",
    "-fno-jump-tables",  # the firmware cannot read its own ROM
    "-fno-tree-switch-conversion",
    "-msmall-data-limit=0",
    "-nostdlib",
    "-Wall",
    "-Wextra",
    "-Wl,--no-check-sections",  # ROM and RAM both start at zero
)


def firmware_image(progress: Progress) -> bytes:
    """The content of the ROM, whose size is a power of two."""
    sources = sorted(SOURCES.iterdir())
    generated = map_folder(progress)

    def compile_into(folder: Path) -> None:
        command: list[str | Path] = [RISCV_GCC.find(), f"-march={Core().compile_isa}", *_FLAGS]
        command += ["-I", generated, "-L", generated, "-T", SOURCES / "link.ld"]
        command += [file for file in sources if file.suffix in (".c", ".S")]
        output_of([*command, "-o", "firmware.elf"], progress, cwd=folder)
        extract = ["-O", "binary", "--only-section=.text", "firmware.elf", "firmware.bin"]
        output_of([binutil("objcopy"), *extract], progress, cwd=folder)

    key = [RISCV_GCC.fingerprint(), generated.name, cache.digest_files(sources), *_FLAGS]
    image = (cache.entry("firmware", key, compile_into, progress) / "firmware.bin").read_bytes()
    return image.ljust(1 << (len(image) - 1).bit_length(), b"\0")


def firmware_package(progress: Progress) -> str:
    """The firmware as a SystemVerilog package."""
    image = firmware_image(progress)
    words = ",\n".join(f"    32'h{word:08x}" for (word,) in struct.iter_unpack("<I", image))
    return (
        "// Generated from hw/controller.\n"
        "package ibexlab_firmware_pkg;\n"
        f"  localparam int FirmwareWords = {len(image) // 4};\n"
        f"  localparam logic [31:0] Firmware[FirmwareWords] = '{{\n{words}\n  }};\n"
        "endpackage\n"
    )
