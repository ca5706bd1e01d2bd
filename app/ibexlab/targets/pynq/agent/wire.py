"""Messages between the desktop and the agent. Both ends use this module.

Each end sends a heartbeat whenever it has nothing to say, so silence means that the other is gone,
however long a run takes.
"""

from __future__ import annotations

import contextlib
import queue
import struct
import threading
import time
from collections.abc import Callable, Sequence
from enum import IntEnum
from typing import NamedTuple

_HEARTBEAT_SECONDS = 0.5
_HEADER = struct.Struct("<BI")  # the kind, and the number of parts
_LENGTH = struct.Struct("<I")


class MessageKind(IntEnum):
    HEARTBEAT = 0
    # From the desktop, each answered once
    CLAIM = 1  # who is asking, and for how many seconds of silence to keep the board
    ATTACH = 2  # answered with the identity block, and the clock in Hz as it was found
    LOAD = 3  # a .bit and its .hwh; answered with the identity block
    EXCHANGE = 4  # requests; answered with responses
    # From the desktop, not answered
    STOP = 5
    # From the agent
    DONE = 6
    FAILED = 7  # cause and remedy
    WRONG_DESIGN = 8  # cause and remedy


class AgentMessage(NamedTuple):
    kind: MessageKind
    parts: Sequence[bytes] = ()


class AgentWire:
    """A thread for each direction, so that a dead network can block neither end's own work."""

    def __init__(self, read: Callable[[int], bytes], write: Callable[[bytes], object]) -> None:
        self._read = read
        self._write = write
        self._outgoing: queue.Queue[AgentMessage | None] = queue.Queue()
        self._incoming: queue.Queue[AgentMessage | None] = queue.Queue()
        self._last_heard = time.monotonic()
        for direction in (self._keep_sending, self._keep_receiving):
            threading.Thread(target=direction, name="pynq wire", daemon=True).start()

    def send(self, kind: MessageKind, parts: Sequence[bytes] = ()) -> None:
        self._outgoing.put(AgentMessage(kind, parts))

    def receive(self, seconds: float, patience: float) -> AgentMessage | None:
        """The next message, if one comes within `seconds`.

        Raises EOFError if the other end has hung up, and TimeoutError if it has been silent for
        longer than `patience`.
        """
        try:
            message = self._incoming.get(timeout=seconds)
        except queue.Empty:
            if time.monotonic() - self._last_heard > patience:
                raise TimeoutError from None
            return None
        if message is None:
            self._incoming.put(None)
            raise EOFError
        return message

    def close(self) -> None:
        """Fall silent. Receiving ends when the stream does."""
        self._outgoing.put(None)

    def _keep_sending(self) -> None:
        with contextlib.suppress(OSError, EOFError):  # the receiving side reports it
            while message := self._next_to_send():
                pieces = [_HEADER.pack(message.kind, len(message.parts))]
                for part in message.parts:
                    pieces += [_LENGTH.pack(len(part)), part]
                self._write(b"".join(pieces))

    def _next_to_send(self) -> AgentMessage | None:
        try:
            return self._outgoing.get(timeout=_HEARTBEAT_SECONDS)
        except queue.Empty:
            return AgentMessage(MessageKind.HEARTBEAT)

    def _keep_receiving(self) -> None:
        with contextlib.suppress(OSError, EOFError, ValueError):
            while True:
                kind, count = _HEADER.unpack(self._take(_HEADER.size))
                parts = [self._take(*_LENGTH.unpack(self._take(4))) for _ in range(count)]
                if kind != MessageKind.HEARTBEAT:
                    self._incoming.put(AgentMessage(MessageKind(kind), parts))
        self._incoming.put(None)

    def _take(self, size: int) -> bytes:
        content = bytearray()
        while len(content) < size:
            piece = self._read(size - len(content))
            if not piece:
                raise EOFError
            content += piece
            self._last_heard = time.monotonic()
        return bytes(content)
