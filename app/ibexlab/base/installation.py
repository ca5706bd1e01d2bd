"""How this copy is installed, so that a hint names a command that works as it is printed."""

from __future__ import annotations

import os
import re
import shlex
import shutil
import sys
import sysconfig
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
CHECKOUT = None if (PACKAGE / "bundled").is_dir() else PACKAGE.parents[1]
"""The top of the checkout, or None if this copy came from a wheel."""

_NAME = "ibexlab"
_MENTION = re.compile(rf"(?:(?<=')|(?<=: )){_NAME}(?= [a-z-])")


def full_command() -> list[str]:
    """What starts this copy from any folder, whatever the PATH is."""
    if CHECKOUT:
        return [str(CHECKOUT / _NAME)]
    script = Path(sysconfig.get_path("scripts"), _NAME)
    return [str(script)] if script.is_file() else [sys.executable, "-m", _NAME]


def command() -> list[str]:
    """The shortest way to start this copy from the current folder."""
    full = full_command()
    for short in _NAME, f"./{_NAME}":
        found = shutil.which(short)
        if found and os.path.realpath(found) == os.path.realpath(full[0]):
            return [short]
    return full


def with_own_command(hint: str) -> str:
    """Makes "Run 'ibexlab doctor'" and "Try: ibexlab run aes" say ./ibexlab, where that is it."""
    return _MENTION.sub(lambda _: shlex.join(command()), hint)


def extra_remedy(extra: str) -> str:
    """How to add one of pyproject.toml's extras to the environment that is running."""
    # The extra's own packages are named. Given our name, pip might fetch a stranger's package.
    if CHECKOUT:
        import tomllib  # slow to load, and rarely needed

        project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text(encoding="utf-8"))
        wanted = project["project"]["optional-dependencies"][extra]
    else:
        from importlib.metadata import requires

        lines = (line.partition(";") for line in requires(_NAME) or ())
        wanted = [name for name, _, marker in lines if f"extra == '{extra}'" in marker]
    return f"Install it with: {shlex.join([sys.executable, '-m', 'pip', 'install', *wanted])}"
