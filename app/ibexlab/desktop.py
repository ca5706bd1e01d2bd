"""The entry in the desktop's menu of applications, as freedesktop.org specifies it."""

from __future__ import annotations

import os
import re
from pathlib import Path

import platformdirs

from ibexlab.base import files, installation
from ibexlab.base.errors import InputError

NAME = "ibexlab"
"""Of the entry, its icon and the window's class, by which the desktop connects the three."""

_ICON = installation.PACKAGE / "gui" / "icons" / "ibexlab.svg"
_ENTRY = """\
[Desktop Entry]
Type=Application
Name=Ibex Lab
Comment=Cycle counts and power traces of cryptographic code on RISC-V
Exec={command} gui %f
Icon={name}
StartupWMClass={name}
Terminal=false
Categories=Development;Profiling;
Keywords=RISC-V;cryptography;benchmark;side channel;
"""


def install() -> list[Path]:
    """Add the entry for this user, and return its files."""
    command = " ".join(map(_quoted, installation.full_command()))
    entry = _ENTRY.format(command=command, name=NAME).encode(errors="surrogateescape")
    for file, content in zip(_files(), (entry, _ICON.read_bytes()), strict=True):
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise _refusal(error) from error
        files.write_bytes(file, content)
    return _files()


def remove() -> list[Path]:
    """Take the entry away, and return the files that there were."""
    try:
        found = [file for file in _files() if file.exists()]
        for file in found:
            file.unlink()
    except OSError as error:
        raise _refusal(error) from error
    return found


def is_installed() -> bool:
    return os.path.exists(_files()[0])  # noqa: PTH110 - False also in a folder that is not ours


def _files() -> list[Path]:
    shared = platformdirs.user_data_path()
    return [
        shared / "applications" / f"{NAME}.desktop",
        shared / "icons" / "hicolor" / "scalable" / "apps" / f"{NAME}.svg",
    ]


def _quoted(word: str) -> str:
    """Escaped twice: as an argument of Exec, and then as any value in the file."""
    argument = re.sub(r'["`$\\]', r"\\\g<0>", word).replace("%", "%%")
    return '"' + argument.replace("\\", "\\\\").replace("\n", "\\n") + '"'


def _refusal(error: OSError) -> InputError:
    cause = f"Cannot change {error.filename}: {error.strerror}."
    return InputError(cause, "Check that the folder is yours.")
