"""Checks that everything Ibex Lab needs is installed and works."""

from __future__ import annotations

import shutil
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass

from ibexlab.base import paths
from ibexlab.base.errors import CancelledError, IbexLabError, ToolError
from ibexlab.base.progress import Progress
from ibexlab.base.tools import (
    GDB,
    HOST_CXX,
    MAKE,
    SREC_CAT,
    SSH,
    WINDOW_REMEDY,
    Tool,
    execute,
    output_of,
)
from ibexlab.gateware.verilate import verilator_version
from ibexlab.gateware.yowasp import YOSYS
from ibexlab.measure.session import Session
from ibexlab.toolchain.clang import installed_clang
from ibexlab.toolchain.compiler import find_compiler

# Qt's plug-in for X11 links to every library that the window needs.
_QT_PROBE = """
import ctypes, PySide6.QtWidgets
from PySide6.QtCore import QLibraryInfo
ctypes.CDLL(QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath) + "/platforms/libqxcb.so")
print("PySide6", PySide6.__version__)
"""


@dataclass(frozen=True)
class Check:
    name: str
    ok: bool
    detail: str
    remedy: str = ""
    required: bool = True
    """False for what only some uses need."""


def examine(progress: Progress) -> list[Check]:
    def check(name: str, probe: Callable[[], str], *, required: bool = True) -> Check:
        progress.step(f"Checking: {name}")
        try:
            return Check(name, True, probe(), required=required)
        except CancelledError:
            raise
        except IbexLabError as error:
            return Check(name, False, error.cause, error.remedy, required)

    def compiler() -> str:
        found = find_compiler(progress)
        return f"{found.version}, {found.c_library}"

    checks = [
        check("Cache", _cache),
        check("RISC-V compiler", compiler),
        check("SRecord", lambda: _version(SREC_CAT)),
        check("Verilator", verilator_version),
        check("C++ compiler", lambda: _version(HOST_CXX)),
        check("Make", lambda: _version(MAKE)),
    ]
    if all(done.ok for done in checks):
        checks.append(check("A run on the simulator", lambda: _trial_run(progress)))
    optional = {
        "Window libraries": _qt,
        "GDB, for the debugger": lambda: _version(GDB),
        "clang, as a second compiler": lambda: installed_clang(progress).version,
        "SSH client, for a PYNQ": lambda: str(SSH.find()),
        "Yosys, for area and bitstreams": YOSYS.version,
    }
    return [*checks, *(check(name, probe, required=False) for name, probe in optional.items())]


def _version(tool: Tool) -> str:
    return output_of([tool.find(), "--version"]).splitlines()[0]


def _cache() -> str:
    folder = paths.cache_dir()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        remedy = "Set IBEXLAB_CACHE to a folder that you can write to."
        raise ToolError(f"Cannot write to {folder}: {error.strerror}.", remedy) from error
    # Not its size: adding up a well-used cache takes half a minute.
    return f"{folder}, with {shutil.disk_usage(folder).free / 1e9:,.1f} GB free"


def _trial_run(progress: Progress) -> str:
    with Session(paths.STARTERS / "c", progress=progress) as session:
        result = session.run()
    if not result.passed:
        remedy = "Run 'ibexlab cache --clear' and try again."
        raise ToolError(f"The C starter gave a wrong result ({result.status}).", remedy)
    return f"design {result.provenance.design_hash}"


def _qt() -> str:
    """In a process of its own, because nothing but the window may load Qt."""
    finished = execute([sys.executable, "-c", _QT_PROBE])
    if finished.status:
        last_line = finished.messages.strip().rpartition("\n")[2]
        raise ToolError(last_line or "Qt crashes as it is loaded.", WINDOW_REMEDY)
    return finished.stdout.decode().strip()
