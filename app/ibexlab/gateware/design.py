"""The chip's sources for one core option, as every RTL tool needs them."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path

import pythondata_cpu_ibex

from ibexlab.base import cache, paths
from ibexlab.base.progress import Progress
from ibexlab.chip import views
from ibexlab.chip.core import Core
from ibexlab.chip.extensions import CustomExtension
from ibexlab.gateware import coprocessors, extension_port, firmware, unit_check

_DEFINES = ("SYNTHESIS", "DV_FCOV_DISABLE")
ASSERTION_MACROS = paths.HARDWARE / "rtl" / "ibexlab_assert.svh"
GENERIC_CLOCK_GATE = paths.HARDWARE / "rtl" / "generic" / "ibexlab_clock_gate.sv"

_IBEX = Path(pythondata_cpu_ibex.data_location)
_PRIMITIVES = _IBEX / "vendor" / "lowrisc_ip" / "ip" / "prim" / "rtl"
_COVERAGE_MACROS = _IBEX / "vendor" / "lowrisc_ip" / "dv" / "sv" / "dv_utils"
_PRIMITIVE_PACKAGES = ("prim_cipher_pkg", "prim_secded_pkg", "prim_util_pkg")
_IBEX_MODULES = (
    "pkg",
    "alu",
    "compressed_decoder",
    "controller",
    "core",
    "counter",
    "cs_registers",
    "csr",
    "decoder",
    "ex_block",
    "fetch_fifo",
    "id_stage",
    "if_stage",
    "load_store_unit",
    "multdiv_fast",
    "prefetch_buffer",
    "register_file_fpga",
    "wb_stage",
)


@dataclass(frozen=True)
class Design:
    files: tuple[Path, ...]
    """Packages first. The clock gate is not among them: each platform adds its own."""
    include_dirs: tuple[Path, ...]
    defines: tuple[str, ...]
    hash: str
    """Of the sources of RTL and firmware, as the identity block gives it."""
    probes: tuple[Path, ...] = ()
    """Further files for the simulator alone."""
    own: tuple[CustomExtension, ...] = ()
    """The user's modules among the files."""


def design_for(core: Core, progress: Progress) -> Design:
    probes = (unit_check.checked_probe(core, progress),) if core.coprocessors else ()
    others, ours = _modules(core, progress)
    hashed = design_hash(core, progress)
    packages = {
        "ibexlab_map_pkg.sv": views.systemverilog_package(),
        "ibexlab_config_pkg.sv": _config_package(core, hashed),
        "ibexlab_firmware_pkg.sv": firmware.firmware_package(progress),
    }
    generated = cache.folder_of("packages", packages, progress)
    files = (*others, *(generated / name for name in packages), *ours)
    include_dirs = _PRIMITIVES, _COVERAGE_MACROS, ASSERTION_MACROS.parent
    defines = (*_DEFINES, *extension_port.defines(core), *coprocessors.defines(core))
    return Design(files, include_dirs, defines, hashed, probes, core.custom)


def design_hash(core: Core, progress: Progress) -> str:
    others, ours = _modules(core, progress)
    sources = cache.digest_files([*others, *ours, *sorted(firmware.SOURCES.iterdir())])
    return cache.digest([sources, views.systemverilog_package(), core.name])[:16]


def _modules(core: Core, progress: Progress) -> tuple[list[Path], list[Path]]:
    """Ibex with its extensions, and the chip around it."""
    ibex = [_PRIMITIVES / f"{name}.sv" for name in _PRIMITIVE_PACKAGES]
    ibex += [_IBEX / "rtl" / f"ibex_{name}.sv" for name in _IBEX_MODULES]
    ours = _files_in("rtl") + (_files_in("vector") if core.vector_width else [])
    ours += coprocessors.modules(core, progress)
    instructions = tuple(one for one in core.custom if not one.is_coprocessor)
    return extension_port.extended(ibex, replace(core, custom=instructions), progress), ours


def _files_in(folder: str) -> list[Path]:
    found = (paths.HARDWARE / folder).glob("*.sv")
    return sorted(found, key=lambda file: (not file.stem.endswith("_pkg"), file.name))


def _config_package(core: Core, design_hash: str) -> str:
    return (
        f"// Generated for the core {core.name}.\n"
        "package ibexlab_config_pkg;\n"
        f"  localparam logic [31:0] ConfigCodeBytes = 32'd{core.code_bytes};\n"
        f"  localparam logic [31:0] ConfigDataBytes = 32'd{core.data_bytes};\n"
        f"  localparam logic [31:0] ConfigExtensions = 32'h{core.identity_word:08x};\n"
        f"  localparam logic [63:0] ConfigHash = 64'h{design_hash};\n"
        "endpackage\n"
    )
