"""Finding and running the external programs."""

from __future__ import annotations

import contextlib
import logging
import os
import shlex
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from ibexlab.base.errors import ToolError
from ibexlab.base.progress import Progress

_LOG = logging.getLogger(__name__)
_POLL_SECONDS = 0.05
_Found = TypeVar("_Found")

INSTALLER_VARIABLE = "IBEXLAB_INSTALLER"
"""Set by the launcher. Started in any other way, Ibex Lab installs nothing."""
_installing = threading.Lock()  # the cells of a sweep miss a tool all at once
_tried: set[str] = set()


@dataclass(frozen=True)
class Tool:
    """A program, by the names it goes under, and the Debian packages that hold it."""

    title: str
    commands: tuple[str, ...]
    packages: str

    @property
    def remedy(self) -> str:
        return f"Install it with: sudo apt-get install {self.packages}"

    def find(self) -> Path:
        for command in self.commands:
            if found := shutil.which(command):
                return Path(found).absolute()
        names = " or ".join(self.commands)
        raise ToolError(f"{self.title} was not found: there is no {names} on PATH.", self.remedy)

    def fingerprint(self) -> str:
        """Changes when the program is replaced, and costs far less than asking for its version."""
        return fingerprint_of(self.find())


def fingerprint_of(program: Path) -> str:
    path = program.resolve()
    status = path.stat()
    return f"{path}:{status.st_size}:{status.st_mtime_ns}"


def installing_on_need(name: str, find: Callable[[], _Found], progress: Progress) -> _Found:
    """What `find` gives. If it raises ToolError, scripts/install gets one try at `name` first."""
    installer = os.environ.get(INSTALLER_VARIABLE)
    with _installing:
        try:
            return find()
        except ToolError:
            if not installer or name in _tried:
                raise
        _tried.add(name)
        progress.step(f"Installing {name}")
        # On our terminal, where sudo can ask for a password; and apt must not be cut short.
        subprocess.run([installer, name], stdout=sys.__stderr__, check=False)
        return find()


RISCV_GCC = Tool(
    "The RISC-V compiler",
    ("riscv64-unknown-elf-gcc", "riscv32-unknown-elf-gcc", "riscv-none-elf-gcc"),
    "gcc-riscv64-unknown-elf picolibc-riscv64-unknown-elf",
)
SREC_CAT = Tool("SRecord", ("srec_cat",), "srecord")
VERILATOR = Tool("Verilator", ("verilator",), "verilator")
HOST_CC = Tool("The C compiler", ("gcc",), "gcc")
HOST_CXX = Tool("The C++ compiler", ("g++",), "g++")
SSH = Tool("The SSH client", ("ssh",), "openssh-client")
GDB = Tool("GDB", ("gdb-multiarch",), "gdb-multiarch")
MAKE = Tool("Make", ("make",), "make")

WINDOW_REMEDY = (
    "Install Qt's libraries with: sudo apt-get install fonts-dejavu-core libdbus-1-3 libegl1 "
    "libfontconfig1 libgl1 libglib2.0-0 libxcb-cursor0 libxcb-icccm4 libxcb-image0 libxcb-keysyms1 "
    "libxcb-randr0 libxcb-render-util0 libxcb-shape0 libxkbcommon-x11-0"
)


@dataclass(frozen=True)
class Finished:
    status: int
    stdout: bytes
    stderr: bytes

    @property
    def messages(self) -> str:
        return self.stderr.decode(errors="replace")


def execute(
    command: Sequence[str | Path],
    progress: Progress | None = None,
    *,
    cwd: Path | None = None,
    environment: Mapping[str, str | None] | None = None,
) -> Finished:
    """Run a program to its end, or kill it and all its children when the work is cancelled.

    `environment` is laid over this process's own; None removes a variable.
    """
    # Diagnostics are parsed, so keep them English.
    variables = {**os.environ, "LC_ALL": "C", **(environment or {})}
    progress = progress or Progress()
    progress.check()
    _LOG.debug("%s%s", shlex.join(map(str, command)), f" (in {cwd})" if cwd else "")
    try:
        process = subprocess.Popen(
            command,
            cwd=cwd,
            env={name: value for name, value in variables.items() if value is not None},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
    except OSError as error:
        raise ToolError(
            f"Cannot start {command[0]}: {error.strerror}.", "Run 'ibexlab doctor'."
        ) from error
    with process:
        try:
            while True:
                with contextlib.suppress(subprocess.TimeoutExpired):
                    stdout, stderr = process.communicate(timeout=_POLL_SECONDS)
                    _LOG.debug("exit status %d %s", process.returncode, stderr[-500:] or "")
                    return Finished(process.returncode, stdout, stderr)
                progress.check()
        finally:
            if process.returncode is None:
                os.killpg(process.pid, signal.SIGKILL)


def output_of(
    command: Sequence[str | Path],
    progress: Progress | None = None,
    *,
    cwd: Path | None = None,
    environment: Mapping[str, str | None] | None = None,
) -> str:
    """The output of a program whose failure would not be the user's fault."""
    finished = execute(command, progress, cwd=cwd, environment=environment)
    if finished.status:
        last_lines = "\n".join(finished.messages.strip().splitlines()[-20:])
        raise ToolError(
            f"{Path(command[0]).name} failed:\n{last_lines}",
            "Run 'ibexlab doctor' to check the installation.",
        )
    return finished.stdout.decode(errors="replace")
