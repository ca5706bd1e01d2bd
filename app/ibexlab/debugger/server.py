"""Serving one run to GDB: on standard input and output, or from a thread of this process."""

from __future__ import annotations

import os
import sys
import threading
import tty
from collections.abc import Callable
from contextlib import ExitStack
from typing import NamedTuple

from ibexlab.chip.memory_map import Ending, Target
from ibexlab.debugger.monitor import ending_of
from ibexlab.debugger.packets import GdbConnection
from ibexlab.debugger.start import DebugStart
from ibexlab.debugger.stub import Stub
from ibexlab.measure.session import Session
from ibexlab.targets.replay import Moment


def serve_gdb(session: Session, start: DebugStart, reading: int, writing: int) -> None:
    """Speak GDB's remote protocol on two file descriptors, until GDB detaches or ends."""
    interrupt: Callable[[], None] = session.progress.cancel
    connection = GdbConnection(reading, writing, lambda: interrupt())
    with ExitStack() as stack:
        with connection.busy():  # a first build takes longer than GDB would wait
            recording = start.record(session, stack.enter_context(session.replayer()))
        stub = Stub(recording, session.program, connection)
        interrupt = stub.interrupt
        stub.serve()


class Standing(NamedTuple):
    """A replay between two moves."""

    moment: Moment
    data: bytes
    """All of data memory."""
    first: bool
    ending: str
    """How the run ends, if this is its last instruction."""
    exits: bool


class Server:
    """For a GDB that we start. It opens `line`, a pseudo-terminal, as it would a serial port."""

    def __init__(self, session: Session, start: DebugStart) -> None:
        self.program = session.program
        with ExitStack() as stack:
            recording = start.record(session, stack.enter_context(session.replayer()))
            self._recording = recording
            ours, self._theirs = os.openpty()
            stack.callback(os.close, ours)
            tty.setraw(self._theirs)
            self.line = os.ttyname(self._theirs)
            self._connection = GdbConnection(ours, ours, self.interrupt)
            self._stub = Stub(recording, self.program, self._connection)
            threading.Thread(target=self._serve, args=[stack.pop_all()], daemon=True).start()

    def __enter__(self) -> Server:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def interrupt(self) -> None:
        self._stub.interrupt()

    def forget_interrupt(self) -> None:
        self._stub.forget_interrupt()

    def standing(self) -> Standing:
        """Only while GDB is not moving through the run."""
        recording = self._recording
        moment, extent = recording.moment, recording.extent
        ends = extent.ending is not None and moment.cycle == extent.last
        ending = f"{ending_of(extent)}." if ends else ""
        data = recording.read(Target.DATA, sys.maxsize)
        return Standing(
            moment, data, moment.cycle == extent.first, ending, extent.ending == Ending.EXIT
        )

    def close(self) -> None:
        """The thread ends, and frees the model, once GDB has let go of the line too."""
        os.close(self._theirs)

    def _serve(self, resources: ExitStack) -> None:
        with resources:
            self._stub.serve()
            self._connection.wait_for_the_end()
