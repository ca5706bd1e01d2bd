"""Requests over a serial line: each runs exactly once. hw/controller/serial.c is the other side."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ibexlab.base.errors import InputError, TargetError
from ibexlab.base.progress import Progress
from ibexlab.chip.frames import SerialFrame
from ibexlab.chip.identity import Identity, WrongDesignError
from ibexlab.chip.memory_map import Frame, IdentityWord, Reply, Wire
from ibexlab.targets.link import Link
from ibexlab.targets.serial.line import Line

SILENCE_SECONDS = 4.0
"""A board that gives no valid answer for this long is gone."""

_RATES = (2_000_000, 1_000_000, 921_600, 460_800, 230_400)
_RATE_TOLERANCE = 0.015
_SMALLEST_DIVISOR = 8
_SMALLEST_FRAGMENT = 32
_ANSWER_SECONDS = 0.3
# Asking whether the chip is alive wakes the controller, which shows in a power trace. So a run is
# left alone for this long.
_POLL_SECONDS = 1.0


@dataclass
class _Transfer:
    """How far one request and its response have come."""

    request: bytes
    sequence: int
    sent: int = 0
    accepted: bool = False
    response: bytes = b""
    response_bytes: int | None = None


class SerialLink(Link):
    """`where` is a device, and after an @ the highest rate to try."""

    def __init__(self, where: str, progress: Progress) -> None:
        device, _, limit = where.partition("@")
        if limit and not (limit.isdecimal() and int(limit) >= Wire.INITIAL_BAUD):
            remedy = f"Write serial:PORT@BAUD, with {Wire.INITIAL_BAUD:d} or more."
            raise InputError(f"The chip cannot work at {limit!r} baud.", remedy)
        progress.step(f"Connecting to {device}")
        self._line = Line(device)
        self._sequence = 0
        self._fragment = int(Wire.BODY_BYTES)
        self._unfinished: _Transfer | None = None
        try:
            self.identity = self._identify(progress)
            self._step_up(int(limit or _RATES[0]), progress)
        except BaseException:
            self._line.close()
            raise
        progress.note(f"Connected to {device} at {self.baud:,} baud.")

    @property
    def baud(self) -> int:
        return self._line.baud

    def close(self) -> None:
        self._line.close()

    def exchange(self, requests: Sequence[bytes], progress: Progress) -> list[bytes]:
        if self._unfinished:  # an interruption or a timeout left it, and the numbers must agree
            self._complete(self._unfinished, lambda: True)
        responses = []
        for request in requests:
            self._sequence = (self._sequence + 1) & 0xFFFF
            transfer = _Transfer(request, self._sequence)
            responses.append(self._complete(transfer, lambda: progress.cancelled))
            if int.from_bytes(responses[-1][:4], "little") != Reply.OK:
                break
        return responses

    def _complete(self, transfer: _Transfer, cancelled: Callable[[], bool]) -> bytes:
        self._unfinished = transfer
        last_heard = time.monotonic()
        while len(transfer.response) != transfer.response_bytes:
            if self._advance(transfer, cancelled):
                last_heard = time.monotonic()
                self._fragment = min(self._fragment + self._fragment // 32 * 4, Wire.BODY_BYTES)
            elif time.monotonic() - last_heard > SILENCE_SECONDS:
                raise TargetError(
                    f"The board on {self._line.device} has stopped answering.",
                    "Check its power and cable, and connect again.",
                )
        self._unfinished = None
        return transfer.response

    def _advance(self, transfer: _Transfer, cancelled: Callable[[], bool]) -> bool:
        """One question and its answer. Returns whether there was one."""
        stopping = cancelled()
        question = self._next_question(transfer, stopping)

        def wanted(answer: SerialFrame) -> bool:
            if answer.kind == Frame.DATA:
                fits = answer.offset == len(transfer.response)
            else:
                news = answer.kind == Frame.STORED and answer.offset > transfer.sent
                fits = news or answer.kind in (Frame.BUSY, Frame.STRANGER)
            return fits and answer.sequence == transfer.sequence

        may_run = question.kind == Frame.GO or (
            transfer.accepted and transfer.response_bytes is None
        )
        seconds = _POLL_SECONDS if may_run and not stopping else _ANSWER_SECONDS
        answer = self._line.ask(question, wanted, seconds, lambda: cancelled() != stopping)
        heard = answer is not None
        if answer and answer.kind == Frame.BUSY:
            transfer.accepted = True
            answer = self._line.listen(wanted, _POLL_SECONDS, cancelled)
        if answer is None:
            if not heard:  # shorter frames get through a noisy line more often
                self._fragment = max(self._fragment // 8 * 4, _SMALLEST_FRAGMENT)
        elif answer.kind == Frame.STRANGER:
            raise TargetError(
                f"The board on {self._line.device} has been reset since it was connected.",
                "Connect again.",
            )
        elif answer.kind == Frame.STORED:
            transfer.sent = answer.offset
        elif answer.kind == Frame.DATA:
            transfer.accepted, transfer.response_bytes = True, answer.size
            transfer.response += answer.body
        return heard

    def _next_question(self, transfer: _Transfer, stopping: bool) -> SerialFrame:
        def message(kind: Frame, offset: int, body: bytes = b"") -> SerialFrame:
            return SerialFrame(
                kind, transfer.sequence, self._line.session, offset, self._fragment, body
            )

        if transfer.accepted:
            return message(Frame.STOP if stopping else Frame.GET, len(transfer.response))
        body = transfer.request[transfer.sent : transfer.sent + self._fragment]
        last = transfer.sent + len(body) == len(transfer.request)
        return message(Frame.GO if last else Frame.PUT, transfer.sent, body)

    def _hello(self, seconds: float, progress: Progress) -> bytes | None:
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            progress.check()
            hello = SerialFrame(Frame.HELLO, 0, self._line.session)
            if answer := self._line.ask(hello, lambda a: a.kind == Frame.IDENTITY, _ANSWER_SECONDS):
                return answer.body
        return None

    def _identify(self, progress: Progress) -> Identity:
        block = self._hello(SILENCE_SECONDS, progress)
        if block is None:
            raise WrongDesignError(
                f"No Ibex Lab chip answers on {self._line.device}.",
                "Check that the board has power and holds our bitstream, and that its transmit pin "
                "goes to the adapter's receive pin.",
            )
        return Identity.accept(block.ljust(IdentityWord.BYTES, b"\0")[: IdentityWord.BYTES])

    def _step_up(self, limit: int, progress: Progress) -> None:
        """Change to the highest rate at which the two ends understand each other."""
        clock_hz = self.identity.clock_hz
        for rate in _RATES:
            divisor = round(clock_hz / rate)
            if rate > limit or divisor < _SMALLEST_DIVISOR:
                continue
            if abs(clock_hz / divisor / rate - 1) > _RATE_TOLERANCE:
                continue
            change = SerialFrame(Frame.SET_RATE, 0, self._line.session, size=divisor)
            for _ in range(3):
                if self._line.ask(change, lambda a: a.kind == Frame.STORED, _ANSWER_SECONDS):
                    break
            if self._line.set_baud(rate) and self._hello(2 * _ANSWER_SECONDS, progress):
                return
            self._line.set_baud(Wire.INITIAL_BAUD)
