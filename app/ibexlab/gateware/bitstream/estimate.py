"""How much of a 7-series FPGA a design takes, going by Yosys. Vivado's figures will differ."""

from __future__ import annotations

from collections.abc import Mapping

from ibexlab.gateware.bitstream.boards import Fpga
from ibexlab.gateware.bitstream.manifest import Resources, Utilization

_LUTS = {
    **{f"LUT{inputs}": 1 for inputs in range(1, 7)},
    "INV": 1,
    "SRL16E": 1,
    "SRLC32E": 1,
    "RAM32M": 4,
    "RAM64M": 4,
    "RAM64X1S": 1,
    "RAM128X1S": 2,
    "RAM256X1S": 4,
    "RAM32X1D": 2,
    "RAM64X1D": 2,
    "RAM128X1D": 4,
}
_FLIP_FLOPS = {
    **{f"FD{reset}E{edge}": 1 for reset in "RSCP" for edge in ("", "_1")},
    "LDCE": 1,  # a latch takes a flip-flop's place
    "LDPE": 1,
}
_BLOCK_RAMS = {"RAMB36E1": 1, "RAMB18E1": 0.5}
_MULTIPLIERS = {"DSP48E1": 1}


def xc7_resources(cells: Mapping[str, int], fpga: Fpga) -> Resources:
    def usage(cost: Mapping[str, float], available: int) -> Utilization:
        used = sum(cost[kind] * count for kind, count in cells.items() if kind in cost)
        return Utilization(used=used, available=available)

    return Resources(
        luts=usage(_LUTS, fpga.luts),
        flip_flops=usage(_FLIP_FLOPS, fpga.flip_flops),
        block_rams=usage(_BLOCK_RAMS, fpga.block_rams),
        multipliers=usage(_MULTIPLIERS, fpga.multipliers),
    )
