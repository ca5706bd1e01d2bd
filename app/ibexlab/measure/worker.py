"""A process that works for another on a simulator of its own: both ends of their connection.

The worker says that it has started. The parent sends a briefing, and the worker says whether it can
do that work. Then each task gets one reply, in order. The worker ends when the connection does,
however the parent has ended.
"""

from __future__ import annotations

import contextlib
import io
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.connection import Connection, Pipe
from typing import Any, NamedTuple

from ibexlab.base.errors import TargetError, ToolError
from ibexlab.base.progress import Progress
from ibexlab.measure.session import Session

# Not a fork, since the window has threads. Nor multiprocessing's spawn, which would run the user's
# script again.
_START = f"import sys; sys.path[:] = sys.argv[2:]; from {__name__} import serve; serve(sys.argv[1])"
_STANDARD_ERROR = 2


class WorkerReply(NamedTuple):
    outcome: Any = None
    failure: str | None = None
    """Why there is no outcome."""


class _Pickler(pickle.Pickler):
    def reducer_override(self, obj: object) -> Any:
        return (Progress, ()) if isinstance(obj, Progress) else NotImplemented


def briefing(session: Session, work: Callable[[Session, Any], object]) -> bytes:
    """What a worker needs first. It has the built program, so the sources are not read again."""
    content = io.BytesIO()
    _Pickler(content).dump((session.on_simulator(), session.target.identity, work))
    return content.getvalue()


class Worker:
    """The parent's end."""

    def __init__(self) -> None:
        self.connection, other_end = Pipe()
        with other_end:
            self._process = subprocess.Popen(
                [sys.executable, "-uc", _START, str(other_end.fileno()), *map(str, sys.path)],
                stdin=subprocess.DEVNULL,
                stdout=_STANDARD_ERROR,  # what a reference prints must stay out of the results
                pass_fds=[other_end.fileno()],
                start_new_session=True,  # Ctrl-C is for the parent to handle
            )

    def send(self, message: bytes) -> None:
        with contextlib.suppress(OSError):  # if it has ended, `receive` says how
            self.connection.send_bytes(message)

    def receive(self) -> WorkerReply:
        try:
            reply: WorkerReply = self.connection.recv()
        except (EOFError, OSError):
            status = self._process.wait()
            how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
            raise ToolError(
                f"A worker process has ended in the middle of its work: {how}.",
                "The experiment's Python may have crashed it, or memory may have run out. With "
                "--jobs 1, all runs in one process.",
            ) from None
        return reply

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        self.connection.close()


def serve(descriptor: str) -> None:
    """The worker's end. Threads carry the messages, so that neither end waits for the other."""
    connection = Connection(int(descriptor))
    os.set_inheritable(connection.fileno(), False)
    messages: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(connection, messages), daemon=True).start()
    sender = ThreadPoolExecutor(1)

    def send(reply: WorkerReply) -> None:
        sender.submit(connection.send_bytes, pickle.dumps(reply))

    send(WorkerReply())
    try:
        session, identity, work = pickle.loads(messages.get())
        if session.target.identity != identity:
            raise TargetError("The chip's sources were edited after its simulator was built.")
        session.upload()
    except Exception as error:  # noqa: BLE001 - the parent is told
        send(WorkerReply(failure=str(error)))
        return
    send(WorkerReply())
    while True:
        try:
            send(WorkerReply(work(session, pickle.loads(messages.get()))))
        except Exception as error:  # noqa: BLE001 - the parent is told
            send(WorkerReply(failure=str(error)))


def _listen(connection: Connection, messages: queue.SimpleQueue[bytes]) -> None:
    with contextlib.suppress(EOFError, OSError):
        while True:
            messages.put(connection.recv_bytes())
    os._exit(0)
