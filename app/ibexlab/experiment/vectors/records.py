"""Reading NIST CAVP .rsp files, LWC KAT files and CSV into records. Nothing here knows a cipher."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ibexlab import files
from ibexlab.errors import InputError

MAX_FILE_BYTES = 256 << 20

_ASSIGNMENT = re.compile(r"([A-Za-z][\w ]*?)\s*=\s*(.*)")
_LEADERS = ("count", "len")  # the key that opens each record
_DELIMITERS = ",;\t|"
_HEADER_WITHIN_ROWS = 50


class Value(NamedTuple):
    text: str
    line: int


@dataclass(frozen=True)
class Record:
    label: str
    line: int
    values: dict[str, Value]
    """By `plain_key`, with those inherited from the file and the section."""
    section: str = ""
    """A section that is one word, such as ENCRYPT, in lower case."""


@dataclass(frozen=True)
class VectorFile:
    path: Path
    comments: str
    """What the file says about itself before its first record."""
    records: list[Record]
    is_table: bool


def plain_key(name: str) -> str:
    """A key or column name without what people vary: case, spaces, and a unit in brackets."""
    return re.sub(r"\(.*\)|[\W_]", "", name).lower()


def read_vectors(path: Path, known_keys: Collection[str]) -> VectorFile:
    """`known_keys` tells the header row of a table from the titles above it."""
    text = files.read_text(path, MAX_FILE_BYTES)
    if text.startswith("PK\x03\x04"):
        cause = f"{path.name} is a workbook or an archive."
        raise InputError(cause, "Save the sheet as CSV, or unpack the archive.", file=path)
    lines = [line.strip() for line in text.split("\n")]
    content = [line for line in lines if line and not line.startswith("#")][:_HEADER_WITHIN_ROWS]
    assignments = sum(bool(_ASSIGNMENT.fullmatch(line)) for line in content)
    if path.suffix.lower() in (".csv", ".tsv") or 2 * assignments < len(content):
        return _read_table(path, text, known_keys)
    first = next((index for index, line in enumerate(lines) if line[:1] not in "#"), len(lines))
    return VectorFile(path, "\n".join(lines[:first]), list(_records(path, lines)), is_table=False)


def _records(path: Path, lines: list[str]) -> Iterator[Record]:
    """A record runs from its leading key to the next. What stands before the first is inherited."""
    keys = [plain_key(found[1]) for line in lines if (found := _ASSIGNMENT.fullmatch(line))]
    leader = next((key for key in _LEADERS if key in keys), keys[0] if keys else "")
    of_file: dict[str, Value] = {}
    inherited = of_file
    own: dict[str, Value] | None = None
    title = section = ""
    in_heading = False

    def finished() -> Iterator[Record]:
        if own is not None:
            opening = lines[own[leader].line - 1][:40]
            yield Record(f"{title} {opening}".strip(), own[leader].line, inherited | own, section)

    for number, line in enumerate(lines, 1):
        if not line or line.startswith("#"):
            continue
        if line.startswith("[") and line.endswith("]"):
            yield from finished()
            if not in_heading:  # a heading may take several lines
                inherited, title = dict(of_file), ""
            own, in_heading, title = None, True, title + line
            for part in line[1:-1].split(","):
                if found := _ASSIGNMENT.fullmatch(part.strip()):
                    inherited[plain_key(found[1])] = Value(found[2], number)
                else:
                    section = part.strip().lower()
            continue

        in_heading = False
        key, text = _assignment(path, line, number)
        if key == leader or (own is not None and key in own):
            yield from finished()
            own = {} if key == leader else None
        (inherited if own is None else own)[key] = Value(text, number)
    yield from finished()


def _assignment(path: Path, line: str, number: int) -> tuple[str, str]:
    if line.upper() == "FAIL":  # how the GCM files mark a wrong tag
        return "result", line
    if found := _ASSIGNMENT.fullmatch(line):
        return plain_key(found[1]), found[2]
    raise InputError(
        f"{path.name}, line {number}: {line[:40]!r} is not NAME = VALUE, [section] or # comment.",
        "Each value must stand on one line.",
        file=path,
        line=number,
    )


def _read_table(path: Path, text: str, known_keys: Collection[str]) -> VectorFile:
    csv.field_size_limit(MAX_FILE_BYTES)

    def known_in(row: list[str]) -> int:
        return sum(plain_key(cell) in known_keys for cell in row)

    # The right delimiter and the header row are those that give the most known names.
    head = text.split("\n", _HEADER_WITHIN_ROWS)[:_HEADER_WITHIN_ROWS]
    score, _, header_index, delimiter = max(
        (known_in(next(csv.reader([line], delimiter=mark, skipinitialspace=True), [])), -i, i, mark)
        for i, line in enumerate(head)
        for mark in _DELIMITERS
    )
    if not score:
        raise InputError(
            f"{path.name} has no header row that names a field.",
            f"Head each column with one of: {', '.join(sorted(known_keys))}.",
            file=path,
        )

    body = io.StringIO(text.split("\n", header_index)[-1])
    reader = csv.reader(body, delimiter=delimiter, skipinitialspace=True)
    header = [plain_key(cell) for cell in next(reader)]
    if twice := [key for key in header if key in known_keys and header.count(key) > 1]:
        cause = f"{path.name} has two columns called {twice[0]}."
        raise InputError(cause, "Remove or rename one.", file=path, line=header_index + 1)
    records: list[Record] = []
    for row in reader:
        line = header_index + reader.line_num
        cells = [_cell_text(cell) for cell in row]
        if not any(cells) or cells[0].startswith("#") or list(map(plain_key, cells)) == header:
            continue
        if any(cells[len(header) :]):
            cause = f"{path.name}, line {line}: more cells than the header has."
            raise InputError(
                cause, f"Put quotes around a cell that holds {delimiter!r}.", file=path, line=line
            )
        cells += [""] * (len(header) - len(cells))
        values = {key: Value(cell, line) for key, cell in zip(header, cells, strict=False) if key}
        records.append(Record(f"row {len(records) + 1}", line, values))
    return VectorFile(path, "", records, is_table=True)


def _cell_text(cell: str) -> str:
    """Without the marks with which people keep a spreadsheet from reading hex as a number."""
    return re.sub(r"""^'|^="(.*)"$""", r"\1", cell.strip())
