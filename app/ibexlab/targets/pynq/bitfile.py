"""Checks on a bitstream before it goes to a board."""

from __future__ import annotations

from pathlib import Path
from xml.etree import ElementTree

from ibexlab.base import files, limits
from ibexlab.base.errors import InputError
from ibexlab.gateware.bitstream.bitfile import find_bitstream, parse_xilinx, require_as_built
from ibexlab.gateware.bitstream.boards import PYNQ_Z2, board_signed
from ibexlab.targets.pynq.agent.fabric import BASE_ADDRESS

_PART = PYNQ_Z2.fpga.part.removeprefix("xc").partition("clg")[0]  # without its package
_SYNC_WORD = bytes.fromhex("aa995566")
_REMEDY = "Use the ibexlab.bit and ibexlab.hwh that 'ibexlab bitstream pynq-z2' builds."


def read_bitstream(path: Path) -> tuple[bytes, bytes]:
    """A .bit file, or the one in a folder, and its .hwh, if it is safe to load and probe."""
    file = find_bitstream(path)
    content = files.read_bytes(file, limits.BITSTREAM_FILE.most)
    parsed = parse_xilinx(content)
    if parsed is None or _SYNC_WORD not in parsed.data[:256] or len(parsed.data) % 4:
        raise InputError(f"{file} is not a whole Xilinx .bit file.", _REMEDY)
    if not (part := parsed.part).removeprefix("xc").startswith(_PART):
        raise InputError(f"{file} is for the part {part}, and a PYNQ-Z2 has a {_PART}.", _REMEDY)
    if (board := board_signed(parsed.top)) and not board.has_host_port:
        cause = f"{file} is for {board.name}, which has no port to the ARM side."
        raise InputError(cause, "Load it over JTAG, by leaving out --target.")
    handoff, addresses = _read_handoff(file.with_suffix(".hwh"))
    if BASE_ADDRESS not in addresses:
        raise InputError(
            f"The design in {file} has nothing at {BASE_ADDRESS:#x}, and looking for the chip "
            "there would hang the board.",
            _REMEDY,
        )
    require_as_built(file, content)
    require_as_built(file.with_suffix(".hwh"), handoff)
    return content, handoff


def _read_handoff(file: Path) -> tuple[bytes, set[int]]:
    """Its content, and the addresses of the design's slaves."""
    if not file.exists():
        raise InputError(f"Cannot read {file}, which must lie beside the bitstream.", _REMEDY)
    content = files.read_bytes(file, limits.BITSTREAM_FILE.most)
    try:
        ranges = ElementTree.fromstring(content).iter("MEMRANGE")
        return content, {int(element.get("BASEVALUE", "0"), 16) for element in ranges}
    except (ElementTree.ParseError, ValueError) as error:
        raise InputError(f"{file} is damaged: {error}.", _REMEDY) from error
