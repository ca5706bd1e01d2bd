"""The native model of the target, and each extension's module, as libraries built on first use."""

from __future__ import annotations

import platform
import re
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from ibexlab.base import cache, files, paths
from ibexlab.base.errors import InputError, ToolError
from ibexlab.base.progress import Progress
from ibexlab.base.threads import map_side_by_side
from ibexlab.base.tools import HOST_CXX, VERILATOR, execute, output_of
from ibexlab.chip.core import Core
from ibexlab.chip.extensions import CustomExtension
from ibexlab.gateware.design import ASSERTION_MACROS
from ibexlab.gateware.verilate import verilator_version
from ibexlab.toolchain.compiler import map_folder

SOURCES = paths.HARDWARE / "model"

_LIBRARY = "library.so"
_REPLAY = paths.HARDWARE / "replay"
_OBSERVERS = [paths.HARDWARE / "sim" / name for name in ("observers.cpp", "observers.h", "wires.h")]
_MODULE_WRAPPER = "module.cpp"
_EXTENSIONS = paths.HARDWARE / "extensions"
_FLAGS = (
    *("-std=c++17", "-fPIC", "-fvisibility=hidden", "-fno-stack-protector"),
    # Without the instruction that counts bits, the probe has a quarter of its speed.
    *["-mpopcnt"] * (platform.machine() == "x86_64"),
)
_OPTIMISED = (
    *("-O2", "-fno-tree-vectorize", "-fno-devirtualize"),  # these two only cost time here
    *("-fno-gcse", "-fno-crossjumping"),  # or GCC merges the actions' jumps into one
)
_VERILATOR_OPTIONS = ("--cc", "--prefix", "Vmodule", "-Wno-fatal", "-O3", "--x-assign", "fast")

# What may make a module's result depend on more than its inputs. Suspicion is enough, since the
# RTL is right for any module.
_STATEFUL_TEXT = re.compile(
    r"\balways_(?:ff|latch)\b|\binitial\b|\bstatic\b|\blint_off\b|@(?!\s*\(?\s*\*)|`include\b|\"DPI"
    r"|\$(?!(?:un)?signed|bits|clog2|countones|countbits|onehot0?|size|left|right|low|high)\w+"
)
_STATEFUL_WARNING = re.compile(
    r"%Warning-(LATCH|UNOPTFLAT|ALWCOMBORDER|UNDRIVEN|COMBDLY|MULTIDRIVEN)"
)
_COMMENT = re.compile(r"(?://|/\*)(?!\s*verilator)(?:(?<=//)[^\n]*|(?<=/\*).*?\*/)", re.DOTALL)
_WHY_NOT = "why-not"


class NotModelledError(InputError):
    """The model cannot do this exactly, and the RTL can."""

    def __init__(self, reason: str) -> None:
        super().__init__(f"The model cannot run this: {reason}.", "Use the target sim or rtl.")
        self.reason = reason


def model_library(progress: Progress, sources: Path = SOURCES) -> Path:
    """One library serves every core: sizes and extensions are given when a chip is made."""
    inputs = _model_inputs(sources, progress)

    def build_into(folder: Path) -> None:
        progress.step("Building the model")
        progress.note("Building the model of the chip. This takes a few seconds, once.")
        # Those that hold the interpreter take longest, so they start first.
        units = [file for file in inputs if file.suffix == ".cpp"]
        units.sort(key=lambda unit: not unit.match("run_*"))
        _link(_objects_of(units, inputs, folder, progress), folder, progress)

    key = [HOST_CXX.fingerprint(), cache.digest_files(inputs), *_FLAGS, *_OPTIMISED]
    return cache.entry("models", key, build_into, progress) / _LIBRARY


def replay_library(progress: Progress) -> Path:
    """The model, and what replays its runs. A first run need not wait for that part."""
    model, own = model_library(progress).parent, sorted(_REPLAY.iterdir())

    def build_into(folder: Path) -> None:
        progress.step("Building the replay")
        units = [file for file in own if file.suffix == ".cpp"]
        objects = _objects_of(units, [*_model_inputs(SOURCES, progress), *own], folder, progress)
        _link([*objects, *sorted(model.glob("*.o"))], folder, progress)

    key = [model.name, cache.digest_files(own)]
    return cache.entry("replays", key, build_into, progress) / _LIBRARY


def _model_inputs(sources: Path, progress: Progress) -> list[Path]:
    inputs = [file for file in sorted(sources.iterdir()) if file.name != _MODULE_WRAPPER]
    return [*inputs, *_OBSERVERS, map_folder(progress) / "proact_map.h"]


def _objects_of(
    units: Sequence[Path], inputs: Sequence[Path], folder: Path, progress: Progress
) -> list[Path]:
    """Compiled side by side with all `inputs`, and left in `folder`."""
    with files.scratch_folder() as scratch:
        _copy(inputs, scratch)
        objects = _compile([scratch / unit.name for unit in units], scratch, _OPTIMISED, progress)
        _copy(objects, folder)
    return [folder / made.name for made in objects]


def module_libraries(core: Core, progress: Progress) -> dict[str, Path]:
    """A library for each of the core's extensions. Raises NotModelledError if one holds state."""
    if core.units:
        raise NotModelledError(f"{core.units[0]} holds state")
    for custom in core.custom:
        if found := _STATEFUL_TEXT.search(_COMMENT.sub("", custom.source)):
            raise NotModelledError(f"{custom.file.name} has '{found[0]}', and so may hold state")
    own = {custom.name: custom for custom in core.custom}
    names = core.extension_names
    built = map_side_by_side(
        lambda name: _module(name, own.get(name), progress), names, "", progress.quiet()
    )
    return dict(zip(names, built, strict=True))


def _module(name: str, custom: CustomExtension | None, progress: Progress) -> Path:
    top = f"ibexlab_ext_{name}"
    source = custom.source if custom else (_EXTENSIONS / f"{top}.sv").read_text()
    inputs = [
        _EXTENSIONS / "ibexlab_ext_pkg.sv",
        SOURCES / _MODULE_WRAPPER,
        SOURCES / "extensions.h",
        ASSERTION_MACROS,
    ]

    def build_into(folder: Path) -> None:
        progress.step(f"Building the extension {name}")
        verilator_version()
        with files.scratch_folder() as scratch:
            _copy(inputs, scratch)
            (scratch / f"{top}.sv").write_bytes(source.encode(errors="surrogateescape"))
            command: list[str | Path] = [VERILATOR.find(), *_VERILATOR_OPTIONS, "-Wwarn-UNDRIVEN"]
            command += ["--Mdir", ".", "--top-module", top, inputs[0].name, f"{top}.sv"]
            finished = execute(command, progress, cwd=scratch)
            if custom and (why_not := _why_not(finished.status, finished.messages, scratch)):
                (folder / _WHY_NOT).write_text(why_not)
                return
            if finished.status:
                raise ToolError(f"Verilator failed on {top}:\n{finished.messages}")
            # As one unit, so that the compiler can put the module's logic into its caller.
            parts = [*sorted(scratch.glob("Vmodule*.cpp")), scratch / _MODULE_WRAPPER]
            (unit := scratch / "all.cpp").write_text(
                "".join(f'#include "{part.name}"\n' for part in parts)
            )
            objects = _compile([unit], scratch, ["-O2", *_verilator_includes()], progress)
            _link([*objects, *_verilator_runtime(progress)], folder, progress)

    key = [*_tools(), cache.digest_files(inputs), top, source, *_FLAGS, *_VERILATOR_OPTIONS]
    folder = cache.entry("modules", key, build_into, progress)
    if custom and (folder / _WHY_NOT).exists():
        raise NotModelledError(f"{custom.file.name} {(folder / _WHY_NOT).read_text()}")
    return folder / _LIBRARY


def _why_not(status: int, messages: str, generated: Path) -> str | None:
    if status:
        return "is not accepted by Verilator on its own"
    if found := _STATEFUL_WARNING.search(messages):
        return f"gets Verilator's warning {found[1]}, and so may hold state"
    ports = re.findall(r"VL_(\w+)\(&(\w+),(\d+),0\)", (generated / "Vmodule.h").read_text())
    wanted = {("IN", name, "31") for name in ("instr_i", "rs1_i", "rs2_i")}
    if set(ports) != wanted | {("OUT8", "match_o", "0"), ("OUT", "result_o", "31")}:
        return "does not have exactly the five ports of the starter"
    return None


def _verilator_runtime(progress: Progress) -> list[Path]:
    """Compiled once for all modules. They only use it to start, so it need not be optimised."""

    def build_into(folder: Path) -> None:
        units = [
            _verilator_headers() / f"{name}.cpp" for name in ("verilated", "verilated_threads")
        ]
        _compile(units, folder, _verilator_includes(), progress)

    folder = cache.entry("verilator-runtimes", [*_tools(), *_FLAGS], build_into, progress)
    return sorted(folder.glob("*.o"))


def _tools() -> list[str]:
    return [tool.fingerprint() for tool in (VERILATOR, HOST_CXX)]


def _verilator_headers() -> Path:
    return Path(output_of([VERILATOR.find(), "--getenv", "VERILATOR_ROOT"]).strip()) / "include"


def _verilator_includes() -> list[str]:
    headers = _verilator_headers()
    return [f"-I{headers}", f"-I{headers / 'vltstd'}"]


def _copy(inputs: Iterable[Path], folder: Path) -> None:
    for file in inputs:
        shutil.copyfile(file, folder / file.name)


def _compile(
    units: Sequence[Path], folder: Path, flags: Sequence[str], progress: Progress
) -> list[Path]:
    def compile_one(unit: Path) -> Path:
        output_of([HOST_CXX.find(), *_FLAGS, *flags, "-c", unit], progress, cwd=folder)
        return folder / f"{unit.stem}.o"

    return map_side_by_side(compile_one, units, "", progress.quiet())


def _link(objects: Sequence[Path], folder: Path, progress: Progress) -> None:
    output_of([HOST_CXX.find(), "-shared", "-pthread", *objects, "-o", folder / _LIBRARY], progress)
