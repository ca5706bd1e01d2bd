"""GDB as a process, spoken to through its machine interface. Nothing here waits for it."""

from __future__ import annotations

import itertools
import logging
import re
from collections import deque
from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from pygdbmi.gdbmiparser import parse_response
from PySide6.QtCore import QObject, QProcess, Signal

_LOG = logging.getLogger(__name__)
_DYING_MS = 1000
_T = TypeVar("_T")


@dataclass
class GdbReply:
    values: Mapping[str, Any] = field(default_factory=dict)
    """For a command that lets the program run, those of the stop that follows."""
    said: str = ""
    """What it would have printed on a terminal."""
    error: str = ""


Task = Generator[Sequence[str], list[GdbReply], _T]
"""A dialogue with GDB. It yields commands, and is resumed with the replies to them all."""


def quoted(text: str) -> str:
    return '"' + re.sub(r'["\\]', r"\\\g<0>", text).replace("\n", " ").replace("\r", " ") + '"'


def console(command: str) -> str:
    """One of GDB's ordinary commands."""
    return f"-interpreter-exec console {quoted(command)}"


def ask(command: str) -> Task[GdbReply]:
    return (yield [command])[0]


class Machine(QObject):
    """It carries out one Task at a time, in the order given."""

    died = Signal(str)
    """With the reason. It is not sent after `close`."""

    def __init__(self, parent: QObject, gdb: Path, arguments: Sequence[str]) -> None:
        super().__init__(parent)
        self._tasks: deque[Task[None]] = deque()
        self._tokens = itertools.count(1)
        self._awaited: deque[int] = deque()
        self._replies: list[GdbReply] = []
        self._said, self._running, self._closed = "", False, False
        self.process = QProcess(self)
        self.process.setProcessChannelMode(QProcess.ProcessChannelMode.MergedChannels)
        self.process.readyRead.connect(self._read)
        self.process.finished.connect(self._on_exit)
        self.process.errorOccurred.connect(self._on_error)
        self.process.start(str(gdb), ["-nx", "--interpreter=mi3", *arguments])

    def do(self, task: Task[None]) -> None:
        if not self._closed:
            self._tasks.append(task)
            if len(self._tasks) == 1:
                self._advance(None)

    @property
    def idle(self) -> bool:
        return not self._tasks

    def close(self) -> None:
        self._closed = True
        self.process.kill()
        self.process.waitForFinished(_DYING_MS)  # no process outlasts SIGKILL for long

    def _advance(self, replies: list[GdbReply] | None) -> None:
        while self._tasks and not self._closed:
            try:
                task = self._tasks[0]
                commands = next(task) if replies is None else task.send(replies)
            except StopIteration:
                self._tasks.popleft()
                replies = None
                continue
            except Exception:
                self._die("The window could not understand an answer of GDB")
                raise
            self._replies = replies = []
            for command in commands:
                self._awaited.append(token := next(self._tokens))
                _LOG.debug("to GDB: %s", command)
                self.process.write(f"{token}{command}\n".encode(errors="surrogateescape"))
            if commands:
                return

    def _read(self) -> None:
        while self.process.canReadLine() and not self._closed:
            line = bytes(self.process.readLine().data()).decode(errors="replace").rstrip()
            _LOG.debug("from GDB: %.300s", line)
            if line.startswith(('~"', '@"')):
                # As a value, since pygdbmi takes quadratic time over a line of printed text.
                self._said += parse_response(f"^done,text={line[1:]}")["payload"]["text"]
            elif self._awaited and not line.startswith("&"):
                self._take(parse_response(line))

    def _take(self, record: Mapping[str, Any]) -> None:
        kind, message, payload = record["type"], record["message"], record["payload"]
        if kind == "result" and record["token"] == self._awaited[0] and message != "running":
            error = payload["msg"] if message == "error" else ""
            self._answer(GdbReply(payload or {}, self._said, error))
        elif kind == "notify" and message == "stopped" and self._running:
            self._answer(GdbReply(payload, self._said))
        elif kind == "result" and message == "running":
            self._running = True

    def _answer(self, reply: GdbReply) -> None:
        self._said, self._running = "", False
        self._awaited.popleft()
        self._replies.append(reply)
        if not self._awaited:
            self._advance(self._replies)

    def _on_exit(self, code: int, status: QProcess.ExitStatus) -> None:
        crashed = status is QProcess.ExitStatus.CrashExit
        self._die(f"GDB has ended, {'by signal' if crashed else 'with exit status'} {code}")

    def _on_error(self, error: QProcess.ProcessError) -> None:
        if error is QProcess.ProcessError.FailedToStart:
            self._die(f"GDB cannot be started: {self.process.errorString()}")

    def _die(self, reason: str) -> None:
        if not self._closed:
            self._closed = True
            self.died.emit(reason)
