"""The characters that come along when text is copied from a PDF, a web page or a spreadsheet."""

from __future__ import annotations

import re
import unicodedata

INVISIBLE = "\xad\u200b\u200c\u200d\u200e\u200f\u202a\u202c\u2060\ufeff"

_AS_IT_LOOKS = str.maketrans(
    dict.fromkeys(INVISIBLE, "")
    | dict.fromkeys("\xa0\u2007\u2009\u202f", " ")
    | dict.fromkeys("\x85\u2028\u2029", "\n")
    | {"\ufb00": "ff"}  # the ligature, which typesetting puts into hex too
)
# Spaces, dashes, the minus sign and quotes, as typesetting makes them.
_LOOKALIKE = re.compile(f"[{INVISIBLE}\xa0\u2000-\u201f\u202f\u2212\ufb00-\ufb04]")


def as_it_looks(text: str) -> str:
    """For data, where none of these characters can have a meaning of its own."""
    return text if text.isascii() else text.translate(_AS_IT_LOOKS)


def describe(character: str) -> str:
    """So that it can be told from the ASCII character that it resembles."""
    if character == "\ufffd":
        return "a byte that is not UTF-8"
    if character == "\0":
        return "a zero byte, as in UTF-16 without a byte order mark,"
    name = "" if character.isascii() else unicodedata.name(character, "").lower()
    return f"{character!r} ({name})" if name else repr(character)


def lookalike_remedy(text: str, line: int | None) -> str:
    """For a line of code that does not parse. Empty if it holds no such character."""
    lines = text.split("\n")
    found = _LOOKALIKE.search(lines[line - 1]) if line and line <= len(lines) else None
    if not found:
        return ""
    return f"Column {found.start() + 1} holds {describe(found[0])}, as pasted text does. Retype it."
