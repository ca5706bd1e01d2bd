"""Putting a bitstream on a board, by the way that its design needs."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

from ibexlab.base.arguments import as_path, require
from ibexlab.base.errors import InputError
from ibexlab.base.progress import Progress
from ibexlab.gateware.bitstream.bitfile import board_of, find_bitstream
from ibexlab.gateware.bitstream.boards import PYNQ_Z2, Board
from ibexlab.gateware.bitstream.jtag import load_over_jtag

JTAG = "jtag"


@dataclass(frozen=True)
class Loaded:
    file: Path
    board: Board


def load(
    bitstream: str | os.PathLike[str], target: str = JTAG, progress: Progress | None = None
) -> Loaded:
    """Load a .bit file, or the one in a build's folder, over JTAG or through `pynq:HOST`.

    A board that is used as `serial:PORT` is loaded over JTAG, so that target means the same.
    """
    progress = progress or Progress()
    require("target", target, str, "'jtag' or 'pynq:HOST'")
    kind, _, where = target.partition(":")
    if target != JTAG and not (kind in ("pynq", "serial") and where):
        raise InputError(f"Cannot load a bitstream into {target!r}.", "Allowed: jtag, pynq:HOST.")
    file = find_bitstream(as_path("bitstream", bitstream))
    if kind == "pynq":
        from ibexlab.targets import pynq

        pynq.load_bitstream(target, file, progress)
        return Loaded(file, PYNQ_Z2)
    board = board_of(file)
    if board is PYNQ_Z2:
        raise InputError(
            f"{file} takes its clock from the ARM side, which JTAG does not set.",
            "Load it with --target pynq:HOST, or build for pynq-z2-jtag.",
        )
    load_over_jtag(board, file, progress)
    return Loaded(file, board)
