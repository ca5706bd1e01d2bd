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


def read_bitstream(path: Path) -> bytes:
    """The content of a .bit file, or of the one in a folder, if it is safe to load and probe."""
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
    if BASE_ADDRESS not in _slave_addresses(read_handoff(file), file):
        raise InputError(
            f"The design in {file} has nothing at {BASE_ADDRESS:#x}, and looking for the chip "
            "there would hang the board.",
            _REMEDY,
        )
    require_as_built(file, content)
    return content


def read_handoff(bitstream: Path) -> bytes:
    handoff = bitstream.with_suffix(".hwh")
    if not handoff.exists():
        raise InputError(f"Cannot read {handoff}, which must lie beside the bitstream.", _REMEDY)
    return files.read_bytes(handoff, limits.BITSTREAM_FILE.most)


def _slave_addresses(handoff: bytes, bitstream: Path) -> set[int]:
    try:
        ranges = ElementTree.fromstring(handoff).iter("MEMRANGE")
        return {int(element.get("BASEVALUE", "0"), 16) for element in ranges}
    except (ElementTree.ParseError, ValueError) as error:
        cause = f"{bitstream.with_suffix('.hwh')} is damaged: {error}."
        raise InputError(cause, _REMEDY) from error
