"""`ibexlab debug`."""

from __future__ import annotations

import os
import signal
from typing import Annotated

from ibexlab.base.options import SwitchOption
from ibexlab.base.progress import Progress
from ibexlab.cli.command import OptionsOf, Report, Values, command
from ibexlab.cli.options import ExperimentName, SessionValues
from ibexlab.debugger.server import DebugStart, serve_gdb
from ibexlab.measure.session import Session

_STANDARD_INPUT, _STANDARD_OUTPUT, _STANDARD_ERROR = range(3)


@command
def debug(
    experiment: ExperimentName,
    start: Annotated[Values, OptionsOf(DebugStart)],
    setup: SessionValues,
    progress: Progress,
    gdb: Annotated[
        bool, SwitchOption("Speak GDB's remote protocol on standard input and output.")
    ] = False,
) -> Report:
    with Session(experiment, **setup, progress=progress) as session:
        # Nothing else may write between the packets, and Ctrl-C is for GDB to pass on.
        to_gdb = os.dup(_STANDARD_OUTPUT)
        os.dup2(_STANDARD_ERROR, _STANDARD_OUTPUT)
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        serve_gdb(session, DebugStart(**start), _STANDARD_INPUT, to_gdb)
    return Report({}, list)
