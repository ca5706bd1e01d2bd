"""The board's FPGA through the pynq package: its clock, its configuration, and our AXI port.

Reading an address at which no slave answers hangs a Zynq until its power is cycled. So the
identity block cannot be the first test of what is loaded: the bus is touched only while Linux
shows no sign of any load since our own.
"""

from __future__ import annotations

import struct
from collections.abc import Callable

from ibexlab.base.errors import TargetError
from ibexlab.chip.identity import Identity, WrongDesignError
from ibexlab.chip.memory_map import Chip, Host, IdentityWord
from ibexlab.targets.pynq.agent.loader import Loader

BASE_ADDRESS = 0x4000_0000

# The Zynq's system-level control registers, as Linux's clock and FPGA drivers set them. pynq looks
# at none of these, and each can silence our slave. An offset, a mask, and what its bits must be.
_SLCR_ADDRESS, _SLCR_BYTES = 0xF800_0000, 0x1000
_NEEDED_SETTINGS = {
    "its clock FCLK0 is stopped": (0x178, 0x1, 0x0),
    "it is held in reset": (0x240, 0x1, 0x0),
    "the level shifters to the ARM side are off": (0x900, 0xF, 0xF),
}


class Fabric:
    """A mailbox's Bus, once `attach` or `load` has succeeded."""

    def __init__(self, idle: Callable[[], None]) -> None:
        import pynq  # takes many seconds on a board, so not before the heartbeat has started

        self.idle = idle
        self.identity = b""
        self._pynq = pynq
        self._loader = Loader()
        self._loader.repair()
        self._slcr = pynq.MMIO(_SLCR_ADDRESS, _SLCR_BYTES)
        self._port = pynq.MMIO(BASE_ADDRESS, int(Host.BYTES))  # maps, but makes no access

    def read(self, offset: int, size: int) -> bytes:
        # Word by word: a copy from `array` may use accesses of any width and order.
        words = [self._port.read(at) for at in range(offset, offset + size, 4)]
        return struct.pack(f"<{len(words)}I", *words)

    def write(self, offset: int, content: bytes) -> None:
        self._port.write(int(offset), content)

    @property
    def clock_hz(self) -> int:
        return round(float(self._pynq.Clocks.fclk0_mhz) * 1e6)

    def attach(self) -> None:
        """Accept the loaded design if it is ours, and only then set its clock."""
        self._require_safe_bus()
        block = self.read(Host.IDENTITY, IdentityWord.BYTES)
        if (built_for := Identity.accept(block).clock_hz) != Chip.NOMINAL_HZ:
            raise WrongDesignError(f"The board holds a chip built for {_mhz(built_for)}.")
        self._set_clock()
        self.identity = block

    def require_unchanged(self) -> None:
        """Anyone with a notebook on the board can load a design or set the clock at any time."""
        self._require_safe_bus()
        if self.read(Host.IDENTITY, IdentityWord.BYTES) != self.identity:
            raise WrongDesignError("The board holds another design than when it was connected.")
        if self.clock_hz != Chip.NOMINAL_HZ:
            raise TargetError(
                f"Someone has set the board's clock to {_mhz(self.clock_hz)}.",
                "Connect again, which sets it back.",
            )

    def load(self, bitstream: bytes, handoff: bytes) -> None:
        self._set_clock()  # first, or the design would start at the 100 MHz of the boot
        self._loader.load(bitstream, handoff)
        self.attach()

    def _set_clock(self) -> None:
        if self.clock_hz != Chip.NOMINAL_HZ:
            self._pynq.Clocks.fclk0_mhz = Chip.NOMINAL_HZ / 1e6
        if self.clock_hz != Chip.NOMINAL_HZ:
            raise TargetError(
                f"The board's clock runs at {_mhz(self.clock_hz)} after being set to "
                f"{_mhz(Chip.NOMINAL_HZ)}, so all times would be wrong.",
                "Start the board from a stock PYNQ-Z2 image, whose PLL gives that rate exactly.",
            )

    def _require_safe_bus(self) -> None:
        self._loader.require_our_load()
        for fault, (offset, mask, needed) in _NEEDED_SETTINGS.items():
            if self._slcr.read(offset) & mask != needed:
                raise TargetError(
                    f"The FPGA cannot answer: {fault}.",
                    "Restart the board from a stock PYNQ-Z2 image, and load the bitstream again.",
                )


def _mhz(hertz: int) -> str:
    return f"{hertz / 1e6:g} MHz"
