"""`ibexlab bitstream` and `ibexlab load`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from ibexlab.base.options import Option, SwitchOption
from ibexlab.base.presentation import Facts
from ibexlab.base.progress import Progress
from ibexlab.cli.command import Report, command
from ibexlab.cli.options import CopyTo, ExtensionsOf, named_core
from ibexlab.gateware.bitstream.boards import BOARDS
from ibexlab.gateware.bitstream.build import Bitstream, build_bitstream
from ibexlab.gateware.bitstream.vivado import BUILD_COMMAND
from ibexlab.measure.options import CoreName
from ibexlab.targets import loading

_BOARD_HELP = " ".join(f"{board.name}: {board.summary}." for board in BOARDS.values())
_RESOURCE_TITLES = {
    "luts": "LUTs",
    "flip_flops": "flip-flops",
    "block_rams": "block RAMs",
    "multipliers": "multipliers",
}


@command
def bitstream(
    board: Annotated[str, typer.Argument(metavar="BOARD", help=_BOARD_HELP)],
    progress: Progress,
    core: CoreName = "ibex",
    experiment: ExtensionsOf = None,
    out: CopyTo = None,
    estimate: Annotated[
        bool, SwitchOption("Without Vivado, count the resources with Yosys.")
    ] = False,
) -> Report:
    built = build_bitstream(board, named_core(core, experiment), out, progress, estimate=estimate)
    manifest = built.manifest.model_dump(mode="json")
    if built.file is None:
        progress.note("Vivado is not on the PATH, so this is a folder to build, not a bitstream.")
    summary = {
        "status": "ok" if built.file else "exported",
        "file": str(built.file) if built.file else None,
        "folder": str(built.folder),
        "fmax_mhz": built.fmax_mhz,
        "resources": manifest["resources"],
        "manifest": manifest,
        "error": None,
    }
    return Report(summary, lambda: [Facts(_describe(built))])


def _describe(built: Bitstream) -> list[tuple[str, object]]:
    manifest = built.manifest
    rows: list[tuple[str, object]] = [
        ("board", f"{manifest.board} ({manifest.part})"),
        ("design", f"{manifest.core}, {manifest.design_hash}"),
    ]
    if built.fmax_mhz:
        rows.append(("clock", f"{manifest.clock_mhz} MHz, of at most {built.fmax_mhz:.1f}"))
    remark = "" if manifest.timing else " (estimate)"
    for name, usage in manifest.resources or ():
        rows.append((_RESOURCE_TITLES[name], f"{usage.used:,} of {usage.available:,}{remark}"))
    if built.file:
        return [*rows, ("file", built.file)]
    advice = f"copy the folder to a machine that has Vivado, and run in it: {BUILD_COMMAND}"
    return [*rows, ("folder", built.folder), ("next", advice)]


@command
def load(
    file: Annotated[
        Path, typer.Argument(metavar="FILE_OR_FOLDER", help="A .bit file, or a build's folder.")
    ],
    progress: Progress,
    target: Annotated[
        str, Option("The way in: jtag or pynq:HOST.", metavar="TARGET")
    ] = loading.JTAG,
) -> Report:
    loaded = loading.load(file, target, progress)
    summary = {"status": "ok", "file": str(loaded.file), "board": loaded.board.name, "error": None}
    rows = [("loaded", loaded.file), ("board", loaded.board.name)]
    return Report(summary, lambda: [Facts(rows)])
