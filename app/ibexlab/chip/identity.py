"""What a chip says about itself."""

from __future__ import annotations

import struct
from dataclasses import dataclass

from ibexlab.base.errors import TargetError
from ibexlab.chip.memory_map import Chip

_LAYOUT = struct.Struct("<6IQI28x")  # in the order of memory_map.IdentityWord


class WrongDesignError(TargetError):
    """The FPGA holds something other than a chip that this release can drive."""


@dataclass(frozen=True)
class Identity:
    protocol: int
    extensions: int
    clock_hz: int
    code_bytes: int
    data_bytes: int
    design_hash: str
    simulated: bool

    @classmethod
    def accept(cls, block: bytes) -> Identity:
        """Read an identity block, and refuse any chip but ours."""
        magic, protocol, extensions, clock_hz, code, data, design, simulated = _LAYOUT.unpack(block)
        remedy = "Load Ibex Lab's bitstream. Nothing has been written to the board."
        if magic != Chip.MAGIC:
            raise WrongDesignError(
                f"The board holds another design: its magic number is {magic:#010x}, "
                f"not {Chip.MAGIC:#010x}.",
                remedy,
            )
        if protocol != Chip.PROTOCOL:
            raise WrongDesignError(
                f"The board speaks protocol {protocol}, and this release {Chip.PROTOCOL:d}.", remedy
            )
        return cls(protocol, extensions, clock_hz, code, data, f"{design:016x}", bool(simulated))
