"""Crypto++'s TestVectors: each line `Test:` makes a record of the latest value of every field."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ibexlab.experiment.vectors.file import (
    RawValue,
    VectorFile,
    VectorRecord,
    VectorText,
    plain_key,
)
from ibexlab.experiment.vectors.formats.common import TOO_LONG, Repeater, named_record, size_of
from ibexlab.experiment.vectors.names import TAG, TAG_LENGTH, VERDICT

_REMARKS = ("algorithmtype", "name", "source", "comment", "test")
_USUAL_KEYS = {"header": "aad", "mac": TAG}
_ANSWERS = ("ciphertext", "digest", "mac")
_UNTESTED = "no line Test: follows the answer"
_TESTS = ("encrypt", "decryptmatch", "verify", "notverify")
_BEFORE_COMMENT = re.compile(r'(?:"[^"]*"|[^#])*+')
_PIECE = re.compile(r'(?:[rR](\d{1,18})\s+)?(?:"([^"]*)"|(?:0[xX])?(\S+))')


def recognises(source: VectorText) -> bool:
    return any(re.match(r"(?i)AlgorithmType\s*:", line) for line in source.head)


def read(source: VectorText) -> VectorFile:
    return source.file_of(_records(source))


def _fields(source: VectorText) -> Iterator[tuple[str, RawValue]]:
    parts: list[str] = []
    for number, line in enumerate([*source.lines, ""], 1):
        content = found[0].strip() if (found := _BEFORE_COMMENT.match(line)) else ""
        parts.append(content.removesuffix("\\"))
        if content.endswith("\\") or (line.rstrip().endswith("\\") and any(parts)):
            continue
        field, start, parts = " ".join(parts).strip(), number - len(parts) + 1, []
        name, colon, text = field.partition(":")
        if colon:
            yield plain_key(name), RawValue(text.strip(), start)
        elif field:
            remedy = "A value that goes on in the next line ends with a backslash."
            raise source.mistake(start, f"{field[:40]!r} is not NAME: VALUE", remedy)


def _records(source: VectorText) -> Iterator[VectorRecord]:
    repeater, name = Repeater(source), ""
    latest: dict[str, RawValue | None] = {}
    untested: dict[str, int] = {}
    """The lines of the answers that no test has used yet."""
    for key, value in [*_fields(source), ("algorithmtype", RawValue("", 0))]:
        if untested and (key == "algorithmtype" or key in untested):
            yield named_record(source, name, "", min(untested.values()), {}, obstacle=_UNTESTED)
            untested = {}
        if key == "algorithmtype":
            if value.text.lower() == "filelist":
                raise source.mistake(value.line, "this only lists other files", "Give one of them.")
            latest = {}
        elif key == "name":
            name = value.text
        elif key == "test":
            yield _record(source, name, value, latest)
            untested = {}
        elif key not in _REMARKS:
            if value.text and key in _ANSWERS:
                untested[key] = value.line
            latest[_USUAL_KEYS.get(key, key)] = _decoded(value, repeater)


def _decoded(value: RawValue, repeater: Repeater) -> RawValue | None:
    """As hex, from pieces such as `r3 "text"` and `0x00ff`. None if it is too long."""
    pieces = []
    for times, quoted, digits in _PIECE.findall(value.text):
        piece = digits or quoted.encode().hex()
        pieces.append(repeater.repeat(piece, int(times)) if times else piece)
    return None if None in pieces else RawValue("".join(filter(None, pieces)), value.line)


def _record(
    source: VectorText, name: str, test: RawValue, latest: dict[str, RawValue | None]
) -> VectorRecord:
    values = {key: value for key, value in latest.items() if value is not None}
    kind, obstacle = test.text.lower(), TOO_LONG if len(values) < len(latest) else ""
    if kind not in _TESTS:
        obstacle = f"the test {test.text[:40]} is not one run with one answer"
    if kind in ("verify", "notverify"):
        values[VERDICT] = RawValue("valid" if kind == "verify" else "invalid", test.line)
    if TAG in values and "ciphertext" in values:
        values[TAG_LENGTH] = size_of(values[TAG])
    if name.upper().endswith("/ECB"):
        values.pop("iv", None)  # an earlier mode's
    if "seek" in values and values["seek"].text == "0":
        del values["seek"]
    direction = "decrypt" if kind == "decryptmatch" else ""
    return named_record(source, name, "", test.line, values, direction=direction, obstacle=obstacle)
