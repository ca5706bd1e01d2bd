"""Verilator's lint, with all warnings, on the simulator's chip and on each board's top level."""

import subprocess
import sys
from pathlib import Path

from ibexlab.base import paths
from ibexlab.base.progress import Progress
from ibexlab.base.tools import VERILATOR, execute
from ibexlab.chip.core import Core
from ibexlab.chip.extensions import BUILT_IN, VECTOR_WIDTHS
from ibexlab.gateware.bitstream.boards import BOARDS, Board
from ibexlab.gateware.design import Design, design_for
from ibexlab.gateware.verilate import ASSERTION_OPTIONS, source_arguments

# Rules that Verilator 5.006 does not have yet. It would refuse them among the waivers.
LATER_WAIVERS = (
    "-Wno-DEFOVERRIDE",  # Ibex repeats a define of the command line
    "-Wno-PROCASSINIT",  # an FPGA's flip-flops do have initial values
)


def is_known(option: str) -> bool:
    return not execute([VERILATOR.find(), option, "--version"]).status


def board_arguments(board: Board, design: Design) -> list[str | Path]:
    sources = board.sources(design)
    return [
        *("--top-module", sources.top, paths.HARDWARE / "lint" / "waivers.vlt"),
        "+1364-2001ext+v",  # Vivado refuses SystemVerilog in the block design's wrapper
        *(f"-D{name}" for name in sources.defines),
        *(f"-I{folder}" for folder in design.include_dirs),
        board.fpga.family.primitives,
        *sources.modules,
    ]


if __name__ == "__main__":
    design = design_for(Core(), Progress())
    tops = [source_arguments(design), *(board_arguments(b, design) for b in BOARDS.values())]
    others = Core().plus([*(name for name in BUILT_IN if name not in VECTOR_WIDTHS), "mem256k"])
    narrow, wide = (design_for(others.plus([name]), Progress()) for name in VECTOR_WIDTHS)
    tops += [source_arguments(narrow), [*ASSERTION_OPTIONS, *source_arguments(wide)]]
    lint = [VERILATOR.find(), "--lint-only", "-Wall", *filter(is_known, LATER_WAIVERS)]
    statuses = [subprocess.call([*lint, *top]) for top in tops]
    sys.exit(any(statuses))
