"""This computer's C compiler, used only to read a folder. Nothing is built or run."""

from __future__ import annotations

import re
import subprocess
from collections.abc import Sequence
from pathlib import Path

from ibexlab.base.errors import InputError
from ibexlab.base.tools import HOST_CC

# An #include may name a pipe or an endless device.
_BOUNDED = ("timeout", "20", "prlimit", f"--as={2 << 30}")
_ERROR = re.compile(r"^(.+?):(\d+):(?:\d+:)? (?:fatal )?error: (.*)", re.MULTILINE)


def preprocess(header: Path, flags: Sequence[str], then: str = "") -> str:
    """The header with its #define lines, and the text `then` with its macros expanded."""
    done = _gcc(["-E", "-P", "-dD", *flags, "-include", str(header), "-x", "c", "-"], then)
    if not done.returncode:
        return done.stdout
    found = _ERROR.search(done.stderr)
    file, line, why = found.groups() if found else (header, None, "it does not come to an end")
    raise InputError(
        f"Cannot read {header.parent.name}/{header.name}: {why}.",
        "Correct it, or name the defines and include_dirs that it needs in experiment.toml.",
        file=Path(file),
        line=int(line) if line else None,
    )


def is_valid_c(sources: Sequence[Path], flags: Sequence[str]) -> bool:
    return not _gcc(["-fsyntax-only", "-w", *flags, *map(str, sources)], "").returncode


def _gcc(arguments: Sequence[str], text: str) -> subprocess.CompletedProcess[str]:
    command = [*_BOUNDED, "env", "LC_ALL=C", str(HOST_CC.find()), *arguments]
    return subprocess.run(command, input=text, capture_output=True, text=True, errors="replace")
