"""Reading NIST CAVP .rsp files, LWC KAT files and CSV into records. Nothing here knows a cipher."""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ibexlab.base import files, limits
from ibexlab.base.errors import InputError
from ibexlab.experiment import pasted
from ibexlab.experiment.hexdata import parse_hex

_ASSIGNMENT = re.compile(r"([A-Za-z][\w ]{0,200}?)\s*=\s*(.*)")
_LEADERS = ("count", "len")  # the key that opens each record
_USUAL_OPENINGS = [f"\n{key} =" for key in _LEADERS]
_DELIMITERS = ",;\t|"
_HEADER_WITHIN_ROWS = 50
_LONGEST_NAME = 200
_SHORTEST_STRAY_VALUE = 8  # characters: a title may well be "A128"
_ARCHIVE_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b")  # .xlsx and .zip, .xls, .gz
_TWO_VALUES = re.compile(r",\s*(?:0x)?[0-9a-fA-F]{4}")
_FORMULA_ERROR = re.compile(r"#(N/A|[A-Z/0]+[!?])")


class Value(NamedTuple):
    text: str
    line: int


@dataclass(frozen=True, slots=True)
class VectorRecord:
    label: str
    line: int
    values: dict[str, Value]
    """By `plain_key`, with those inherited from the file and the section."""
    section: str = ""
    """A section that is one word, such as ENCRYPT, in lower case."""
    commented_out: bool = False
    """A row of a table whose first value starts with #."""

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
        return _mistake(self.path, line, fault, remedy)


def _mistake(path: Path, line: int, fault: str, remedy: str) -> InputError:
    return InputError(f"{path.name}, line {line}: {fault}.", remedy, file=path, line=line)


def plain_key(name: str) -> str:
    """A key or column name without what people vary: case, spaces, and a unit in brackets."""
    return re.sub(r"\(.*\)|[\W_]", "", name[:_LONGEST_NAME]).lower()


def read_lines(path: Path) -> list[str]:
    """Those of a file of vectors or inputs."""
    raw = files.read_bytes(path, limits.VECTOR_FILE.most)
    if raw.startswith(_ARCHIVE_MARKS):
        cause = f"{path.name} is a workbook or an archive."
        raise InputError(cause, "Save the sheet as CSV, or unpack the archive.", file=path)
    text = pasted.as_it_looks(files.decode_text(raw, path))
    limits.VALUES.check(max(map(text.count, "\n" + _DELIMITERS)), path)
    # Only a shortcut: parsing counts every spelling, but takes many seconds to get this far.
    limits.RECORDS.check(max(map(text.lower().count, _USUAL_OPENINGS)), path)
    return text.split("\n")


def read_vectors(path: Path, known_keys: Collection[str]) -> VectorFile:
    """`known_keys` tells the header row of a table from the titles above it."""
    as_saved = read_lines(path)
    lines = [line.strip() for line in as_saved]
    content = [line for line in lines if line and not line.startswith("#")][:_HEADER_WITHIN_ROWS]
    assignments = sum(bool(_ASSIGNMENT.fullmatch(line)) or line[0] == "[" for line in content)
    if path.suffix.lower() in (".csv", ".tsv") or 2 * assignments < len(content):
        return _read_table(path, as_saved, known_keys)
    first = next((index for index, line in enumerate(lines) if line[:1] not in "#"), len(lines))
    return VectorFile(path, "\n".join(lines[:first]), list(_records(path, lines)), is_table=False)


def _records(path: Path, lines: list[str]) -> Iterator[VectorRecord]:
    """A record runs from its leading key to the next. What stands before the first is inherited."""
    keys = Counter(plain_key(found[1]) for found in map(_ASSIGNMENT.fullmatch, lines) if found)
    leader = next((key for key in _LEADERS if key in keys), next(iter(keys), ""))
    limits.RECORDS.check(max(keys.values(), default=0), path)
    values_so_far = 0
    of_file: dict[str, Value] = {}
    inherited = of_file
    own: dict[str, Value] = {}
    title = section = ""
    in_heading = False

    def finished() -> Iterator[VectorRecord]:
        nonlocal values_so_far
        values_so_far += len(inherited) + len(own)  # each record has a copy of what it inherits
        limits.VALUES.check(values_so_far, path)
        if own:
            first = next(iter(own.values())).line
            label = f"{title} {lines[first - 1][:40]}".strip()
            yield VectorRecord(label, first, inherited | own, section)

    for number, line in enumerate(lines, 1):
        if not line or line.startswith("#"):
            continue
        if line.startswith("[") and line.endswith("]"):
            yield from finished()
            if not in_heading:  # a heading may take several lines
                inherited, title = dict(of_file), ""
            own, in_heading, title = {}, True, (title + line)[:_LONGEST_NAME]
            for part in line[1:-1].split(","):
                if found := _ASSIGNMENT.fullmatch(part.strip()):
                    inherited[plain_key(found[1])] = Value(found[2], number)
                else:
                    section = part.strip().lower()
            continue

        in_heading = False
        key, text = _assignment(path, line, number)
        # A key that comes again opens a record even without the leader, so that none gets lost.
        opens_record = key == leader or key in own
        renews_inherited = key in inherited and not lines[number - 2]
        if opens_record or renews_inherited:
            yield from finished()
            own = {}
        (own if own or opens_record else inherited)[key] = Value(text, number)
    yield from finished()


def _assignment(path: Path, line: str, number: int) -> tuple[str, str]:
    if line.upper() == "FAIL":  # how the GCM files mark a wrong tag
        return "result", line
    if found := _ASSIGNMENT.fullmatch(line):
        return plain_key(found[1]), found[2]
    fault = f"{line[:40]!r} is not NAME = VALUE, [section] or # comment"
    raise _mistake(path, number, fault, "Each value must stand on one line.")


def _read_table(path: Path, lines: list[str], known_keys: Collection[str]) -> VectorFile:
    csv.field_size_limit(limits.VECTOR_FILE.most)
    limits.RECORDS.check(max(0, len(lines) - lines.count("") - 1), path)

    def known_in(row: list[str]) -> int:
        return sum(plain_key(cell) in known_keys for cell in row)

    # The right delimiter and the header row are those that give the most known names.
    head = lines[:_HEADER_WITHIN_ROWS]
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

    if not re.search(f"[{_DELIMITERS}]", lines[header_index]):
        # One heading shows no delimiter. Commas may part single bytes, but not longer values.
        delimiter = "," if any(map(_TWO_VALUES.search, lines[header_index:])) else delimiter
    for number, text in enumerate(lines[:header_index], 1):
        titles = [] if text.startswith("#") else re.split(f"[{_DELIMITERS}]", text)
        if any(len(title) >= _SHORTEST_STRAY_VALUE and looks_like_data(title) for title in titles):
            fault = f"there is data above the header, which is on line {header_index + 1}"
            raise _mistake(path, number, fault, "Keep one table in a file, with its header first.")

    body = (f"{line}\n" for line in lines[header_index:])
    reader = csv.reader(body, delimiter=delimiter, skipinitialspace=True)
    headings = next(reader)
    header = [plain_key(cell) for cell in headings]
    limits.VALUES.check(len(header) * (len(lines) - header_index - 1), path)
    if twice := [key for key, count in Counter(header).items() if key in known_keys and count > 1]:
        fault = f"two columns are called {twice[0]}"
        raise _mistake(path, header_index + 1, fault, "Remove or rename one.")
    columns = [
        key if key and key not in header[:index] else f"number {index + 1}"
        for index, key in enumerate(header)
    ]
    remarks = {key for key, text in zip(columns, headings, strict=True) if text.startswith("#")}
    records: list[VectorRecord] = []
    rows_read = 1
    for row in reader:
        line, rows_read = header_index + rows_read + 1, reader.line_num
        cells = [cell_text(cell) for cell in row]
        if any(cell.count("\n") and cell.count(delimiter) >= len(header) - 1 > 0 for cell in row):
            raise _mistake(path, line, "a quote swallows the rows after it", "Close it.")
        if errors := [cell for cell in cells if _FORMULA_ERROR.fullmatch(cell)]:
            raise _mistake(path, line, f"{errors[0]} is a spreadsheet's error", "Mend the cell.")
        if _is_remark(cells, header, known_keys):
            continue
        commented_out = header[0] in known_keys and cells[0].startswith("#")
        if any(cells[len(header) :]) and not commented_out:
            remedy = f"Put quotes around a cell that holds {delimiter!r}."
            raise _mistake(path, line, "more cells than the header has", remedy)
        cells += [""] * (len(header) - len(cells))
        values = {key: Value(cell, line) for key, cell in zip(columns, cells, strict=False)}
        records.append(VectorRecord(f"row {len(records) + 1}", line, values, "", commented_out))
    return VectorFile(path, "", records, is_table=True, remark_columns=remarks)


def _is_remark(cells: list[str], header: list[str], known_keys: Collection[str]) -> bool:
    """A row that is blank in every field's column, a comment without hex, or the header again."""
    pairs = list(zip(header, cells, strict=False))
    of_fields = [cell for key, cell in pairs if key in known_keys and cell]
    if not of_fields and not any(cells[len(header) :]):
        return True
    is_row_number = header[0] not in known_keys and re.fullmatch(r"# ?\d+", cells[0])
    if cells[0].startswith("#") and not is_row_number:
        return not any(map(hex_or_none, of_fields))
    return len(cells) == len(header) and all(plain_key(cell) == key for key, cell in pairs)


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
