"""The test vectors of the NESSIE project, for block ciphers, hashes and MACs."""

from __future__ import annotations

import re
import string
from collections.abc import Iterator

from ibexlab.experiment.vectors.file import (
    MONTE_CARLO,
    NOT_WHOLE_BYTES,
    RawValue,
    VectorFile,
    VectorRecord,
    VectorText,
    plain_key,
)
from ibexlab.experiment.vectors.formats.common import TOO_LONG, Repeater, named_record
from ibexlab.experiment.vectors.names import BLOCK_LENGTH, TAG
from ibexlab.experiment.vectors.values import CannotRunError

_NAME = re.compile(r"(?i)Primitive Name\s*:\s*(.*)")
_BLOCK = re.compile(r"(?i)Block size\s*:\s*(\d{1,6}) bits")
_OUTPUT_SIZE = re.compile(r"(?i)(?:Hash|MAC|Tag) size\s*:\s*(\d{1,6}) bits")
_OPENING = re.compile(r"(?i)(Set \d+, vector# *\d+):")
_ASSIGNMENT = re.compile(r"([A-Za-z][^=]*)=(.*)")
_BETWEEN_RECORDS = re.compile(r"(?i)[*=(]|[a-z ]+ size\s*:")
_USUAL_KEYS = {"plain": "plaintext", "cipher": "ciphertext", "hash": "md", "mac": TAG}
_ROUND_TRIPS = {"decrypted": "plaintext", "encrypted": "ciphertext"}

_QUOTED = re.compile(r'(?i)(?:(\d{1,9})( million)? times )?"([^"]*)"(?: \(empty string\))?')
_ZEROS = re.compile(r"(?i)(\d{1,9}) zero bits?")
_RUNS = re.compile(r"(?i)\d+-bit string: *(.*)")
_RUN = re.compile(r"(?:(\d{1,9})\*)?(.*)")
_SHORTENED = {
    "A...Za...z0...9": string.ascii_uppercase + string.ascii_lowercase + string.digits,
}


def recognises(source: VectorText) -> bool:
    return any(map(_NAME.match, source.head))


def read(source: VectorText) -> VectorFile:
    return source.file_of(_records(source))


def _records(source: VectorText) -> Iterator[VectorRecord]:
    repeater, name, key = Repeater(source), "", ""
    of_file: dict[str, RawValue] = {}
    values: dict[str, RawValue] = {}
    opening: RawValue | None = None
    for number, line in enumerate(map(str.strip, source.lines), 1):
        named, opens = _NAME.fullmatch(line), _OPENING.fullmatch(line)
        if named or opens or line.lower().startswith(("test vectors", "end of test vectors")):
            if opening:
                yield from _finished(source, name, opening, of_file | values, repeater)
            opening, values, key = RawValue(opens[1], number) if opens else None, {}, ""
            if named:
                name, of_file = named[1], {}
        elif block := _BLOCK.fullmatch(line):
            of_file[BLOCK_LENGTH] = RawValue(str(int(block[1]) // 8), number)
        elif (size := _OUTPUT_SIZE.fullmatch(line)) and name.lower().endswith("sha-2"):
            name += f"-{size[1]}"  # the one name for a family
        elif not line or _BETWEEN_RECORDS.match(line):
            key = ""
        elif found := _ASSIGNMENT.fullmatch(line):
            key = _USUAL_KEYS.get(plain_key(found[1]), plain_key(found[1]))
            if not opening or key in values:
                fault = f"{found[1][:40]} belongs to no record"
                raise source.mistake(number, fault, 'Each opens with "Set 1, vector# 0:".')
            values[key] = RawValue(found[2].strip(), number)
        elif key:
            values[key] = RawValue(values[key].text + line, values[key].line)
        elif opening:
            raise source.mistake(number, f"{line[:40]!r} is not NAME=VALUE")
    if opening:
        yield from _finished(source, name, opening, of_file | values, repeater)


def _finished(
    source: VectorText,
    name: str,
    opening: RawValue,
    values: dict[str, RawValue],
    repeater: Repeater,
) -> Iterator[VectorRecord]:
    for key, original in _ROUND_TRIPS.items():
        again = values.pop(key, None)
        if again and original in values and again.text.lower() != values[original].text.lower():
            raise source.mistake(again.line, f"{key} differs from the {original}", "Mend one.")
    chains = [values.pop(key) for key in list(values) if key.startswith("iterated")]
    obstacle = ""
    if "message" in values:
        text, line = values["message"]
        try:
            values["message"] = RawValue(_message(text, repeater), line)
        except CannotRunError as reason:
            obstacle = str(reason)
    yield named_record(source, name, *opening, values, obstacle=obstacle)
    if chains:
        yield named_record(source, name, opening.text, chains[0].line, values, obstacle=MONTE_CARLO)


def _message(text: str, repeater: Repeater) -> str:
    """The hex of a message that the file describes in words."""
    if quoted := _QUOTED.fullmatch(text):
        times = int(quoted[1] or 1) * (1_000_000 if quoted[2] else 1)
        runs = [(_SHORTENED.get(quoted[3], quoted[3]).encode().hex(), times)]
        if "..." in quoted[3] and quoted[3] not in _SHORTENED:
            raise CannotRunError("the file shortens the message")
    elif zeros := _ZEROS.fullmatch(text):
        if int(zeros[1]) % 8:
            raise CannotRunError(NOT_WHOLE_BYTES)
        runs = [("00", int(zeros[1]) // 8)]
    elif listed := _RUNS.fullmatch(text):
        parts = (_RUN.fullmatch(part.strip()) for part in listed[1].split(","))
        runs = [(part[2], int(part[1] or 1)) for part in parts if part]
    else:
        return text
    pieces = [repeater.repeat(*run) for run in runs]
    if None in pieces:
        raise CannotRunError(TOO_LONG)
    return "".join(filter(None, pieces))
