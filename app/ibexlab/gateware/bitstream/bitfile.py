"""Which board a .bit file is for, going by its header, and whether it is whole."""

from __future__ import annotations

import hashlib
import io
import re
from pathlib import Path
from typing import NamedTuple

from ibexlab.base import files, limits
from ibexlab.base.errors import InputError
from ibexlab.gateware.bitstream import vivado
from ibexlab.gateware.bitstream.boards import Board, board_signed
from ibexlab.gateware.bitstream.manifest import BITSTREAM, MANIFEST, BitstreamManifest

_REMEDY = "Make one with 'ibexlab bitstream BOARD'."
_LATTICE_START = b"\xff\x00"
_XILINX_START = bytes.fromhex("0009 0ff00ff00ff00ff000 0001")


class XilinxBit(NamedTuple):
    top: str
    """The design's top-level module."""
    part: str
    data: bytes


def parse_xilinx(content: bytes) -> XilinxBit | None:
    """None unless `content` is a Xilinx .bit file, and exactly as long as it says."""
    stream = io.BytesIO(content)
    if stream.read(len(_XILINX_START)) != _XILINX_START:
        return None
    # Each field is a tag, a length and that many bytes: a to d are texts, and e is the data.
    texts = {}
    while (tag := stream.read(1)) in (b"a", b"b", b"c", b"d"):
        text = stream.read(int.from_bytes(stream.read(2), "big"))
        texts[tag] = text.rstrip(b"\0").decode(errors="replace")
    size, data = int.from_bytes(stream.read(4), "big"), stream.read()
    if tag != b"e" or len(data) != size:
        return None
    return XilinxBit(texts.get(b"a", "").partition(";")[0], texts.get(b"b", ""), data)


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
        recorded = BitstreamManifest.read(file.parent).sha256[file.name]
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
    part = content.startswith(_LATTICE_START) and re.search(rb"Part: ([\w-]+)", content[:256])
    if part and (board := board_signed(part[1].decode())):
        return board
    if not content.startswith(_XILINX_START):
        raise InputError(f"{file} is not a bitstream for a board that Ibex Lab knows.", _REMEDY)
    if not (parsed := parse_xilinx(content)):
        raise InputError(f"{file} is damaged: it is not as long as it says.", "Copy it again.")
    if board := board_signed(parsed.top):
        return board
    raise InputError(f"{file} holds the design {parsed.top!r}, which is not Ibex Lab's.", _REMEDY)
