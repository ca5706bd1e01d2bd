"""The agent: serves one desktop on its standard input and output, and ends when that is gone."""

from __future__ import annotations

import contextlib
import os
import sys
import time
from collections.abc import Sequence

from ibexlab.base.errors import TargetError
from ibexlab.chip.identity import WrongDesignError
from ibexlab.targets.mailbox import Mailbox
from ibexlab.targets.pynq.agent.claim import claim
from ibexlab.targets.pynq.agent.fabric import Fabric
from ibexlab.targets.pynq.agent.loader import RUN_FOLDER
from ibexlab.targets.pynq.agent.wire import AgentMessage, AgentWire, MessageKind

_POLL_SECONDS = 0.001
_CHECK_SECONDS = 0.25
_STOP_SECONDS = 5.0


class Agent:
    def __init__(self, wire: AgentWire) -> None:
        self._wire = wire
        self._patience = 60.0  # until the desktop names its own
        self._gone = False
        self._stop_asked: float | None = None
        self._last_check = 0.0

    def serve(self) -> None:
        while not self._gone:
            message = self._receive(_CHECK_SECONDS)
            if message is None or message.kind == MessageKind.STOP:  # which crossed with the answer
                continue
            try:
                self._wire.send(MessageKind.DONE, self._answer(message))
            except TargetError as error:
                is_wrong = isinstance(error, WrongDesignError)
                kind = MessageKind.WRONG_DESIGN if is_wrong else MessageKind.FAILED
                self._wire.send(kind, [error.cause.encode(), error.remedy.encode()])

    def _answer(self, message: AgentMessage) -> Sequence[bytes]:
        if message.kind == MessageKind.CLAIM:
            who, patience = message.parts
            self._patience = float(patience)
            self._claim = claim(RUN_FOLDER / "claim", who.decode())
            self._fabric = Fabric(self._idle)
            return []
        if message.kind == MessageKind.ATTACH:
            found_hz = self._fabric.clock_hz
            self._fabric.attach()
            return [self._fabric.identity, b"%d" % found_hz]
        if message.kind == MessageKind.LOAD:
            self._fabric.load(*message.parts)
            return [self._fabric.identity]
        return self._exchange(message.parts)

    def _exchange(self, requests: Sequence[bytes]) -> list[bytes]:
        self._stop_asked = None
        self._check()
        responses = Mailbox(self._fabric).exchange(requests, lambda: self._stop_asked is not None)
        self._check()  # or the responses may not be our chip's
        return responses

    def _idle(self) -> None:
        """While the chip works: listen for Stop, and watch for someone loading over us."""
        message = self._receive(_POLL_SECONDS)
        now = time.monotonic()
        if self._stop_asked is None:
            if self._gone or (message and message.kind == MessageKind.STOP):
                self._stop_asked = now
        elif now - self._stop_asked > _STOP_SECONDS:
            raise TargetError("The chip does not react to Stop.", "Load its bitstream again.")
        if now - self._last_check > _CHECK_SECONDS:
            self._check()

    def _check(self) -> None:
        self._fabric.require_unchanged()
        self._last_check = time.monotonic()

    def _receive(self, seconds: float) -> AgentMessage | None:
        try:
            return self._wire.receive(seconds, self._patience)
        except (EOFError, TimeoutError):
            self._gone = True
            return None


def main() -> None:
    # The wire gets standard output for itself; what libraries print goes to standard error.
    output = os.dup(1)
    os.dup2(2, 1)

    def write(content: bytes) -> None:
        while content:
            content = content[os.write(output, content) :]

    try:
        Agent(AgentWire(sys.stdin.buffer.read1, write)).serve()  # type: ignore[union-attr]
    except Exception as error:  # noqa: BLE001 - the desktop shows it
        with contextlib.suppress(OSError):
            os.write(2, f"\n{type(error).__name__}: {error}\n".encode())
        os._exit(1)
    os._exit(0)  # an orderly exit would wait for the thread that reads standard input
