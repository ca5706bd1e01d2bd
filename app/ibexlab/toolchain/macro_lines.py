"""Which line of an assembler macro's body an instruction comes from.

The assembler's line table gives only the line that calls the macro. So the sources are assembled
once more, with a mark before each statement in a macro that notes its address and line in a section
of its own. The marks add no code, and the result is used only if the image is the same.
"""

from __future__ import annotations

import bisect
import os
import re
import struct
import zlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

SECTION = ".debug_ibexlab_macros"  # the linker keeps debug sections, and keeps nothing for them

_MARK = b"98765: .pushsection %s; .4byte 98765b, %%d, %%d; .popsection" % SECTION.encode()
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
            marked.append(_MARK % (0, 0))
        elif depth and word and (not word.startswith(b".") or word in (b".insn", b".word")):
            marked.append(_MARK % (_file_id(search[0] / file), number))
        depth += (word == b".macro") - (word == b".endm")
        marked.append(statement)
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


class MacroLines:
    def __init__(self, marks: bytes = b"", files: Iterable[Path] = ()) -> None:
        # The sort is stable, so of several marks at one address the last made is found.
        self._marks = sorted(struct.iter_unpack("<3I", marks), key=lambda mark: mark[0])
        self._files = {_file_id(file): file for file in files}

    def at(self, address: int) -> tuple[Path, int] | None:
        """The line in the innermost macro, or None for an instruction outside any."""
        index = bisect.bisect_right(self._marks, address, key=lambda mark: mark[0])
        _, file_id, line = self._marks[index - 1] if index else (0, 0, 0)
        return (self._files[file_id], line) if line and file_id in self._files else None
