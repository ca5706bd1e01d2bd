"""The chip as a shared library, built by Verilator on first use."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from ibexlab.base import cache, files, paths
from ibexlab.base.errors import ToolError
from ibexlab.base.progress import Progress
from ibexlab.base.threads import processors
from ibexlab.base.tools import HOST_CXX, MAKE, VERILATOR, output_of
from ibexlab.chip.core import Core
from ibexlab.gateware import training
from ibexlab.gateware.design import ASSERTION_MACROS, GENERIC_CLOCK_GATE, Design, design_for
from ibexlab.gateware.mistakes import blamed
from ibexlab.gateware.unit_check import UNROLLING
from ibexlab.toolchain.compiler import map_folder

WaveFormat = Literal["vcd", "fst"]

OLDEST_VERSION = (5, 6)
ASSERTIONS = "IBEXLAB_ASSERTIONS"
"""If this variable names a file, simulators check the RTL's assertions and list failures there."""
ASSERTION_OPTIONS = ("--assert", f"-D{ASSERTIONS}", "-CFLAGS", "-DVL_USER_STOP")

_STEP = "Building the simulator"
_LIBRARY = "chip.so"
_HARNESS = paths.HARDWARE / "sim"
_TOP = _HARNESS / "ibexlab_sim.sv"
_MAP = "proact_map.h"
_WAIVERS = paths.HARDWARE / "lint" / "waivers.vlt"
_ASSERTION_REPORTER = paths.HARDWARE / "lint" / "assertions.cpp"
_OPTIONS = (
    *("--cc", "--exe", "--prefix", "Vchip", "-o", _LIBRARY, "-Wno-fatal"),
    *("-O3", "--x-assign", "fast", "--x-initial", "unique", "--timescale", "1ns/1ns"),
    *("-CFLAGS", "-fPIC -fvisibility=hidden -fno-stack-protector", "-LDFLAGS", "-shared"),
)
_TRACING = {None: (), "vcd": ("--trace",), "fst": ("--trace-fst",)}
_FST_HEADERS = {"zlib.h": "zlib1g-dev", "lz4.h": "liblz4-dev"}


def source_arguments(
    design: Design, clock_gate: Sequence[Path] = (GENERIC_CLOCK_GATE,)
) -> list[str | Path]:
    """How Verilator reads the design, for building and for linting."""
    return [
        *("--top-module", _TOP.stem, _WAIVERS),
        *(f"-D{name}" for name in design.defines),
        *(f"-I{folder}" for folder in design.include_dirs),
        *design.files,
        *design.probes,
        *clock_gate,
        _TOP,
    ]


def verilator_version() -> str:
    """The installed version. Raises ToolError if it is too old."""
    text = output_of([VERILATOR.find(), "--version"])
    found = re.search(r"(\d+)\.(\d+)", text)
    if not found or (int(found[1]), int(found[2])) < OLDEST_VERSION:
        raise ToolError(
            f"{text.strip()} is too old: the chip needs Verilator 5.006 or later.",
            "Debian 12 and Ubuntu 24.04 have one, and so has conda-forge.",
        )
    return found[0]


def simulator_name(progress: Progress) -> str:
    """For a result's provenance. It is cached, so that a run starts no process for it."""

    def ask_into(folder: Path) -> None:
        (folder / "name").write_text(f"Verilator {verilator_version()}")

    entry = cache.entry("verilators", [VERILATOR.fingerprint()], ask_into, progress)
    return (entry / "name").read_text()


def simulator_library(
    core: Core,
    waves: WaveFormat | None,
    progress: Progress,
    clock_gate: Sequence[Path] = (GENERIC_CLOCK_GATE,),
) -> Path:
    """`clock_gate` may name a board's gate, along with models of the cells that it uses."""
    tools = [tool.fingerprint() for tool in (VERILATOR, HOST_CXX)]
    design = design_for(core, progress)
    harness = sorted(file for file in _HARNESS.iterdir() if file.is_file())
    options = [*_OPTIONS, *_TRACING[waves], *(UNROLLING if core.own_coprocessor else ())]
    if checking := bool(os.environ.get(ASSERTIONS)):
        harness.append(_ASSERTION_REPORTER)
        options += ASSERTION_OPTIONS

    def build_into(folder: Path) -> None:
        progress.step(_STEP, 0, 4)
        progress.note(f"Building {core.name} from the RTL. This takes about half a minute, once.")
        verilator_version()
        # Make cannot cope with spaces in paths, which the cache and the checkout may have.
        with files.scratch_folder() as scratch:
            for file in harness:
                shutil.copyfile(file, scratch / file.name)
            shutil.copyfile(map_folder(progress) / _MAP, scratch / _MAP)
            sources = [file.name for file in harness if file.suffix == ".cpp"]
            verilate: list[str | Path] = [VERILATOR.find(), *options, "--no-MMD", "--Mdir", "."]
            try:
                output_of(
                    [*verilate, *source_arguments(design, clock_gate), *sources],
                    progress,
                    cwd=scratch,
                )
            except ToolError as error:
                raise blamed(error, core.custom) or error from None
            progress.step(_STEP, 1, 4)
            if waves:
                _make(scratch, "-O1", progress)  # writing the file takes the time here
            elif checking and (core, tuple(clock_gate)) != (Core(), (GENERIC_CLOCK_GATE,)):
                # The tests use many chips, each briefly. This takes a third of the processor time.
                _make(scratch, "-O1", progress, "VM_PARALLEL_BUILDS=0", "OPT_GLOBAL=-O0")
            else:
                _make_with_training(scratch, progress)
            shutil.copyfile(scratch / _LIBRARY, folder / _LIBRARY)

    inputs = [*design.files, *design.probes, ASSERTION_MACROS, *clock_gate, *harness]
    inputs += sorted(training.SOURCES.iterdir())
    key = [*tools, cache.digest_files(inputs), *options]
    return cache.entry("simulators", key, build_into, progress) / _LIBRARY


def _make(folder: Path, optimisation: str, progress: Progress, *variables: str) -> None:
    command: list[str | Path] = [MAKE.find(), f"-j{processors()}", "-f", "Vchip.mk"]
    command += [f"OPT_FAST={optimisation}", "OPT_GLOBAL=-O2", "OBJCACHE=", "VM_PARALLEL_BUILDS=1"]
    # Not the tools that Verilator itself was built with: in conda-forge's, they have other names
    # and another C++ library than the compiler of the training run.
    compiler = HOST_CXX.find().name
    command += [f"CXX={compiler}", f"LINK={compiler}", "AR=ar"]
    try:
        output_of([*command, *variables], progress, cwd=folder)
    except ToolError as error:
        for header, package in _FST_HEADERS.items():
            if f"{header}: No such file" in error.cause:
                raise ToolError(
                    f"This Verilator needs {header} to write FST files.",
                    f"Write a .vcd file, or install it with: sudo apt-get install {package}",
                ) from error
        raise


def _make_with_training(folder: Path, progress: Progress) -> None:
    _make(folder, "-O2 -fprofile-generate", progress, "USER_LDFLAGS=-fprofile-generate")
    progress.step(_STEP, 2, 4)
    training.train(folder / _LIBRARY, progress)
    for counts in folder.glob("*.gcda"):
        counts.with_suffix(".o").unlink()
    progress.step(_STEP, 3, 4)
    trained = "-O2 -fprofile-use -fprofile-partial-training -flto=auto -fno-plt"
    # The model's functions are large, and each is called from one place.
    trained += " --param=large-function-insns=100000 --param=large-stack-frame=100000"
    _make(folder, trained, progress, f"USER_LDFLAGS={trained}")
