"""A vector file as records, whatever its format. Nothing here knows a cipher."""

from __future__ import annotations

import functools
import itertools
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ibexlab.base import files, limits
from ibexlab.base.errors import InputError
from ibexlab.experiment import pasted
from ibexlab.experiment.hexdata import parse_hex

LONGEST_NAME = 200
MONTE_CARLO = "Monte Carlo records are chains of runs, not single ones"
NOT_WHOLE_BYTES = "the message is not a whole number of bytes"

_ARCHIVE_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b")  # .xlsx and .zip, .xls, .gz
_USUAL_OPENINGS = ("\ncount =", "\nlen =")


class RawValue(NamedTuple):
    """A value as the file spells it."""

    text: str
    line: int


@dataclass(frozen=True, slots=True)
class VectorRecord:
    label: str
    line: int
    values: dict[str, RawValue]
    """By `plain_key`, with those inherited from the file and the section."""
    section: str = ""
    """A section that is one word, such as ENCRYPT, in lower case."""
    commented_out: bool = False
    """A row of a table whose first value starts with #."""
    algorithm: str = ""
    """With its mode, where the format names it. Every key of such a record bears on the answer."""
    obstacle: str = ""
    """Why no program can run it. The text follows "because"."""

    def text(self, key: str) -> str:
        return self.values[key].text if key in self.values else ""


@dataclass(frozen=True)
class VectorFile:
    path: Path
    comments: str
    """What the file says about itself before its first record."""
    records: list[VectorRecord]
    is_table: bool
    remark_columns: Collection[str] = ()
    """Those whose heading starts with #."""

    def mistake(self, line: int, fault: str, remedy: str = "") -> InputError:
        return mistake(self.path, line, fault, remedy)


def mistake(path: Path, line: int, fault: str, remedy: str = "") -> InputError:
    return InputError(f"{path.name}, line {line}: {fault}.", remedy, file=path, line=line)


def plain_key(name: str) -> str:
    """A key or column name without what people vary: case, spaces, and a unit in brackets."""
    return re.sub(r"\(.*\)|[\W_]", "", name[:LONGEST_NAME]).lower()


def read_lines(path: Path) -> list[str]:
    """Those of a file of vectors or inputs."""
    raw = files.read_bytes(path, limits.VECTOR_FILE.most)
    if raw.startswith(_ARCHIVE_MARKS):
        cause = f"{path.name} is a workbook or an archive."
        raise InputError(cause, "Save the sheet as CSV, or unpack the archive.", file=path)
    text = pasted.as_it_looks(files.decode_text(raw, path))
    limits.VALUES.check(max(map(text.count, "\n,;\t|")), path)
    # Only a shortcut: parsing counts every spelling, but takes many seconds to get this far.
    limits.RECORDS.check(max(map(text.lower().count, _USUAL_OPENINGS)), path)
    return text.split("\n")


@dataclass(frozen=True)
class VectorText:
    """A file as the reader of a format gets it."""

    path: Path
    lines: list[str]
    known_keys: Collection[str]
    """Those that the program has a field for."""

    @functools.cached_property
    def head(self) -> list[str]:
        """The first lines that are neither blank nor comments."""
        content = (line for line in map(str.strip, self.lines) if line[:1] not in "#")
        return list(itertools.islice(content, 50))

    @functools.cached_property
    def text(self) -> str:
        return "\n".join(self.lines)

    @property
    def is_json(self) -> bool:
        """Also below a comment or a code fence, so that the error names that line."""
        content = [line for line in self.head if not line.startswith(("//", "```"))]
        return bool(re.match(r"\{|\[\s*\{", "".join(content[:2])))

    def mistake(self, line: int, fault: str, remedy: str = "") -> InputError:
        return mistake(self.path, line, fault, remedy)

    def file_of(self, records: Iterable[VectorRecord]) -> VectorFile:
        kept, values = [], 0
        for record in records:
            kept.append(record)
            values += len(record.values)
            limits.RECORDS.check(len(kept), self.path)
            limits.VALUES.check(values, self.path)
        return VectorFile(self.path, "", kept, is_table=False)


def cell_text(cell: str) -> str:
    """Without the marks with which people keep a spreadsheet from reading hex as a number."""
    text = cell.strip()
    if text.startswith('="') and text.endswith('"'):
        return text[2:-1]
    return text.removeprefix("'")


def hex_or_none(text: str) -> bytes | None:
    try:
        return parse_hex(text)
    except InputError:
        return None


def looks_like_data(text: str) -> bool:
    """Whether it is hex that could not well be a row's number, a date or a word."""
    size = len(hex_or_none(cell_text(text.strip('" '))) or b"")
    return size >= 8 or (
        size >= 2 and bool(re.search(r"\d", text) and re.search("(?i)[a-f]", text))
    )
