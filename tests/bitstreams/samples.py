"""Files that pass for a build's."""

import struct

from ibexlab.base.files import sha256
from ibexlab.gateware.bitstream.manifest import BitstreamManifest


def xilinx_bitstream(top, part="7z020clg400", data=b""):
    """In Vivado's format. `data` follows the sync word."""
    content = bytes.fromhex("0009 0ff00ff00ff00ff000 0001")
    texts = [f"{top};UserID=0XFFFFFFFF;Version=2022.1", part, "2025/01/01", "12:00:00"]
    for tag, text in zip(b"abcd", texts, strict=True):
        content += struct.pack(">BH", tag, len(text) + 1) + text.encode() + b"\0"
    data = b"\xff" * 32 + bytes.fromhex("aa995566") + data
    return content + struct.pack(">cI", b"e", len(data)) + data


def record_in_manifest(file):
    described = dict.fromkeys(["board", "part", "core", "design_hash"], "any")
    recorded = {file.name: sha256(file)}
    BitstreamManifest(**described, clock_mhz=50, tools={}, sha256=recorded).write(file.parent)
