"""The Vivado flow: a folder that holds all it needs, and a batch run in that folder."""

from __future__ import annotations

import json
import re
import shutil
from pathlib import Path

from ibexlab.base import cache, files, paths
from ibexlab.base.errors import ToolError
from ibexlab.base.progress import Progress
from ibexlab.base.tools import Tool, execute
from ibexlab.gateware.bitstream.boards import Board
from ibexlab.gateware.bitstream.manifest import (
    BITSTREAM,
    HANDOFF,
    BuildOutcome,
    Resources,
    TimingClosure,
    Utilization,
)
from ibexlab.gateware.sources import INCLUDE_FOLDER, Sources

VIVADO = Tool("Vivado", ("vivado",), "")
BUILD_COMMAND = "vivado -mode batch -source build.tcl"
RESULTS = "results.json"
REPORTS = ("timing.rpt", "utilization.rpt")

_LOG = "vivado.log"


def is_installed() -> bool:
    return shutil.which("vivado") is not None


def fingerprint(board: Board) -> list[str]:
    """What besides the sources decides the result."""
    scripts = cache.digest_files(board.files(".tcl", ".xdc"))
    return [VIVADO.fingerprint() if is_installed() else "", scripts]


def export(board: Board, sources: Sources, folder: Path) -> None:
    """Fill a folder in which BUILD_COMMAND works, on any machine that has Vivado."""
    sources.copy_to(folder)
    for file in board.files(".tcl", ".xdc"):
        shutil.copyfile(file, folder / file.name)
    settings = {
        "part": [board.fpga.part],
        "clock_mhz": [str(board.clock_mhz)],
        "top": [sources.top],
        "defines": list(sources.defines),
        "include_dir": [INCLUDE_FOLDER],
        "headers": [f"{INCLUDE_FOLDER}/{file.name}" for file in sources.headers],
        "modules": sources.module_names,
        "constraints": [file.name for file in board.files(".xdc")],
    }
    lines = [f"# Generated for {board.name}. Paths are relative to this file."]
    for name, words in settings.items():
        value = words[0] if len(words) == 1 else "{\n    " + "\n    ".join(words) + "\n}"
        lines.append(f"set design({name}) {value}")
    (folder / "design.tcl").write_text("\n".join(lines) + "\n")


def build(board: Board, sources: Sources, folder: Path, progress: Progress) -> BuildOutcome:
    progress.step("Running Vivado")
    progress.note("Building with Vivado. This takes several minutes.")
    export(board, sources, folder)
    # Vivado cannot cope with every character that the path of the cache may have.
    with files.scratch_folder() as scratch:
        export(board, sources, scratch)
        remedy = f"Its log and reports are in {_failure_folder()}."
        try:
            run_script(Path("build.tcl"), [], scratch, remedy, progress)
        except ToolError:
            _keep_evidence(scratch)
            raise
        for product in (BITSTREAM, HANDOFF, RESULTS, *REPORTS, _LOG):
            if (scratch / product).exists():
                shutil.copyfile(scratch / product, folder / product)
    return _outcome_in(folder, board)


def run_script(
    script: Path, arguments: list[str], folder: Path, remedy: str, progress: Progress
) -> None:
    command: list[str | Path] = [VIVADO.find(), "-mode", "batch", "-nojournal", "-source", script]
    if arguments:
        command += ["-tclargs", *arguments]
    finished = execute(command, progress, cwd=folder)
    if finished.status:
        output = finished.stdout.decode(errors="replace").splitlines()
        errors = [line for line in output if line.startswith("ERROR")]
        lines = [*errors[:10], *finished.messages.splitlines()[:10]] or output[-20:]
        raise ToolError("\n".join(["Vivado failed:", *lines]), remedy)


def _failure_folder() -> Path:
    return paths.cache_dir() / "last-vivado-failure"


def _keep_evidence(scratch: Path) -> None:
    kept = _failure_folder()
    shutil.rmtree(kept, ignore_errors=True)
    kept.mkdir(exist_ok=True)
    for pattern in (_LOG, *REPORTS, "project/*.runs/*/runme.log"):
        for file in scratch.glob(pattern):
            copy = kept / file.relative_to(scratch)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)


def _outcome_in(folder: Path, board: Board) -> BuildOutcome:
    if not (folder / RESULTS).exists():
        raise ToolError("Vivado ended without an error, but did not finish the build.")
    results = json.loads((folder / RESULTS).read_text())
    setup, hold = results["setup_slack_ns"], results["hold_slack_ns"]
    fmax = 1000 / (1000 / board.clock_mhz - setup)
    return BuildOutcome(
        tools={"vivado": results["vivado"]},
        resources=_resources_in((folder / "utilization.rpt").read_text(errors="replace")),
        timing=TimingClosure(fmax_mhz=round(fmax, 2), setup_slack_ns=setup, hold_slack_ns=hold),
    )


def _resources_in(report: str) -> Resources | None:
    """None for a report laid out in a way not known here: that is no reason to lose a build."""
    rows = {
        "luts": "Slice LUTs",
        "flip_flops": "Slice Registers",
        "block_rams": "Block RAM Tile",
        "multipliers": "DSPs",
    }
    usage = {}
    for name, title in rows.items():
        # Used, some columns that differ between releases, available, percentage.
        row = rf"^\| {title}\*? +\| +([\d.]+) \|.*\| +(\d+) \| +<?[\d.]+ \|$"
        if not (found := re.search(row, report, re.MULTILINE)):
            return None
        usage[name] = Utilization(used=json.loads(found[1]), available=int(found[2]))
    return Resources(**usage)
