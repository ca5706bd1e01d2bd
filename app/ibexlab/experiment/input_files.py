"""Reading a file of inputs: a table with a column a field, or one hex value a line."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from ibexlab.base import limits
from ibexlab.base.errors import InputError
from ibexlab.base.progress import Progress
from ibexlab.experiment.hexdata import parse_hex
from ibexlab.experiment.interface import Inputs, Interface
from ibexlab.experiment.vectors.file import cell_text, plain_key, read_lines
from ibexlab.experiment.vectors.formats import table
from ibexlab.experiment.vectors.records import read_vectors
from ibexlab.experiment.vectors.values import AS_TEXT, spreadsheet_damage

_Row = tuple[int, dict[str, str]]
"""A line's number, and its hex text by field."""

_NO_VALUE = re.compile(r"\s*(?:#.*|//.*|/\*.*\*/\s*)?")
# As in the CSV that a timing session saves.
_RESULT_COLUMN = re.compile(
    r"run|status|match|.*cycles|referencerejects|session(settings|warnings)"
)


def read_inputs(
    path: Path, interface: Interface, given: Inputs, progress: Progress
) -> list[Inputs]:
    """Fields that the file lacks are taken from `given`, or else from their examples."""
    is_table = path.suffix.lower() in table.SUFFIXES
    inputs = []
    for line, texts in _table(path, interface, progress) if is_table else _list(path, interface):
        for name, text in texts.items():
            if is_table and (damage := spreadsheet_damage(text, interface.input(name).min_size)):
                cause = f"{path.name}, line {line}: {name}, {damage}."
                raise InputError(cause, AS_TEXT, file=path, line=line)
        try:
            values = {name: parse_hex(text, name) for name, text in texts.items()}
            inputs.append(interface.complete(fields=given | values))
        except InputError as error:
            cause = f"{path.name}, line {line}: {error.cause.replace(', line 1,', ',')}"
            remedy = "Each row is one run." if is_table else "Each line is one run's primary input."
            raise InputError(cause, remedy, file=path, line=line) from error
    if len(inputs) < 2:
        cause = f"{path.name} holds {'only one input' if inputs else 'no inputs'}."
        raise InputError(cause, "Give two or more.", file=path)
    return inputs


def _table(path: Path, interface: Interface, progress: Progress) -> Iterator[_Row]:
    names = {plain_key(field.name): field.name for field in interface.inputs}
    records = [each for each in read_vectors(path, names).records if not each.commented_out]
    for key in records[0].values if records else ():
        is_known = key in names or _RESULT_COLUMN.fullmatch(key)
        if not is_known and any(record.text(key) for record in records):
            progress.note(f"warning: the column {key} of {path.name} is no field, and is ignored.")
    for record in records:
        yield record.line, {names[key]: record.text(key) for key in record.values if key in names}


def _list(path: Path, interface: Interface) -> Iterator[_Row]:
    lines = read_lines(path)
    limits.RECORDS.check(len(lines) - lines.count(""), path)
    for line, text in enumerate(lines, 1):
        if not _NO_VALUE.fullmatch(text):
            yield line, {interface.primary: cell_text(text)}
