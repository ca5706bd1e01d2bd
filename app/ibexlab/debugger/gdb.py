"""Starting GDB on a Server."""

from __future__ import annotations

import signal
import subprocess
import threading
from contextlib import ExitStack
from pathlib import Path

from ibexlab.base.errors import ToolError
from ibexlab.base.progress import Progress
from ibexlab.base.tools import GDB, installing_on_need
from ibexlab.debugger.server import Server
from ibexlab.debugger.start import DebugStart
from ibexlab.measure.session import Session

_COMMANDS = Path(__file__).with_name("commands.gdb")


def find_gdb(progress: Progress) -> Path:
    return installing_on_need("gdb", GDB.find, progress)


def gdb_arguments(server: Server) -> list[str]:
    """They load the program's symbols and our commands, and no script that lies beside either."""
    elf = [f"--se={server.program.elf}"] if server.program.elf else []
    return ["-q", "-iex", "set auto-load off", "-x", str(_COMMANDS), *elf]


class TerminalDebugger:
    """All that can fail is done on making it, while the terminal is still ours."""

    def __init__(self, session: Session, start: DebugStart) -> None:
        gdb = find_gdb(session.progress)
        self._server = server = Server(session, start)
        commands = [f"target remote {server.line}"]
        if start.at_entry and server.program.elf:
            commands += ["tbreak main", "continue"]
        first = (word for command in commands for word in ("-ex", command))
        self._command = [str(gdb), *gdb_arguments(server), *first]

    def run(self) -> None:
        """Give GDB the terminal, until the user quits it."""
        with self._server, ExitStack() as stack:
            if threading.current_thread() is threading.main_thread():  # Ctrl-C is for GDB
                previous = signal.signal(signal.SIGINT, lambda *_: None)
                stack.callback(signal.signal, signal.SIGINT, previous)
            if (status := subprocess.run(self._command, check=False).returncode) < 0:
                cause = f"GDB was ended by {signal.Signals(-status).name}."
                raise ToolError(cause, "Start it again: a run is the same every time.")
