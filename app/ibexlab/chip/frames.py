"""Frames on the serial line, as bytes. hw/controller/frames.c is the other side."""

from __future__ import annotations

import struct
import zlib
from collections.abc import Iterator
from typing import NamedTuple

from ibexlab.chip.memory_map import Wire

_HEADER = struct.Struct("<HHIHH")
_CRC_BYTES = 4
_END, _ESCAPE = bytes([Wire.END]), bytes([Wire.ESCAPE])
_ESCAPED_END = bytes([Wire.ESCAPE, Wire.ESCAPED_END])
_ESCAPED_ESCAPE = bytes([Wire.ESCAPE, Wire.ESCAPED_ESCAPE])
_LONGEST = 2 * (_HEADER.size + Wire.BODY_BYTES + _CRC_BYTES)  # with every byte escaped


class SerialFrame(NamedTuple):
    kind: int
    sequence: int
    session: int
    offset: int = 0
    size: int = 0
    body: bytes = b""


def encode(message: SerialFrame) -> bytes:
    content = _HEADER.pack(*message[:-1]) + message.body
    content += zlib.crc32(content).to_bytes(_CRC_BYTES, "little")
    return _END + content.replace(_ESCAPE, _ESCAPED_ESCAPE).replace(_END, _ESCAPED_END) + _END


class Decoder:
    """Finds the frames in a stream. Every delimiter is a fresh start, so noise cannot spread."""

    def __init__(self) -> None:
        self._pending = b""

    def feed(self, received: bytes) -> Iterator[SerialFrame]:
        """The undamaged frames that `received` completes."""
        *complete, rest = (self._pending + received).split(_END)
        self._pending = rest[-_LONGEST - 1 :]
        return (message for escaped in complete if (message := _decode(escaped)))


def _decode(escaped: bytes) -> SerialFrame | None:
    content = escaped.replace(_ESCAPED_END, _END).replace(_ESCAPED_ESCAPE, _ESCAPE)
    content, crc = content[:-_CRC_BYTES], int.from_bytes(content[-_CRC_BYTES:], "little")
    if not 0 <= len(content) - _HEADER.size <= Wire.BODY_BYTES or zlib.crc32(content) != crc:
        return None
    return SerialFrame._make((*_HEADER.unpack_from(content), content[_HEADER.size :]))
