"""`ibexlab debug`."""

from __future__ import annotations

import os
import signal
from typing import Annotated

from ibexlab.base.options import SwitchOption
from ibexlab.base.progress import Progress
from ibexlab.cli.command import OptionsOf, Report, Values, command
from ibexlab.cli.options import ExperimentName, SessionValues
from ibexlab.debugger.gdb import TerminalDebugger
from ibexlab.debugger.server import serve_gdb
from ibexlab.debugger.start import DebugStart
from ibexlab.measure.session import Session

_STANDARD_INPUT, _STANDARD_OUTPUT, _STANDARD_ERROR = range(3)


@command
def debug(
    experiment: ExperimentName,
    start: Annotated[Values, OptionsOf(DebugStart)],
    setup: SessionValues,
    progress: Progress,
    gdb: Annotated[
        bool, SwitchOption("For your own GDB: speak its protocol on standard input and output.")
    ] = False,
) -> Report:
    with Session(experiment, **setup, progress=progress) as session:
        if not gdb:
            return Report({}, list, afterwards=TerminalDebugger(session, DebugStart(**start)).run)
        # Nothing else may write between the packets, and Ctrl-C is for GDB to pass on.
        to_gdb = os.dup(_STANDARD_OUTPUT)
        os.dup2(_STANDARD_ERROR, _STANDARD_OUTPUT)
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        serve_gdb(session, DebugStart(**start), _STANDARD_INPUT, to_gdb)
    return Report({}, list)
