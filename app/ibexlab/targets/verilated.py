"""The Verilated chip at its pins. hw/sim/library.cpp is the other side."""

from __future__ import annotations

import ctypes
import functools
import os
import weakref
from ctypes import c_bool, c_char_p, c_double, c_size_t, c_uint32, c_uint64, c_void_p
from pathlib import Path
from typing import Any

from ibexlab.base.errors import TargetError, ToolError
from ibexlab.chip.memory_map import Observation

_SLICE_CYCLES = 50_000  # some 20 ms: how soon a cancellation is noticed
_SERIAL_SLICE_CYCLES = 10_000

_SIGNATURES: dict[str, tuple[Any, list[Any]]] = {
    "chip_create": (c_void_p, []),
    "chip_destroy": (None, [c_void_p]),
    "chip_write": (None, [c_void_p, c_uint32, c_char_p, c_size_t]),
    "chip_read": (None, [c_void_p, c_uint32, c_void_p, c_size_t]),
    "chip_run_while_busy": (None, [c_void_p, c_uint64]),
    "chip_serial_send": (None, [c_void_p, c_char_p, c_size_t]),
    "chip_serial_run": (c_bool, [c_void_p, c_uint64, c_double]),
    "chip_serial_receive": (c_size_t, [c_void_p, c_void_p, c_size_t]),
    "chip_observe": (None, [c_void_p, c_uint32, c_void_p]),
    "chip_observed_bytes": (c_size_t, [c_void_p]),
    "chip_take_observed": (None, [c_void_p, c_void_p]),
    "chip_open_waves": (c_bool, [c_void_p, c_char_p, c_uint64]),
    "chip_close_waves": (c_bool, [c_void_p]),
}


@functools.cache
def _load(path: Path) -> ctypes.CDLL:
    try:
        library = ctypes.CDLL(str(path))
    except OSError as error:
        cause = f"Cannot load the simulator: {error}."
        raise ToolError(cause, f"Delete {path.parent}, and it will be built again.") from error
    # These are brief. Giving up Python's lock for them would mean waiting to get it back.
    for name in "chip_read", "chip_write":
        setattr(library, name, getattr(ctypes.PyDLL(str(path)), name))
    for name, (result, arguments) in _SIGNATURES.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, arguments
    return library


class VerilatedChip:
    """Time passes only inside a call. Long calls free the GIL, so chips can run side by side."""

    def __init__(self, library: Path) -> None:
        self._library = _load(library)
        self._pointer = self._library.chip_create()
        self._destroy = weakref.finalize(self, self._library.chip_destroy, self._pointer)
        self._destroy.atexit = False  # another thread may still be inside the model
        self.waited_cycles = 0
        """Since the last write, for as long as the chip is busy."""

    @property
    def _chip(self) -> int:
        if not self._destroy.alive:
            raise TargetError("The simulator has been closed.", "Connect again.")
        return int(self._pointer)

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

    def run_serial(self, sent: bytes, clocks_per_bit: float | None) -> tuple[bytes, bool]:
        """Put bytes on the receive pin and let a while pass; at the chip's own rate if given none.

        Returns what came out of the transmit pin, and whether the chip has more to do.
        """
        self._library.chip_serial_send(self._chip, sent, len(sent))
        busy = self._library.chip_serial_run(self._chip, _SERIAL_SLICE_CYCLES, clocks_per_bit or 0)
        received = ctypes.create_string_buffer(_SERIAL_SLICE_CYCLES // 10)
        count = self._library.chip_serial_receive(self._chip, received, len(received))
        return received.raw[:count], bool(busy)

    def observe(self, kind: Observation, *arguments: int) -> None:
        self._library.chip_observe(self._chip, kind, (c_uint64 * len(arguments))(*arguments))

    def take_observed(self) -> bytes:
        observed = ctypes.create_string_buffer(self._library.chip_observed_bytes(self._chip))
        self._library.chip_take_observed(self._chip, observed)
        return observed.raw

    def open_waves(self, path: Path, max_cycles: int) -> bool:
        return bool(self._library.chip_open_waves(self._chip, os.fsencode(path), max_cycles))

    def close_waves(self) -> bool:
        """Whether the file is complete."""
        return bool(self._library.chip_close_waves(self._chip))

    def close(self) -> None:
        self._destroy()
