"""One question and its answer on a serial line that may lose, change or invent bytes."""

from __future__ import annotations

import contextlib
import logging
import secrets
import termios
import time
from collections.abc import Callable, Iterator

import serial

from ibexlab.base.errors import TargetError
from ibexlab.base.log import abridged
from ibexlab.chip.frames import Decoder, SerialFrame, encode
from ibexlab.chip.memory_map import Frame, Wire
from ibexlab.targets.serial.ports import open_port

_LOG = logging.getLogger(__name__)
# At the initial rate, a zero byte brings the chip back to it: see hw/rtl/ibexlab_uart.sv.
_RATE_RESET = b"\0"
# After bytes that were no answer, this much quiet means that none is coming. It is longer than
# the 16 ms for which an FTDI adapter holds bytes back.
_QUIET_SECONDS = 0.04
_BITS_PER_BYTE = 10


class Line:
    def __init__(self, device: str) -> None:
        self.device = device
        self.session = 1 + secrets.randbelow(0xFFFF_FFFF)
        """Tells this connection's frames from those of any before it."""
        self._port = open_port(device)
        self._port.timeout = _QUIET_SECONDS
        self._decoder = Decoder()
        with contextlib.suppress(OSError, ValueError):  # only some adapters can
            self._port.set_low_latency_mode(True)

    def close(self) -> None:
        self._port.close()

    @property
    def baud(self) -> int:
        return int(self._port.baudrate)

    def set_baud(self, baud: int) -> bool:
        """Whether the adapter accepts the rate."""
        try:
            self._port.baudrate = baud
        except (ValueError, serial.SerialException, termios.error):
            return False
        return True

    def ask(
        self,
        message: SerialFrame,
        wanted: Callable[[SerialFrame], bool],
        seconds: float,
        give_up: Callable[[], bool] = lambda: False,
    ) -> SerialFrame | None:
        """Send a frame, and return the first one that is `wanted`, or None if it does not come."""
        wire = (_RATE_RESET if self.baud == Wire.INITIAL_BAUD else b"") + encode(message)
        _LOG.debug("%s at %d baud: sent %s", self.device, self.baud, _described(message))
        with self._unplugging_explained():
            self._port.write(wire)
        # The answer may be as long as the question allows.
        on_the_wire = (len(wire) + message.size) * _BITS_PER_BYTE / self.baud
        return self.listen(wanted, seconds + on_the_wire, give_up)

    def listen(
        self, wanted: Callable[[SerialFrame], bool], seconds: float, give_up: Callable[[], bool]
    ) -> SerialFrame | None:
        deadline = time.monotonic() + seconds
        spoiled = False
        while time.monotonic() < deadline and not give_up():
            with self._unplugging_explained():
                received = self._port.read(max(1, self._port.in_waiting))
            if not received and spoiled:
                break
            spoiled = spoiled or bool(received)
            answers = [a for a in self._decoder.feed(received) if a.session == self.session]
            for answer in answers:
                _LOG.debug("%s: got %s", self.device, _described(answer))
            if received and not answers:
                _LOG.debug("%s: no whole frame yet in %s", self.device, abridged(received))
            if found := list(filter(wanted, answers)):
                return found[-1]
            if answers:  # a late answer to an earlier question says nothing about this one
                spoiled = answers[-1].kind == Frame.AGAIN
        return None

    @contextlib.contextmanager
    def _unplugging_explained(self) -> Iterator[None]:
        try:
            if not self._port.is_open:
                raise serial.SerialException("it is closed")
            yield
        except (OSError, termios.error) as error:  # pyserial's errors are OSErrors
            self._port.close()  # so that the adapter gets its old name when it comes back
            raise TargetError(
                f"The connection to {self.device} is lost: {error}.",
                "Check the cable, and connect again.",
            ) from error


def _described(frame: SerialFrame) -> str:
    kind = Frame(frame.kind).name if frame.kind in list(Frame) else frame.kind
    return f"frame {kind} {frame.sequence}, offset {frame.offset}, {abridged(frame.body)}"
