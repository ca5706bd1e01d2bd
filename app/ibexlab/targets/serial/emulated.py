"""The simulated chip's UART pins, offered as a pseudo-terminal."""

from __future__ import annotations

import contextlib
import os
import re
import select
import termios
import tty
from typing import Annotated

from ibexlab.base.options import SwitchOption
from ibexlab.base.progress import Progress
from ibexlab.chip.core import Core
from ibexlab.chip.memory_map import Chip
from ibexlab.gateware.verilate import simulator_library
from ibexlab.targets.verilated import VerilatedChip

_BAUD_OF_SPEED = {
    getattr(termios, name): int(name[1:])
    for name in dir(termios)
    if re.fullmatch(r"B[1-9]\d*", name)
}
_REST_SECONDS = 0.05


class EmulatedBoard:
    """Every bit passes through the RTL's UART.

    The far end of the line keeps to the chip's rate, so a program in between need not pass on the
    port's settings. With `real_rate` it works at the rate that the port is set to, as an adapter
    does, and the wrong one gives garbage.
    """

    def __init__(
        self,
        core: Core,
        progress: Progress,
        *,
        real_rate: Annotated[
            bool, SwitchOption("Clock the bits at the rate that the port is set to.")
        ] = False,
    ) -> None:
        self._chip = VerilatedChip(simulator_library(core, None, progress))
        self._real_rate = real_rate
        # The port's own end stays open here too, so that one user can leave and the next come.
        self._ours, self._theirs = os.openpty()
        tty.setraw(self._theirs)
        os.set_blocking(self._ours, False)
        self.port = os.ttyname(self._theirs)

    def serve(self, progress: Progress) -> None:
        """Until the work is cancelled."""
        busy = True
        while not progress.cancelled:
            readable, _, _ = select.select([self._ours], [], [], 0 if busy else _REST_SECONDS)
            sent = os.read(self._ours, 4096) if readable else b""
            received, busy = self._chip.run_serial(sent, self._clocks_per_bit())
            with contextlib.suppress(BlockingIOError):  # nobody listens, and a UART does not wait
                os.write(self._ours, received)

    def close(self) -> None:
        os.close(self._ours)
        os.close(self._theirs)
        self._chip.close()

    def _clocks_per_bit(self) -> float | None:
        baud = _BAUD_OF_SPEED.get(termios.tcgetattr(self._ours)[tty.OSPEED])
        return Chip.NOMINAL_HZ / baud if self._real_rate and baud else None
