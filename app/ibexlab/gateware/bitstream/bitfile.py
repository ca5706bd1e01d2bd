"""Which board a .bit file is for, going by its header."""

from __future__ import annotations

from pathlib import Path

from ibexlab import files, limits
from ibexlab.errors import InputError
from ibexlab.gateware.bitstream import vivado, xilinx_bit
from ibexlab.gateware.bitstream.boards import PYNQ_Z2, PYNQ_Z2_JTAG, ULX3S, Board
from ibexlab.gateware.bitstream.manifest import BITSTREAM

_REMEDY = "Make one with 'ibexlab bitstream BOARD'."
_LATTICE_START = b"\xff\x00"
# Vivado names a bitstream after its top level, which for a block design is the wrapper.
_BOARD_OF_TOP = {"ibexlab_system_wrapper": PYNQ_Z2, PYNQ_Z2_JTAG.top: PYNQ_Z2_JTAG}


def find_bitstream(place: Path) -> Path:
    """`place` itself, or the bitstream in that folder."""
    if not place.is_dir():
        return place.absolute()
    if (place / BITSTREAM).exists():
        return (place / BITSTREAM).absolute()
    if (place / "build.tcl").exists():
        raise InputError(f"{place} has not been built yet.", f"In it, run: {vivado.BUILD_COMMAND}")
    raise InputError(f"There is no {BITSTREAM} in {place}.", _REMEDY)


def board_of(file: Path) -> Board:
    content = files.read_bytes(file, limits.BITSTREAM_FILE.most)
    if content.startswith(_LATTICE_START) and f"Part: {ULX3S.part}".encode() in content[:256]:
        return ULX3S
    if not content.startswith(xilinx_bit.PREAMBLE):
        raise InputError(f"{file} is not a bitstream for a board that Ibex Lab knows.", _REMEDY)
    if (parsed := xilinx_bit.parse(content)) is None:
        raise InputError(f"{file} is damaged: it is not as long as it says.", "Copy it again.")
    if (top := parsed.top) not in _BOARD_OF_TOP:
        raise InputError(f"{file} holds the design {top!r}, which is not Ibex Lab's.", _REMEDY)
    return _BOARD_OF_TOP[top]
