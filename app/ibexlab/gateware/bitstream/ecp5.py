"""The open flow: Yosys, nextpnr and ecppack."""

from __future__ import annotations

import json
import shutil
from pathlib import Path
from typing import Any

from ibexlab.base import cache
from ibexlab.base.errors import ToolError
from ibexlab.base.progress import Progress
from ibexlab.gateware.bitstream.boards import Board
from ibexlab.gateware.bitstream.manifest import (
    BITSTREAM,
    BuildOutcome,
    Resources,
    TimingClosure,
    Utilization,
)
from ibexlab.gateware.sources import Sources
from ibexlab.gateware.synthesis import synthesize
from ibexlab.gateware.yowasp import ECPPACK, NEXTPNR_ECP5, YOSYS

_TOOLS = (YOSYS, NEXTPNR_ECP5, ECPPACK)
_PLACE_AND_ROUTE = (
    *("--json", "netlist.json", "--lpf", "pins.lpf", "--textcfg", "routed.config"),
    *("--report", "report.json", "--log", "nextpnr.log", "--quiet"),
    *("--seed", "1"),  # the same sources give the same bitstream
    "--timing-allow-fail",  # `outcome_of` judges, and says by how much
)


def fingerprint(board: Board) -> list[str]:
    """What besides the sources decides the result."""
    versions = (tool.version() for tool in _TOOLS)
    pins = cache.digest_files(board.files(".lpf"))
    return [
        *versions,
        *board.fpga.family.first,
        board.fpga.family.command,
        *board.fpga.nextpnr_flags,
        *_PLACE_AND_ROUTE,
        pins,
    ]


def build(board: Board, sources: Sources, folder: Path, progress: Progress) -> BuildOutcome:
    progress.step("Synthesizing", 0, 3)
    netlist = synthesize(sources, board.fpga.family, progress)
    for file in (netlist.file, netlist.log, *board.files(".lpf")):
        shutil.copyfile(file, folder / file.name)

    progress.step("Placing and routing", 1, 3)
    progress.note("Placing and routing with nextpnr. This takes a few minutes.")
    NEXTPNR_ECP5.run([*board.fpga.nextpnr_flags, *_PLACE_AND_ROUTE], folder, progress)
    outcome = outcome_of(json.loads((folder / "report.json").read_text()), board)

    progress.step("Packing the bitstream", 2, 3)
    ECPPACK.run(["--compress", "routed.config", BITSTREAM], folder, progress)
    for name in (netlist.file.name, "routed.config"):
        (folder / name).unlink()
    return outcome


def _longest_path(found: dict[str, Any]) -> str:
    """Empty for one from or to a pin, which has no clock to meet."""
    if "<async>" in (found["from"], found["to"]):
        return ""
    start, end = (found["path"][index]["to"]["cell"] for index in (0, -1))
    return f"The longest path runs from {start} to {end}: put a register into it."


def outcome_of(report: dict[str, Any], board: Board) -> BuildOutcome:
    """Read nextpnr's report. Raises ToolError unless it shows that timing is met."""
    if not report["fmax"]:
        raise ToolError("Timing was not checked: nextpnr found no clock.")
    fmax = min(clock["achieved"] for clock in report["fmax"].values())
    if fmax < board.clock_mhz:
        raise ToolError(
            f"Timing is not met: the design reaches {fmax:.1f} MHz, "
            f"and the board runs at {board.clock_mhz}.",
            "".join(map(_longest_path, report.get("critical_paths", ()))),
        )
    cells = report["utilization"]
    return BuildOutcome(
        tools={tool.name: tool.version() for tool in _TOOLS},
        resources=Resources(
            luts=Utilization(**cells["TRELLIS_COMB"]),
            flip_flops=Utilization(**cells["TRELLIS_FF"]),
            block_rams=Utilization(**cells["DP16KD"]),
            multipliers=Utilization(**cells["MULT18X18D"]),
        ),
        timing=TimingClosure(
            fmax_mhz=round(fmax, 2), setup_slack_ns=round(1000 / board.clock_mhz - 1000 / fmax, 3)
        ),
    )
