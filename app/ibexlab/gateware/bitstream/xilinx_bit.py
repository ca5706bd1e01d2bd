"""The container format of a Xilinx .bit file."""

from __future__ import annotations

import io
from typing import NamedTuple

PREAMBLE = bytes.fromhex("0009 0ff00ff00ff00ff000 0001")


class XilinxBit(NamedTuple):
    top: str
    """The design's top-level module."""
    part: str
    data: bytes


def parse(content: bytes) -> XilinxBit | None:
    """None unless `content` is such a file, and exactly as long as it says."""
    stream = io.BytesIO(content)
    if stream.read(len(PREAMBLE)) != PREAMBLE:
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
