"""The framing of GDB's remote serial protocol, on a pair of pipes."""

from __future__ import annotations

import contextlib
import os
import queue
import re
import threading
from collections.abc import Callable, Iterator

MOST_BYTES = 0x4000
"""Of one packet's content."""

_INTERRUPT = b"\x03"
_END = b"$"  # no packet can hold it
_TOKEN = re.compile(rb"\$(?P<content>[^$#]*)#(?P<sum>..)|\x03|-|[^$\x03-]+|\$[^$#]*(?=\$)", re.S)
_SPECIAL = re.compile(rb"[$#}*]")
_SECONDS_BETWEEN_SIGNS = 0.5


def frame(content: bytes) -> bytes:
    escaped = _SPECIAL.sub(lambda found: bytes([ord("}"), found[0][0] ^ 0x20]), content)
    return b"$%b#%02x" % (escaped, sum(escaped) % 256)


class Unframer:
    """Cuts a stream into packets, whatever the pieces in which it arrives."""

    INTERRUPT, DAMAGED, AGAIN = object(), object(), object()

    def __init__(self) -> None:
        self._pending = b""

    def feed(self, data: bytes) -> Iterator[object]:
        """The content of each whole packet, and the constants above."""
        self._pending += data
        while token := _TOKEN.match(self._pending):
            self._pending = self._pending[token.end() :]
            if (content := token["content"]) is not None:
                sound = token["sum"].lower() == b"%02x" % (sum(content) % 256)
                yield content if sound else self.DAMAGED
            elif token[0] in (_INTERRUPT, b"-"):
                yield self.INTERRUPT if token[0] == _INTERRUPT else self.AGAIN
        if len(self._pending) > 2 * MOST_BYTES:
            self._pending = b""
            yield self.DAMAGED


class GdbConnection:
    """A thread reads, so that Ctrl-C and GDB's end are noticed during long work."""

    def __init__(self, reading: int, writing: int, interrupt: Callable[[], None]) -> None:
        self.acknowledging = True
        self._writing, self._interrupt = writing, interrupt
        self._packets: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._lock = threading.Lock()
        self._last = b""
        self._unanswered: bytes | None = None
        self._reader = threading.Thread(target=self._read, args=[reading], daemon=True)
        self._reader.start()

    def __iter__(self) -> Iterator[bytes]:
        """The packets, until GDB goes away."""
        return iter(self._packets.get, _END)

    def wait_for_the_end(self) -> None:
        """Until GDB has gone. Only then may the descriptors be closed."""
        self._reader.join()

    def send(self, content: bytes) -> None:
        self._last, self._unanswered = frame(content), None
        self._write(self._last)

    @contextlib.contextmanager
    def busy(self) -> Iterator[None]:
        """GDB gives up on a target that is silent for seconds. It skips what is not a packet."""
        done = threading.Event()

        def give_signs() -> None:
            while not done.wait(_SECONDS_BETWEEN_SIGNS):
                self._write(b" ")

        threading.Thread(target=give_signs, daemon=True).start()
        try:
            yield
        finally:
            done.set()

    def _read(self, descriptor: int) -> None:
        unframer = Unframer()
        with contextlib.suppress(OSError):
            while data := os.read(descriptor, MOST_BYTES):
                for packet in unframer.feed(data):
                    self._receive(packet)
        self._interrupt()
        self._packets.put(_END)

    def _receive(self, packet: object) -> None:
        if packet is Unframer.INTERRUPT:
            self._interrupt()
        elif packet is Unframer.AGAIN:
            self._write(self._last)
        elif packet != self._unanswered:  # GDB repeats itself while this process is starting
            if self.acknowledging:
                self._write(b"-" if packet is Unframer.DAMAGED else b"+")
            if isinstance(packet, bytes):
                self._unanswered = packet
                self._packets.put(packet)

    def _write(self, data: bytes) -> None:
        with self._lock, contextlib.suppress(OSError):  # the reader sees the end too
            while data:
                data = data[os.write(self._writing, data) :]
