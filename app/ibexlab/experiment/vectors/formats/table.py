"""Tables as people type them and as spreadsheets save them."""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Collection

from ibexlab.base import limits
from ibexlab.experiment.vectors.file import (
    RawValue,
    VectorFile,
    VectorRecord,
    VectorText,
    cell_text,
    hex_or_none,
    looks_like_data,
    mistake,
    plain_key,
)

_DELIMITERS = ",;\t|"
_HEADER_WITHIN_ROWS = 50
_SHORTEST_STRAY_VALUE = 8  # characters: a title may well be "A128"
_TWO_VALUES = re.compile(r",\s*(?:0x)?[0-9a-fA-F]{4}")
_FORMULA_ERROR = re.compile(r"#(N/A|[A-Z/0]+[!?])")
SUFFIXES = (".csv", ".tsv")


def recognises(source: VectorText) -> bool:
    return _header(source)[0] > 0


def _header(source: VectorText) -> tuple[int, int, str]:
    """The most known names that a row gives with any delimiter, that row, and that delimiter."""
    csv.field_size_limit(limits.VECTOR_FILE.most)

    def known_in(line: str, mark: str) -> int:
        row = next(csv.reader([line], delimiter=mark, skipinitialspace=True), [])
        return sum(plain_key(cell) in source.known_keys for cell in row)

    score, _, index, delimiter = max(
        (known_in(line, mark), -index, index, mark)
        for index, line in enumerate(source.lines[:_HEADER_WITHIN_ROWS])
        for mark in _DELIMITERS
    )
    return score, index, delimiter


def read(source: VectorText) -> VectorFile:
    path, lines, known_keys = source.path, source.lines, source.known_keys
    limits.RECORDS.check(max(0, len(lines) - lines.count("") - 1), path)
    _, header_index, delimiter = _header(source)
    if not re.search(f"[{_DELIMITERS}]", lines[header_index]):
        # One heading shows no delimiter. Commas may part single bytes, but not longer values.
        delimiter = "," if any(map(_TWO_VALUES.search, lines[header_index:])) else delimiter
    for number, text in enumerate(lines[:header_index], 1):
        titles = [] if text.startswith("#") else re.split(f"[{_DELIMITERS}]", text)
        if any(len(title) >= _SHORTEST_STRAY_VALUE and looks_like_data(title) for title in titles):
            fault = f"there is data above the header, which is on line {header_index + 1}"
            raise mistake(path, number, fault, "Keep one table in a file, with its header first.")

    body = (f"{line}\n" for line in lines[header_index:])
    reader = csv.reader(body, delimiter=delimiter, skipinitialspace=True)
    headings = next(reader)
    header = [plain_key(cell) for cell in headings]
    limits.VALUES.check(len(header) * (len(lines) - header_index - 1), path)
    if twice := [key for key, count in Counter(header).items() if key in known_keys and count > 1]:
        fault = f"two columns are called {twice[0]}"
        raise mistake(path, header_index + 1, fault, "Remove or rename one.")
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
            raise mistake(path, line, "a quote swallows the rows after it", "Close it.")
        if errors := [cell for cell in cells if _FORMULA_ERROR.fullmatch(cell)]:
            raise mistake(path, line, f"{errors[0]} is a spreadsheet's error", "Mend the cell.")
        if _is_remark(cells, header, known_keys):
            continue
        commented_out = header[0] in known_keys and cells[0].startswith("#")
        if any(cells[len(header) :]) and not commented_out:
            remedy = f"Put quotes around a cell that holds {delimiter!r}."
            raise mistake(path, line, "more cells than the header has", remedy)
        cells += [""] * (len(header) - len(cells))
        values = {key: RawValue(cell, line) for key, cell in zip(columns, cells, strict=False)}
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
