"""Which board a .bit file is for, going by its header."""

from __future__ import annotations

from pathlib import Path

from ibexlab import files
from ibexlab.errors import InputError
from ibexlab.gateware.bitstream import vivado
from ibexlab.gateware.bitstream.boards import PYNQ_Z2, PYNQ_Z2_JTAG, ULX3S, Board
from ibexlab.gateware.bitstream.manifest import BITSTREAM

_MAX_BYTES = 16 << 20
_REMEDY = "Make one with 'ibexlab bitstream BOARD'."
_XILINX_START = bytes.fromhex("00090ff00ff00ff00ff0000001")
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
    content = files.read_bytes(file, _MAX_BYTES)
    if content.startswith(_LATTICE_START) and f"Part: {ULX3S.part}".encode() in content[:256]:
        return ULX3S
    if not content.startswith(_XILINX_START):
        raise InputError(f"{file} is not a bitstream for a board that Ibex Lab knows.", _REMEDY)
    top = _xilinx_top(content)
    if top is None:
        raise InputError(f"{file} is damaged: it is not as long as it says.", "Copy it again.")
    if top not in _BOARD_OF_TOP:
        raise InputError(f"{file} holds the design {top!r}, which is not Ibex Lab's.", _REMEDY)
    return _BOARD_OF_TOP[top]


def _xilinx_top(content: bytes) -> str | None:
    """Five fields follow the start, each a tag, a length and that many bytes; the last is data."""
    position, fields = len(_XILINX_START), []
    for length_bytes in (2, 2, 2, 2, 4):
        start = position + 1 + length_bytes
        position = start + int.from_bytes(content[position + 1 : start], "big")
        fields.append(content[start:position])
    if position != len(content):
        return None
    return fields[0].rstrip(b"\0").partition(b";")[0].decode(errors="replace")
