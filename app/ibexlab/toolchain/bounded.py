"""Running the compiler on users' code, where one line can ask for all memory or disk."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path

from ibexlab.base import files, limits
from ibexlab.base.progress import Progress
from ibexlab.base.tools import Finished, execute

_MESSAGE_BYTES_KEPT = 1 << 21
# Both streams go to files, so that the limit on a file's size covers them too. The pipe stays
# open as 3: its end tells Python at once that the compiler is done, where it would else poll.
_SCRIPT = """
ulimit -c 0; ulimit -S -v {kilobytes}; ulimit -S -f {blocks}; ulimit -S -t {seconds}
exec "$@" 3>&1 >"$0/stdout" 2>"$0/stderr"
"""
_OUT_OF_MEMORY = re.compile(rb"out of memory|memory exhausted|Cannot allocate memory")
_OUT_OF_TIME = re.compile(rb"CPU time limit exceeded")
_OUT_OF_ROOM = re.compile(rb"File size limit exceeded|File too large")


def source_date() -> int:
    """The time that __DATE__ and its like give. It is fixed, so that a build can be repeated."""
    given = os.environ.get("SOURCE_DATE_EPOCH", "")
    return int(given) if re.fullmatch("[0-9]{1,11}", given) else 0


def run_compiler(
    command: Sequence[str | Path], subject: Path, cwd: Path, progress: Progress
) -> Finished:
    """Raises InputError, which names `subject`, if the compiler runs into a limit."""
    script = _SCRIPT.format(
        kilobytes=limits.COMPILER_MEMORY.most // 1024,
        blocks=limits.COMPILER_OUTPUT.most // 512,
        seconds=limits.COMPILER_SECONDS.most,
    )
    with files.scratch_folder() as scratch:
        bounded: list[str | Path] = ["/bin/sh", "-c", script, scratch, *command]
        dated = {"SOURCE_DATE_EPOCH": str(source_date())}
        status = execute(bounded, progress, cwd=cwd, environment=dated).status
        stdout, stderr = ((scratch / name).read_bytes() for name in ("stdout", "stderr"))
    if status:
        verdict = stderr[-_MESSAGE_BYTES_KEPT:]
        if _OUT_OF_MEMORY.search(verdict):
            raise limits.COMPILER_MEMORY.exceeded(subject)
        if _OUT_OF_TIME.search(verdict):
            raise limits.COMPILER_SECONDS.exceeded(subject)
        if _OUT_OF_ROOM.search(verdict):
            raise limits.COMPILER_OUTPUT.exceeded(subject)
    return Finished(status, stdout, _first_messages(stderr))


def _first_messages(messages: bytes) -> bytes:
    if len(messages) <= _MESSAGE_BYTES_KEPT:
        return messages
    return messages[:_MESSAGE_BYTES_KEPT] + b"\n(further messages are left out)\n"
