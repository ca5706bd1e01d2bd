"""Which assembler macros an instruction comes from, and from which line of each body.

The assembler's line table gives only the line that calls the macro. So the sources are assembled
once more, with a mark before each statement in a macro that notes its address and line in a section
of its own. Two more note where a macro begins, with its name, and where it ends. The marks add no
code, and the result is used only if the image is the same.
"""

from __future__ import annotations

import bisect
import itertools
import os
import re
import struct
import zlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

SECTION = ".debug_ibexlab_macros"  # the linker keeps debug sections, and keeps nothing for them

_MARK = b'98765: .pushsection %s; .4byte 98765b, %%d, %%d; .asciz "%%s"; .popsection' % (
    SECTION.encode()
)
_MARKED = re.compile(rb"(.{12})([^\0]*)\0", re.DOTALL)
_MACRO_NAME = re.compile(rb'\.macro\s+"?([^\s,"]+)', re.IGNORECASE)
_LINE_MARKER = re.compile(rb'# (\d+) "(.*)"')
_INCLUDE = re.compile(rb'\s*\.include\s+"([^"]+)"')
_FIRST_WORD = re.compile(rb"\s*(?:[\w.$\\@()]+:\s*)*([\w.\\]*)")
_STATEMENT = re.compile(rb"""(?:"(?:\\.|[^"\\])*"|'\\?.'?|#.*|[^;])+""")
_BLOCK_COMMENT = re.compile(rb"/\*.*?\*/", re.DOTALL)
_MAX_INCLUDE_DEPTH = 16


def _file_id(path: str | os.PathLike[str]) -> int:
    return zlib.crc32(os.fsencode(os.path.normpath(path)))


def mark_macros(text: bytes, search: Sequence[Path]) -> bytes:
    """Preprocessed assembly with the marks. `search` is where .include looks."""
    marked = []
    depth = 0
    for file, number, statement in _statements(text, Path(), search, _MAX_INCLUDE_DEPTH):
        word = _FIRST_WORD.match(statement)[1].lower()  # type: ignore[index]  # matches anything
        if depth and word in (b".endm", b".exitm"):
            marked.append(_MARK % (0, 0, b""))
        elif depth and word and (not word.startswith(b".") or word in (b".insn", b".word")):
            marked.append(_MARK % (_file_id(search[0] / file), number, b""))
        depth += (word == b".macro") - (word == b".endm")
        marked.append(statement)
        if word == b".macro" and (name := _MACRO_NAME.search(statement)):
            marked.append(_MARK % (_file_id(search[0] / file), number, name[1]))
    return b"\n".join([*marked, b""])


def _statements(
    text: bytes, file: Path, search: Sequence[Path], depth_left: int
) -> Iterator[tuple[Path, int, bytes]]:
    """Each statement with its file and line, and those of included files in their place."""
    number = 0
    for line in _BLOCK_COMMENT.sub(lambda found: b"\n" * found[0].count(b"\n"), text).splitlines():
        number += 1
        if marker := _LINE_MARKER.match(line):
            file = Path(os.fsdecode(re.sub(rb"\\(.)", rb"\1", marker[2])))
            number = int(marker[1]) - 1
            continue
        if depth_left and (include := _INCLUDE.match(line)):
            candidates = (folder / os.fsdecode(include[1]) for folder in search)
            if included := next((path for path in candidates if path.is_file()), None):
                yield from _statements(included.read_bytes(), included, search, depth_left - 1)
                continue
        yield from ((file, number, statement) for statement in _STATEMENT.findall(line))


class MacroLine(NamedTuple):
    name: str
    file: Path
    line: int
    expansion: int
    """Tells this use of the macro from all others."""


class MacroLines:
    def __init__(self, marks: bytes = b"", files: Iterable[Path] = ()) -> None:
        """Macros in other `files` than these, such as the run-time's, are passed over."""
        known = {_file_id(file): file for file in files}
        # Of several marks at one address, the last made counts.
        self._chains: dict[int, tuple[MacroLine, ...]] = {}
        expanding: list[MacroLine | None] = []
        for index, (numbers, name) in enumerate(_MARKED.findall(marks)):
            address, file_id, line = struct.unpack("<3I", numbers)
            if name:
                file = known.get(file_id)
                expanding.append(MacroLine(os.fsdecode(name), file, line, index) if file else None)
            elif line:
                if expanding and (innermost := expanding[-1]) and file_id in known:
                    expanding[-1] = innermost._replace(file=known[file_id], line=line)
                self._chains[address] = tuple(filter(None, expanding))
            else:
                del expanding[-1:]
                self._chains[address] = ()
        self._addresses = sorted(self._chains)

    def at(self, address: int) -> tuple[MacroLine, ...]:
        """The line in each macro that an instruction is in, from the outermost inwards."""
        index = bisect.bisect_right(self._addresses, address)
        return self._chains[self._addresses[index - 1]] if index else ()

    def expansions(self) -> list[tuple[str, range]]:
        """Each use of a macro that made code: its name, and its addresses."""
        found: dict[int, tuple[str, range]] = {}
        for address, end in itertools.pairwise(self._addresses):
            for each in self._chains[address]:
                _, so_far = found.get(each.expansion, ("", range(address, end)))
                found[each.expansion] = each.name, range(so_far.start, end)
        return list(found.values())
