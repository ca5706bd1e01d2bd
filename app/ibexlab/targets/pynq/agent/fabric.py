"""The board's FPGA through the pynq package: its clock, its configuration, and our AXI port.

Reading an address at which no slave answers hangs a Zynq until its power is cycled. So the
identity block cannot be the first test of what is loaded: the bus is touched only while Linux
shows no sign of any load since our own.
"""

from __future__ import annotations

import contextlib
import os
import struct
import tempfile
from collections.abc import Callable
from pathlib import Path

from ibexlab.chip.identity import Identity, WrongDesignError
from ibexlab.chip.memory_map import Chip, Host, IdentityWord
from ibexlab.errors import TargetError

BASE_ADDRESS = 0x4000_0000

_ROOT = Path(os.environ.get("IBEXLAB_BOARD_ROOT", "/"))
RUN_FOLDER = _ROOT / "run/ibexlab"  # in memory: like the FPGA, it is empty after a restart
_OUR_LOAD = RUN_FOLDER / "loaded"
_FIRMWARE = _ROOT / "lib/firmware"
_MANAGER_STATE = _ROOT / "sys/class/fpga_manager/fpga0/state"


class Fabric:
    """A mailbox's Bus, once `attach` or `load` has succeeded."""

    def __init__(self, idle: Callable[[], None]) -> None:
        import pynq  # takes many seconds on a board, so not before the heartbeat has started
        from pynq.pl_server import global_state

        self.idle = idle
        self.identity = b""
        self._pynq = pynq
        self._pynq_state = Path(global_state.STATE_DIR)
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
        self._require_our_load()
        block = self.read(Host.IDENTITY, IdentityWord.BYTES)
        if (built_for := Identity.accept(block).clock_hz) != Chip.NOMINAL_HZ:
            raise WrongDesignError(f"The board holds a chip built for {_mhz(built_for)}.")
        self._set_clock()
        self.identity = block

    def require_unchanged(self) -> None:
        """Anyone with a notebook on the board can load a design or set the clock at any time."""
        self._require_our_load()
        if self.read(Host.IDENTITY, IdentityWord.BYTES) != self.identity:
            raise WrongDesignError("The board holds another design than when it was connected.")
        if self.clock_hz != Chip.NOMINAL_HZ:
            raise TargetError(
                f"Someone has set the board's clock to {_mhz(self.clock_hz)}.",
                "Connect again, which sets it back.",
            )

    def load(self, bitstream: bytes) -> None:
        self._set_clock()  # first, or the design would start at the 100 MHz of the boot
        _OUR_LOAD.unlink(missing_ok=True)
        with tempfile.TemporaryDirectory(prefix="ibexlab-") as folder:
            file = Path(folder, "ibexlab.bit")
            file.write_bytes(bitstream)
            os.chdir(folder)  # pynq leaves a file in the current one
            try:
                # Not Overlay: that sets all four clocks from the .hwh, and fails on some images.
                self._pynq.Bitstream(str(file)).download()
            finally:
                os.chdir("/")
        if not _is_configured():
            raise TargetError("The FPGA did not accept the bitstream.", "Build it again.")
        _OUR_LOAD.write_text(self._signs_of_loading())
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

    def _require_our_load(self) -> None:
        if not _is_configured():
            raise WrongDesignError("The board's FPGA holds no design.")
        if not _OUR_LOAD.exists():
            raise WrongDesignError("Ibex Lab has not loaded its design since the board started.")
        if _OUR_LOAD.read_text() != self._signs_of_loading():
            raise WrongDesignError("Another design has been loaded since Ibex Lab loaded its own.")

    def _signs_of_loading(self) -> str:
        """Changes with a load: the kernel takes its file from one folder, and pynq keeps notes."""
        files = [_FIRMWARE, *_FIRMWARE.glob("*.bin"), *self._pynq_state.glob("global_pl_state*")]
        signs = []
        for file in sorted(files):
            with contextlib.suppress(FileNotFoundError):
                signs.append((str(file), file.stat().st_mtime_ns))
        return ascii(signs)


def _is_configured() -> bool:
    return _MANAGER_STATE.read_text().strip() == "operating"


def _mhz(hertz: int) -> str:
    return f"{hertz / 1e6:g} MHz"
