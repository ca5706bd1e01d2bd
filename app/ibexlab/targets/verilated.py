"""The Verilated chip at its pins. hw/sim/library.cpp is the other side."""

from __future__ import annotations

import ctypes
import os
from ctypes import c_bool, c_char_p, c_double, c_size_t, c_uint32, c_uint64, c_void_p
from pathlib import Path

from ibexlab.targets.native import CHIP_SIGNATURES, NativeChip, Signatures, loader

_SLICE_CYCLES = 50_000  # some 20 ms: how soon a cancellation is noticed
_SERIAL_SLICE_CYCLES = 10_000

_SIGNATURES: Signatures = {
    **CHIP_SIGNATURES,
    "chip_create": (c_void_p, []),
    "chip_write": (None, [c_void_p, c_uint32, c_char_p, c_size_t]),
    "chip_read": (None, [c_void_p, c_uint32, c_void_p, c_size_t]),
    "chip_run_while_busy": (None, [c_void_p, c_uint64]),
    "chip_serial_send": (None, [c_void_p, c_char_p, c_size_t]),
    "chip_serial_run": (c_bool, [c_void_p, c_uint64, c_double]),
    "chip_serial_receive": (c_size_t, [c_void_p, c_void_p, c_size_t]),
    "chip_open_waves": (c_bool, [c_void_p, c_char_p, c_uint64]),
    "chip_close_waves": (c_bool, [c_void_p]),
}
_load = loader(_SIGNATURES, brief=("chip_read", "chip_write"))


class VerilatedChip(NativeChip):
    def __init__(self, library: Path) -> None:
        super().__init__(_load(library))
        self.waited_cycles = 0
        """Since the last write, for as long as the chip is busy."""

    def read(self, offset: int, size: int) -> bytes:
        words = (c_uint32 * (size // 4))()
        self._library.chip_read(self._chip, offset, words, len(words))
        return bytes(words)

    def write(self, offset: int, content: bytes) -> None:
        self._library.chip_write(self._chip, offset, content, len(content) // 4)
        self.waited_cycles = 0

    def idle(self) -> None:
        self._library.chip_run_while_busy(self._chip, _SLICE_CYCLES)
        self.waited_cycles += _SLICE_CYCLES
        self._feed_follower()

    def run_serial(self, sent: bytes, clocks_per_bit: float | None) -> tuple[bytes, bool]:
        """Put bytes on the receive pin and let a while pass; at the chip's own rate if given none.

        Returns what came out of the transmit pin, and whether the chip has more to do.
        """
        self._library.chip_serial_send(self._chip, sent, len(sent))
        busy = self._library.chip_serial_run(self._chip, _SERIAL_SLICE_CYCLES, clocks_per_bit or 0)
        received = ctypes.create_string_buffer(_SERIAL_SLICE_CYCLES // 10)
        count = self._library.chip_serial_receive(self._chip, received, len(received))
        return received.raw[:count], bool(busy)

    def open_waves(self, path: Path, max_cycles: int) -> bool:
        return bool(self._library.chip_open_waves(self._chip, os.fsencode(path), max_cycles))

    def close_waves(self) -> bool:
        """Whether the file is complete."""
        return bool(self._library.chip_close_waves(self._chip))
