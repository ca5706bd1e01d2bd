"""Checks on a bitstream before it goes to a board."""

from __future__ import annotations

import io
from pathlib import Path
from xml.etree import ElementTree

from ibexlab.errors import InputError
from ibexlab.targets.pynq.agent.fabric import BASE_ADDRESS

_PART = "7z020"
_PREAMBLE = bytes.fromhex("0009 0ff00ff00ff00ff000 0001")
_SYNC_WORD = bytes.fromhex("aa995566")
_REMEDY = "Use the ibexlab.bit and ibexlab.hwh that 'ibexlab bitstream pynq-z2' builds."


def read_bitstream(path: Path) -> bytes:
    """The content of a .bit file, or of the one in a folder, if it is safe to load and probe."""
    file = path / "ibexlab.bit" if path.is_dir() else path
    content = _read(file)
    fields = _fields(content)
    data = fields.get(b"e", b"")
    if _SYNC_WORD not in data[:256] or len(data) % 4:
        raise InputError(f"{file} is not a whole Xilinx .bit file.", _REMEDY)
    part = fields.get(b"b", b"").rstrip(b"\0").decode(errors="replace")
    if not part.removeprefix("xc").startswith(_PART):
        raise InputError(f"{file} is for the part {part}, and a PYNQ-Z2 has a {_PART}.", _REMEDY)
    if BASE_ADDRESS not in _slave_addresses(file.with_suffix(".hwh")):
        raise InputError(
            f"The design in {file} has nothing at {BASE_ADDRESS:#x}, and looking for the chip "
            "there would hang the board.",
            _REMEDY,
        )
    return content


def _read(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}.", _REMEDY) from error


def _fields(content: bytes) -> dict[bytes, bytes]:
    """By tag: a to d are texts, and e is the data, which must end the file. Empty if malformed."""
    stream = io.BytesIO(content)
    if stream.read(len(_PREAMBLE)) != _PREAMBLE:
        return {}
    fields = {}
    while (tag := stream.read(1)) in (b"a", b"b", b"c", b"d"):
        fields[tag] = stream.read(int.from_bytes(stream.read(2), "big"))
    size = int.from_bytes(stream.read(4), "big")
    fields[tag] = stream.read()
    return fields if len(fields[tag]) == size else {}


def _slave_addresses(handoff: Path) -> set[int]:
    try:
        ranges = ElementTree.fromstring(_read(handoff)).iter("MEMRANGE")
        return {int(element.get("BASEVALUE", "0"), 16) for element in ranges}
    except (ElementTree.ParseError, ValueError) as error:
        raise InputError(f"{handoff} is damaged: {error}.", _REMEDY) from error
