"""What a core option costs in logic. Only the target core counts: no memories, no controller."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from ibexlab.base.errors import ToolError
from ibexlab.base.progress import Progress
from ibexlab.base.threads import map_side_by_side
from ibexlab.chip.core import Core
from ibexlab.gateware.bitstream.boards import XC7Z020
from ibexlab.gateware.bitstream.estimate import xc7_resources
from ibexlab.gateware.design import design_for
from ibexlab.gateware.sources import Sources
from ibexlab.gateware.synthesis import XC7, Family, synthesize

_TOP = "ibexlab_core"
_GATES = Family(XC7.primitives, "synth -flatten -noabc", then=("dffunmap", "abc -g cmos", "clean"))

# Transistors in static CMOS. A gate equivalent is the four of a two-input NAND.
_TRANSISTORS = {
    "$_NOT_": 2,
    "$_NAND_": 4,
    "$_NOR_": 4,
    "$_AOI3_": 6,
    "$_OAI3_": 6,
    "$_AOI4_": 8,
    "$_OAI4_": 8,
    "$_NMUX_": 10,
    "$_MUX_": 12,
    "$_XOR_": 12,
    "$_XNOR_": 12,
    "$_DFF_P_": 24,
    "$_DFF_PN0_": 28,
    "$_DFF_PN1_": 28,
    "$scopeinfo": 0,
}


@dataclass(frozen=True)
class Area:
    core: str
    luts: int
    """Of a Xilinx 7-series FPGA, as are the flip-flops."""
    flip_flops: int
    gate_equivalents: int
    multipliers: int = 0
    """The FPGA's DSP slices, whose work is not among the LUTs."""


def area_of(core: Core, progress: Progress) -> Area:
    sources = _sources(core, progress)
    fpga = xc7_resources(synthesize(sources, XC7, progress).cells, XC7Z020)
    luts, flip_flops = int(fpga.luts.used), int(fpga.flip_flops.used)
    gates = gate_equivalents(core, progress)
    return Area(core.name, luts, flip_flops, gates, int(fpga.multipliers.used))


def gate_equivalents(core: Core, progress: Progress) -> int:
    cells = synthesize(_sources(core, progress), _GATES, progress).cells
    if unknown := sorted(set(cells) - set(_TRANSISTORS)):
        raise ToolError(f"Yosys left cells of unknown size: {', '.join(unknown)}.")
    return round(sum(_TRANSISTORS[kind] * count for kind, count in cells.items()) / 4)


def areas(cores: Sequence[Core], progress: Progress) -> list[Area]:
    """The plain core first, and then each of the others once."""
    wanted = list(dict.fromkeys([Core(), *cores]))
    quiet = progress.quiet()
    found = map_side_by_side(lambda core: area_of(core, quiet), wanted, "Synthesizing", progress)
    for core, area in zip(wanted, found, strict=True):
        if core.memory_options:
            progress.note(f"The figures of {core.name} leave out its memories.")
        if (more := area.multipliers - found[0].multipliers) > 0:
            progress.note(f"{core.name} also takes {more} more DSP slices, which are not LUTs.")
    return found


def _sources(core: Core, progress: Progress) -> Sources:
    logic = Core(extensions=core.extensions, custom=core.custom)
    return Sources.of(design_for(logic, progress), _TOP, [])
