"""What the readers of the libraries' formats share."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ibexlab.base import limits
from ibexlab.experiment.vectors.file import (
    LONGEST_NAME,
    RawValue,
    VectorRecord,
    VectorText,
    plain_key,
)
from ibexlab.experiment.vectors.names import CIPHERTEXT, SIDE_INPUTS, TAG

LONGEST_REPETITION = 1 << 20
TOO_LONG = "a value is a repetition of more than 1 MB"

_ASSOCIATED_DATA = SIDE_INPUTS[2]


class Statement(NamedTuple):
    """KEY = VALUE, or a heading in brackets, whose key is empty."""

    key: str
    value: RawValue


def stanzas(source: VectorText) -> Iterator[list[Statement]]:
    """The runs of lines between blank ones, without comments."""
    stanza: list[Statement] = []
    for number, line in enumerate(map(str.strip, [*source.lines, ""]), 1):
        name, equals, text = line.partition("=")
        if not line:
            if stanza:
                yield stanza
            stanza = []
        elif line.startswith("#"):
            continue
        elif line.startswith("[") and line.endswith("]"):
            stanza.append(Statement("", RawValue(line[1:-1].strip(), number)))
        elif equals and (key := plain_key(name)):
            stanza.append(Statement(key, RawValue(text.strip(), number)))
        else:
            fault = f"{line[:40]!r} is not NAME = VALUE or # comment"
            raise source.mistake(number, fault, "Each value must stand on one line.")


class Repeater:
    """Writes out repetitions, of which a short file can ask for any amount."""

    def __init__(self, source: VectorText) -> None:
        self._path, self._digits = source.path, 0

    def repeat(self, digits: str, times: int) -> str | None:
        """None if that is longer than any field."""
        if len(digits) * times > 2 * LONGEST_REPETITION:
            return None
        self._digits += len(digits) * times
        limits.VECTOR_FILE.check(self._digits, self._path)
        return digits * times


def size_of(value: RawValue) -> RawValue:
    """The number of bytes in plain hex."""
    return RawValue(str(len(re.sub(r"\s|0[xX]", "", value.text)) // 2), value.line)


def named_record(
    source: VectorText,
    algorithm: str,
    label: str,
    line: int,
    values: Mapping[str, RawValue],
    *,
    direction: str = "",
    obstacle: str = "",
) -> VectorRecord:
    """A record that names its algorithm, with its values under the keys of NIST's files."""
    if not algorithm:
        raise source.mistake(line, "the record names no algorithm", "Is the file's start missing?")
    algorithm, values = algorithm[:LONGEST_NAME], dict(values)
    if values.keys().isdisjoint(_ASSOCIATED_DATA):
        values["aad"] = RawValue("", line)
    if TAG in values and TAG not in source.known_keys and values.keys().isdisjoint(CIPHERTEXT):
        values["mac"] = values.pop(TAG)  # it is the whole answer
    label = f"{algorithm} {label[:LONGEST_NAME]}".strip()
    return VectorRecord(label, line, values, direction, algorithm=algorithm, obstacle=obstacle)
