"""What the text of a record means: bytes, numbers and a verdict."""

from __future__ import annotations

import re

from ibexlab.base.errors import InputError
from ibexlab.experiment.hexdata import parse_hex
from ibexlab.experiment.vectors.file import NOT_WHOLE_BYTES, VectorFile, VectorRecord
from ibexlab.experiment.vectors.names import EXIT_CODE, VERDICT

# The files write an empty value as 00, and give its true length elsewhere: key, and bits a unit.
_LENGTHS = {
    "msg": {"len": 1, "mlen": 8},
    "adata": {"alen": 8},
    "payload": {"plen": 8},
}
# What a spreadsheet makes of hex that looks like a number to it: 1e05, or many decimal digits.
_ROUNDED = re.compile(r"\d(?:[.,]\d+)?[eE][+-]\d+")
_FORMATTED = re.compile(r"\d+\.\d+|\d{1,3}(?:[,. ]\d{3})+")
_WHOLE_NUMBER = re.compile(r"0|[1-9]\d{0,14}")
AS_TEXT = "In a spreadsheet, format the column as text, and enter its values again."
_VERDICT = re.compile(
    r"(?P<bad>fail|invalid|reject|false|f\b)|pass|valid|accept|true|ok|p\b", re.IGNORECASE
)


class CannotRunError(Exception):
    """The record is sound, but not for this program. The text follows "because"."""


def spreadsheet_damage(text: str, least_bytes: int = 0) -> str | None:
    """What a spreadsheet has done to hex, where that shows."""
    if _ROUNDED.fullmatch(text):
        return f"{text[:20]} is a rounded number, not hex"
    if _FORMATTED.fullmatch(text):
        return f"{text[:20]} is formatted as a number, not as hex"
    if _WHOLE_NUMBER.fullmatch(text) and (len(text) % 2 or len(text) < 2 * least_bytes):
        return f"{text} is too short, as if a spreadsheet had dropped its leading zeros"
    return None


def refuse_damage(file: VectorFile, record: VectorRecord, key: str, least_bytes: int = 0) -> None:
    text, line = record.values[key]
    if file.is_table and (damage := spreadsheet_damage(text, least_bytes)):
        raise file.mistake(line, f"{key}, {damage}", AS_TEXT)


def bytes_at(file: VectorFile, record: VectorRecord, key: str) -> bytes:
    refuse_damage(file, record, key)
    text, line = record.values[key]
    try:
        content = parse_hex(text, "its value")
    except InputError as error:
        fault = "character " + error.cause.partition(", column ")[2]
        raise file.mistake(line, f"{key}, {fault.rstrip('.')}", error.remedy) from error

    for length_key, unit_bits in _LENGTHS.get(key, {}).items():
        length = number_at(record, length_key)
        if length is None or (file.is_table and length == len(content)):  # people count in bytes
            continue
        size, spare_bits = divmod(length * unit_bits, 8)
        if spare_bits:
            raise CannotRunError(NOT_WHOLE_BYTES)
        if size != len(content) and (size or any(content)):
            fault = f"{key} has {len(content)} bytes, and {length_key} says {size}"
            raise file.mistake(line, fault, "Is the file cut short?")
        return content[:size]
    return content


def number_at(record: VectorRecord, key: str) -> int | None:
    text = record.text(key)
    return int(text) if re.fullmatch(r"[0-9]{1,18}", text) else None


def is_valid(record: VectorRecord) -> bool | None:
    """What `Result = Pass` or `Result = Fail` says; None without either."""
    found = _VERDICT.match(record.text(VERDICT))
    return not found["bad"] if found else None


def exit_code(file: VectorFile, record: VectorRecord) -> int | None:
    text = record.text(EXIT_CODE)
    if not re.fullmatch(r"(-?[0-9]{1,18})?", text):
        fault = f"the exit code {text[:20]!r} is not a whole number"
        raise file.mistake(record.values[EXIT_CODE].line, fault)
    return int(text) if text else None
