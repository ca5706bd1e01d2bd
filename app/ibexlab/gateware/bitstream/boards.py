"""One record for each board, with all that Ibex Lab knows of it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path

from ibexlab.base import paths
from ibexlab.base.errors import InputError
from ibexlab.gateware.design import Design
from ibexlab.gateware.sources import Sources
from ibexlab.gateware.synthesis import ECP5, XC7, Family


@dataclass(frozen=True)
class Fpga:
    family: Family
    part: str
    block_rams: int
    block_ram_bytes: int
    """Of one, without its parity bits."""
    luts: int
    flip_flops: int
    multipliers: int
    nextpnr_flags: tuple[str, ...] = ()
    defines: tuple[str, ...] = ()


@dataclass(frozen=True)
class Pins:
    """Where a scope is connected."""

    trigger: str
    clock: str
    ground: str
    power: str = "A shunt in the FPGA's core supply, or a field probe"


@dataclass(frozen=True)
class Board:
    name: str
    summary: str
    fpga: Fpga
    clock_mhz: int
    top: str
    folders: tuple[str, ...]
    """Those under bitstreams/ from which it is built."""
    loader_name: str
    """What openFPGALoader calls it."""
    pins: Pins
    signature: str
    """What the header of its .bit file names: Vivado's top level, or else the part."""
    has_host_port: bool = False
    """Whether an ARM side loads it, clocks it and carries the requests."""

    def files(self, *suffixes: str) -> list[Path]:
        found = (file for name in self.folders for file in (paths.BITSTREAMS / name).iterdir())
        return sorted(file for file in found if file.suffix in suffixes)

    def sources(self, design: Design) -> Sources:
        return Sources.of(design, self.top, self.files(".sv", ".v"), self.fpga.defines)


XC7Z020 = Fpga(
    XC7,
    "xc7z020clg400-1",
    block_rams=140,
    block_ram_bytes=4096,
    luts=53_200,
    flip_flops=106_400,
    multipliers=220,
    defines=("FPGA_XILINX",),
)
LFE5U_85F = Fpga(
    ECP5,
    "LFE5U-85F-6CABGA381",
    block_rams=208,
    block_ram_bytes=2048,
    luts=83_640,
    flip_flops=83_640,
    multipliers=156,
    nextpnr_flags=("--85k", "--package", "CABGA381", "--speed", "6"),
)

PYNQ_Z2 = Board(
    name="pynq-z2",
    summary="PYNQ-Z2, loaded and used through its ARM side",
    fpga=XC7Z020,
    clock_mhz=50,
    top="ibexlab_pynq_z2",
    folders=("xilinx", "pynq-z2"),
    loader_name="pynq_z2",
    pins=Pins(trigger="PMODB pin 7 (V16)", clock="PMODB pin 9 (V12)", ground="PMODB pin 11"),
    signature="ibexlab_system_wrapper",
    has_host_port=True,
)
PYNQ_Z2_JTAG = replace(
    PYNQ_Z2,
    name="pynq-z2-jtag",
    summary="PYNQ-Z2 without its ARM side, loaded over JTAG and used over serial",
    top="ibexlab_pynq_z2_jtag",
    folders=("common", "xilinx", "pynq-z2-jtag"),
    signature="ibexlab_pynq_z2_jtag",
    has_host_port=False,
)
ULX3S = Board(
    name="ulx3s",
    summary="ULX3S 85F, loaded over JTAG and used over serial",
    fpga=LFE5U_85F,
    clock_mhz=25,
    top="ibexlab_ulx3s",
    folders=("common", "ulx3s"),
    loader_name="ulx3s",
    pins=Pins(trigger="J1 gp0 (B11)", clock="J1 gp1 (A10)", ground="J1 GND"),
    signature=LFE5U_85F.part,
)
BOARDS = {board.name: board for board in (PYNQ_Z2, PYNQ_Z2_JTAG, ULX3S)}


def board_named(name: str | Board) -> Board:
    if isinstance(name, Board):
        return name
    if board := BOARDS.get(name.strip().lower()):
        return board
    raise InputError(f"There is no board called {name!r}.", f"Allowed: {', '.join(BOARDS)}.")


def board_signed(signature: str) -> Board | None:
    return next((board for board in BOARDS.values() if board.signature == signature), None)
