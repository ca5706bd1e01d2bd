"""OpenSSL's evpciph, evpmd and evpmac files: each record opens with its kind and algorithm."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ibexlab.experiment.vectors.file import RawValue, VectorFile, VectorRecord, VectorText
from ibexlab.experiment.vectors.formats.common import (
    TOO_LONG,
    Repeater,
    Statement,
    named_record,
    size_of,
    stanzas,
)
from ibexlab.experiment.vectors.names import TAG, TAG_LENGTH, VERDICT

_KINDS = ("cipher", "digest", "mac")
_OPENING = re.compile(r"(?i)(?:cipher|digest|mac)\s*=\s*(?![\da-f\s]*$)[a-z]")
_PREAMBLE = ("title", "availablein", "fipsversion")
# They concern the library's interface, and not the algorithm.
_REMARKS = (
    *_PREAMBLE,
    "nextiv",
    "settaglate",
    "reason",
    "unapproved",
    "ctrlinit",
    "noreinit",
    "outputsize",
    "blocksize",
    "xof",
)
_IN_PIECES = ("aad", "input")
_REJECTIONS = ("CIPHERFINAL_ERROR", "CIPHERUPDATE_ERROR")


def recognises(source: VectorText) -> bool:
    """A record of NIST's kind may name its cipher too, but it opens with COUNT."""
    lines = [line for line in source.head if not line.lower().startswith(_PREAMBLE)]
    counted = any(re.fullmatch(r"(?i)count\s*=\s*[01]", line) for line in lines[:3])
    return bool(lines and _OPENING.match(lines[0])) and not counted


def read(source: VectorText) -> VectorFile:
    return source.file_of(_records(source))


def _records(source: VectorText) -> Iterator[VectorRecord]:
    repeater = Repeater(source)
    for stanza in stanzas(source):
        if lines := [line for line in stanza if line.key not in _REMARKS]:
            yield _record(source, lines, repeater)


def _record(source: VectorText, lines: list[Statement], repeater: Repeater) -> VectorRecord:
    kind, (name, start) = lines[0]
    values, obstacle = _values(source, lines[1:], repeater)
    if kind in ("key", "iv", "aad", "input", "output", "plaintext", "ciphertext", TAG):
        fault = "the record does not open with Cipher, Digest or MAC"
        raise source.mistake(start, fault, "Only records are parted by blank lines.")
    if kind not in _KINDS:
        obstacle = "the record is not of a cipher, a digest or a MAC"

    def take(key: str) -> str:
        return values.pop(key).text if key in values else ""

    name = re.sub(r"(?i)^id-| by EVP_PKEY$", "", name)
    if inner := take("algorithm"):
        cipher = re.fullmatch(r"(?i)(.+)-(?:CBC|GCM)", inner)
        name = f"{cipher[1]}-{name}" if cipher else f"{name}-{inner}"
    direction, error = take("operation").lower(), take(VERDICT).upper()
    if direction not in ("", "encrypt", "decrypt"):
        raise source.mistake(start, "the record's Operation is not ENCRYPT or DECRYPT")
    if error in _REJECTIONS and direction == "decrypt" and TAG in values:
        values[VERDICT] = RawValue("invalid", start)
    elif error:
        obstacle = "the record expects an error of OpenSSL's own"
    if TAG in values:
        values[TAG_LENGTH] = size_of(values[TAG])
    for key, usual in ("input", "msg"), ("output", TAG if kind == "mac" else "md"):
        if key in values:
            values[usual] = values.pop(key)
    return named_record(source, name, "", start, values, direction=direction, obstacle=obstacle)


def _values(
    source: VectorText, lines: list[Statement], repeater: Repeater
) -> tuple[dict[str, RawValue], str]:
    """With the reason for which they cannot be run, if there is one."""
    pieces: dict[str, list[RawValue]] = {}
    obstacle = ""
    for key, (text, line) in lines:
        if len(text) > 1 and text[0] == text[-1] == '"':
            text = text[1:-1].replace("\\n", "\n").encode().hex()
        if key in ("count", "ncopy"):
            if not ("input" in pieces and re.fullmatch(r"[0-9]{1,18}", text)):
                raise source.mistake(line, f"{key} must be a number, and follow an Input")
            repeated = repeater.repeat(pieces["input"].pop().text, int(text))
            pieces["input"].append(RawValue(repeated or "", line))
            obstacle = TOO_LONG if repeated is None else obstacle
        elif key in pieces and key not in (*_IN_PIECES, "ctrl"):
            remedy = "Put a blank line between two records."
            raise source.mistake(line, f"the record has {key} twice", remedy)
        else:
            pieces.setdefault(key, []).append(RawValue(text, line))
    joined = {
        key: RawValue("".join(piece.text for piece in each), each[0].line)
        for key, each in pieces.items()
    }
    return joined, obstacle
