"""The boards, and which of the files under bitstreams/ each is built from."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from ibexlab.base import paths
from ibexlab.base.errors import InputError
from ibexlab.gateware.design import Design
from ibexlab.gateware.sources import Sources
from ibexlab.gateware.synthesis import ECP5, XC7, Family


@dataclass(frozen=True)
class Board:
    name: str
    summary: str
    family: Family
    part: str
    clock_mhz: int
    top: str
    folders: tuple[str, ...]
    loader_name: str
    """What openFPGALoader calls it."""
    block_rams: int
    block_ram_bytes: int
    """Of one, without its parity bits."""
    has_host_port: bool = False
    defines: tuple[str, ...] = ()

    def files(self, *suffixes: str) -> list[Path]:
        found = (file for name in self.folders for file in (paths.BITSTREAMS / name).iterdir())
        return sorted(file for file in found if file.suffix in suffixes)

    def sources(self, design: Design) -> Sources:
        return Sources.of(design, self.top, self.files(".sv", ".v"), self.defines)


PYNQ_Z2 = Board(
    name="pynq-z2",
    summary="PYNQ-Z2, loaded and used through its ARM side",
    family=XC7,
    part="xc7z020clg400-1",
    clock_mhz=50,
    top="ibexlab_pynq_z2",
    folders=("xilinx", "pynq-z2"),
    loader_name="pynq_z2",
    block_rams=140,
    block_ram_bytes=4096,
    has_host_port=True,
    defines=("FPGA_XILINX",),
)
PYNQ_Z2_JTAG = Board(
    name="pynq-z2-jtag",
    summary="PYNQ-Z2 without its ARM side, loaded over JTAG and used over serial",
    family=XC7,
    part="xc7z020clg400-1",
    clock_mhz=50,
    top="ibexlab_pynq_z2_jtag",
    folders=("common", "xilinx", "pynq-z2-jtag"),
    loader_name="pynq_z2",
    block_rams=140,
    block_ram_bytes=4096,
    defines=("FPGA_XILINX",),
)
ULX3S = Board(
    name="ulx3s",
    summary="ULX3S 85F, loaded over JTAG and used over serial",
    family=ECP5,
    part="LFE5U-85F-6CABGA381",
    clock_mhz=25,
    top="ibexlab_ulx3s",
    folders=("common", "ulx3s"),
    loader_name="ulx3s",
    block_rams=208,
    block_ram_bytes=2048,
)
BOARDS = {board.name: board for board in (PYNQ_Z2, PYNQ_Z2_JTAG, ULX3S)}


def board_named(name: str | Board) -> Board:
    if isinstance(name, Board):
        return name
    if board := BOARDS.get(name.strip().lower()):
        return board
    raise InputError(f"There is no board called {name!r}.", f"Allowed: {', '.join(BOARDS)}.")
