"""`ibexlab bitstream` and `ibexlab load`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from ibexlab.base.options import Option
from ibexlab.base.presentation import Facts
from ibexlab.base.progress import Progress
from ibexlab.cli.command import OptionsOf, Report, Values, command
from ibexlab.cli.options import ExtensionsOf, named_core
from ibexlab.gateware.bitstream.boards import BOARDS
from ibexlab.gateware.bitstream.build import build_bitstream
from ibexlab.measure.options import CoreName
from ibexlab.targets import loading

_BOARD_HELP = " ".join(f"{board.name}: {board.summary}." for board in BOARDS.values())


@command
def bitstream(
    board: Annotated[str, typer.Argument(metavar="BOARD", help=_BOARD_HELP)],
    how: Annotated[Values, OptionsOf(build_bitstream)],
    progress: Progress,
    core: CoreName = "ibex",
    experiment: ExtensionsOf = None,
) -> Report:
    built = build_bitstream(board, named_core(core, experiment), progress=progress, **how)
    if built.file is None:
        progress.note(built.verdict)
    return Report.of(built)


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
