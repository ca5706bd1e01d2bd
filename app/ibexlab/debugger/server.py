"""Serving one run to GDB, on standard input and output."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import Annotated

from ibexlab.base import limits
from ibexlab.base.errors import InputError
from ibexlab.base.options import IntegerOption, Option, check_fields
from ibexlab.debugger.packets import Connection
from ibexlab.debugger.stub import Stub
from ibexlab.experiment.interface import Inputs
from ibexlab.measure.options import Fields, Input
from ibexlab.measure.runner import run_seed
from ibexlab.measure.session import Session

_CYCLE = replace(limits.CYCLE_LIMIT, what="The cycle", least=0)


@dataclass(frozen=True)
class DebugStart:
    """Which of a session's runs to debug, and where in it to begin.

    Args:
        input: The value of the primary field: bytes, hex text or a Path.
        fields: The values of other fields, by name. A field without one takes its example.
        run_seed: That of the run to repeat, in hex. By default that of a first run.
        cycle: Begin at the instruction that is under way in this cycle of the run.
    """

    input: Input = None
    fields: Fields = None
    run_seed: Annotated[
        str | None,
        Option("Repeat the run that had this run_seed.", metavar="HEX", empty="a first run's"),
    ] = None
    cycle: Annotated[int, IntegerOption("Begin in this cycle of the run.", limit=_CYCLE)] = 0

    def __post_init__(self) -> None:
        check_fields(self)
        if self.run_seed is not None and not re.fullmatch("[0-9a-fA-F]{1,16}", self.run_seed):
            remedy = "Give the 16 hex digits that --json has as run_seed."
            raise InputError(f"{self.run_seed!r} is not the seed of a run.", remedy)

    def run_in(self, session: Session) -> tuple[Inputs, int]:
        """The inputs and the seed."""
        inputs = session.program.interface.complete(self.input, self.fields)
        return inputs, int(self.run_seed, 16) if self.run_seed else run_seed(
            session.options.seed, 0
        )


def serve_gdb(session: Session, start: DebugStart, reading: int, writing: int) -> None:
    """Speak GDB's remote protocol on two file descriptors, until GDB detaches or ends."""
    interrupt: Callable[[], None] = session.progress.cancel
    connection = Connection(reading, writing, lambda: interrupt())
    with ExitStack() as stack:
        with connection.busy():  # a first build takes longer than GDB would wait
            recording = stack.enter_context(session.replayer()).record(*start.run_in(session))
            recording.seek(start.cycle, session.progress)
        stub = Stub(recording, session.program, connection)
        interrupt = stub.interrupt
        stub.serve()
