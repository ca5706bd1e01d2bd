"""From an address in a program to its place in the source."""

from __future__ import annotations

import functools
import os
import re
from dataclasses import dataclass
from pathlib import Path

from ibexlab import paths
from ibexlab.toolchain.compiler import binutil
from ibexlab.tools import output_of

_PLACE = re.compile(r"(.*):(\d+)(?: \(discriminator \d+\))?")


@dataclass(frozen=True)
class Location:
    function: str | None = None
    file: Path | None = None
    line: int | None = None

    @property
    def in_library(self) -> bool:
        """Whether this is code of the run-time or C library, which the user has not written."""
        return (
            self.file is None or self.file.is_relative_to(paths.RUNTIME) or not self.file.exists()
        )

    def __str__(self) -> str:
        place = "" if self.in_library or not self.file else f"{self.file.name}:{self.line}"
        return f"{self.function} ({place})" if self.function and place else self.function or place


@functools.lru_cache(maxsize=1024)
def locate(elf: Path, address: int) -> Location:
    """The innermost place in the user's code that an instruction belongs to, through inlining."""
    command = [binutil("addr2line"), "--functions", "--inlines", "--exe", str(elf), f"{address:x}"]
    lines = output_of([str(word) for word in command]).splitlines()
    frames = [_frame(*pair) for pair in zip(lines[::2], lines[1::2], strict=True)]
    return next((frame for frame in frames if not frame.in_library), frames[-1])


def _frame(function: str, place: str) -> Location:
    name = None if function == "??" else function
    found = _PLACE.fullmatch(place)
    if not found or found[1] == "??":
        return Location(name)
    return Location(name, Path(os.path.normpath(found[1])), int(found[2]) or None)
