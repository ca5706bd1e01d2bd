"""Which board a .bit file is for, going by its header, and whether it is whole."""

from __future__ import annotations

import hashlib
from pathlib import Path

from ibexlab.base import files, limits
from ibexlab.base.errors import InputError
from ibexlab.gateware.bitstream import vivado, xilinx_bit
from ibexlab.gateware.bitstream.boards import PYNQ_Z2, PYNQ_Z2_JTAG, ULX3S, Board
from ibexlab.gateware.bitstream.manifest import BITSTREAM, MANIFEST, Manifest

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


def require_as_built(file: Path, content: bytes) -> None:
    """Compare with the manifest, if there is one. A loader may take a damaged file in silence."""
    try:
        recorded = Manifest.read(file.parent).sha256[file.name]
    except (OSError, ValueError, KeyError):  # there is none that speaks of this file
        return
    if recorded != hashlib.sha256(content).hexdigest():
        raise InputError(
            f"{file} has changed since it was built: its SHA-256 is not the manifest's.",
            f"Copy or build it again. To load it as it is, delete {file.with_name(MANIFEST)}.",
        )


def board_of(file: Path) -> Board:
    content = files.read_bytes(file, limits.BITSTREAM_FILE.most)
    require_as_built(file, content)
    if content.startswith(_LATTICE_START) and f"Part: {ULX3S.part}".encode() in content[:256]:
        return ULX3S
    if not content.startswith(xilinx_bit.PREAMBLE):
        raise InputError(f"{file} is not a bitstream for a board that Ibex Lab knows.", _REMEDY)
    if (parsed := xilinx_bit.parse(content)) is None:
        raise InputError(f"{file} is damaged: it is not as long as it says.", "Copy it again.")
    if (top := parsed.top) not in _BOARD_OF_TOP:
        raise InputError(f"{file} holds the design {top!r}, which is not Ibex Lab's.", _REMEDY)
    return _BOARD_OF_TOP[top]
