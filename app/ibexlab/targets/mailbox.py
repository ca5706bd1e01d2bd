"""The host's side of the mailbox, over anything that can reach the chip's AXI port.

It also runs on a PYNQ board, as part of the agent: keep to Python 3.10 and to these imports.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Protocol

from ibexlab.chip.memory_map import Chip, Host, IdentityWord, Reply, Status


class Bus(Protocol):
    def read(self, offset: int, size: int) -> bytes: ...

    def write(self, offset: int, content: bytes) -> None: ...

    def idle(self) -> None:
        """Let a short while pass, or less if the controller answers."""


class Mailbox:
    def __init__(self, bus: Bus) -> None:
        self._bus = bus

    def identity(self) -> bytes:
        return self._bus.read(Host.IDENTITY, IdentityWord.BYTES)

    def exchange(self, requests: Sequence[bytes], cancelled: Callable[[], bool]) -> list[bytes]:
        """The responses, up to and including the first whose reply is not OK."""
        # Someone who was interrupted may have left a request behind.
        self._await_answer(lambda: True)
        responses = []
        for request in requests:
            self._bus.write(Host.REQUEST, request)
            self._write_word(Host.REQUEST_LENGTH, len(request))
            self._await_answer(cancelled)
            size = min(self._read_word(Host.RESPONSE_LENGTH), Chip.PACKET_BYTES)
            responses.append(self._bus.read(Host.RESPONSE, size))
            if int.from_bytes(responses[-1][:4], "little") != Reply.OK:
                break
        return responses

    def _await_answer(self, cancelled: Callable[[], bool]) -> None:
        while self._read_word(Host.STATUS) & Status.BUSY.value:
            if cancelled():
                self._write_word(Host.STOP, 1)
            self._bus.idle()

    def _read_word(self, offset: int) -> int:
        return int.from_bytes(self._bus.read(offset, 4), "little")

    def _write_word(self, offset: int, word: int) -> None:
        self._bus.write(offset, word.to_bytes(4, "little"))
