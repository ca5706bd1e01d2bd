"""Configuring an FPGA through its JTAG port. It forgets the design when the power goes."""

from __future__ import annotations

import re
import shutil
from pathlib import Path

from ibexlab.base import files, paths
from ibexlab.base.errors import TargetError, ToolError
from ibexlab.base.progress import Progress
from ibexlab.base.tools import Tool, execute
from ibexlab.gateware.bitstream import vivado
from ibexlab.gateware.bitstream.boards import Board
from ibexlab.gateware.bitstream.manifest import BITSTREAM
from ibexlab.gateware.synthesis import XC7

OPENFPGALOADER = Tool("openFPGALoader", ("openFPGALoader",), "openfpgaloader")

_REMEDY = "Check the board's power and USB cable, and that no other program is using it."


def load_over_jtag(board: Board, file: Path, progress: Progress) -> None:
    """With openFPGALoader, which starts much sooner, or else with Vivado."""
    progress.step("Loading over JTAG")
    try:
        loader = OPENFPGALOADER.find()
    except ToolError:
        if board.fpga.family is not XC7 or not vivado.is_installed():
            raise
        _load_with_vivado(file, progress)
        return
    finished = execute([loader, "-b", board.loader_name, file], progress)
    output = finished.stdout.decode(errors="replace") + finished.messages
    if finished.status:
        raise TargetError(
            "\n".join(["openFPGALoader failed:", *output.splitlines()[-10:]]), _REMEDY
        )
    if board.fpga.family is XC7:
        _require_done(output, progress)


def _require_done(output: str, progress: Progress) -> None:
    """openFPGALoader succeeds even if a Xilinx FPGA rejects the file. Newer ones print DONE."""
    if not (done := re.search(r"\binit \d done (\d)", output)):
        progress.note(
            "This openFPGALoader does not say whether the FPGA has started. See that LED 0 is lit, "
            "and run 'ibexlab selfcheck'."
        )
    elif done[1] == "0":
        raise TargetError(
            "The FPGA did not accept the bitstream: its DONE signal stayed low.",
            "Set the boot jumper to JTAG and switch the board off and on, or build it again.",
        )


def _load_with_vivado(file: Path, progress: Progress) -> None:
    # Vivado litters the folder that it runs in, and splits its arguments at spaces.
    with files.scratch_folder() as scratch:
        shutil.copyfile(file, scratch / BITSTREAM)
        shutil.copyfile(paths.BITSTREAMS / "xilinx" / "load.tcl", scratch / "load.tcl")
        vivado.run_script(Path("load.tcl"), [BITSTREAM], scratch, _REMEDY, progress)
