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
from ibexlab.targets.address import KINDS

JTAG = "jtag"


@dataclass(frozen=True)
class Loaded:
    file: Path
    board: Board


def load(
    bitstream: str | os.PathLike[str], target: str = JTAG, progress: Progress | None = None
) -> Loaded:
    """Load a bitstream into a board.

    Args:
        bitstream: A .bit file, or the folder that `build_bitstream` made.
        target: "jtag", or "pynq:HOST" to load it through the ARM side. A board that is used as
            "serial:PORT" is loaded over JTAG, so that target means the same.
        progress: Gets the steps and notes of the work, and any question for a password.
    """
    progress = progress or Progress()
    require("target", target, str, "'jtag' or 'pynq:HOST'")
    name, _, place = target.partition(":")
    kind = KINDS.get(name)
    if target != JTAG and not (kind and kind.place and place):
        raise InputError(f"Cannot load a bitstream into {target!r}.", "Allowed: jtag, pynq:HOST.")
    file = find_bitstream(as_path("bitstream", bitstream))
    if kind and kind.loads_itself:
        from ibexlab.targets import pynq

        pynq.load_bitstream(target, file, progress)
        return Loaded(file, PYNQ_Z2)
    board = board_of(file)
    if board.has_host_port:
        raise InputError(
            f"{file} takes its clock from the ARM side, which JTAG does not set.",
            "Load it with --target pynq:HOST, or build for pynq-z2-jtag.",
        )
    load_over_jtag(board, file, progress)
    return Loaded(file, board)
