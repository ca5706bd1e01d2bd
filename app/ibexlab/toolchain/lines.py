"""From an address in a program to its place in the source."""

from __future__ import annotations

import functools
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ibexlab.base import paths
from ibexlab.base.tools import output_of
from ibexlab.experiment.sources import CXX_SUFFIXES
from ibexlab.toolchain.compiler import binutil

_ADDRESSES_PER_CALL = 10_000
_ADDRESS = re.compile(r"^0x[0-9a-f]+\n", re.MULTILINE)
_PLACE = re.compile(r"(.*):(\d+)(?: \(discriminator \d+\))?")
_COMPILED = (".c", ".h", ".hpp", *CXX_SUFFIXES)


@dataclass(frozen=True)
class Location:
    function: str | None = None
    file: Path | None = None
    line: int | None = None
    inlined: bool = False

    @functools.cached_property
    def in_library(self) -> bool:
        """Whether this is code of the run-time or C library, which the user has not written."""
        return (
            self.file is None or self.file.is_relative_to(paths.RUNTIME) or not self.file.exists()
        )

    @property
    def in_c(self) -> bool:
        return self.inlined or (self.file is not None and self.file.suffix in _COMPILED)

    def __str__(self) -> str:
        place = "" if self.in_library or not self.file else f"{self.file.name}:{self.line}"
        return f"{self.function} ({place})" if self.function and place else self.function or place


@functools.lru_cache(maxsize=1024)
def locate(elf: Path, address: int) -> Location:
    """The innermost place in the user's code that an instruction belongs to, through inlining."""
    return locate_all(elf, [address])[0]


def locate_all(elf: Path, addresses: Sequence[int]) -> list[Location]:
    return [innermost_own(frames) for frames in inlined_frames(elf, addresses)]


def innermost_own(frames: Sequence[Location]) -> Location:
    """The innermost of `inlined_frames` that the user has written, or else the outermost."""
    return next((frame for frame in frames if not frame.in_library), frames[-1])


def inlined_frames(elf: Path, addresses: Sequence[int]) -> list[list[Location]]:
    """For each address: its own place, then each call through which it was inlined, outwards."""
    chains, frame = [], functools.cache(_frame)
    for start in range(0, len(addresses), _ADDRESSES_PER_CALL):
        words = [f"{address:x}" for address in addresses[start:][:_ADDRESSES_PER_CALL]]
        options = ["--addresses", "--functions", "--demangle", "--inlines", "--exe"]
        answer = output_of([binutil("addr2line"), *options, elf, *words])
        for entry in _ADDRESS.split(answer)[1:]:
            lines = entry.splitlines()
            *inner, outer = zip(lines[::2], lines[1::2], strict=True)
            chains.append([*(frame(*pair, inlined=True) for pair in inner), frame(*outer)])
    return chains


def _frame(function: str, place: str, *, inlined: bool = False) -> Location:
    name = None if function == "??" else function
    found = _PLACE.fullmatch(place)
    if not found or found[1] == "??":
        return Location(name, inlined=inlined)
    return Location(name, Path(os.path.normpath(found[1])), int(found[2]) or None, inlined)
