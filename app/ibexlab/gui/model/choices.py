"""From what the controls hold to what the backend takes."""

from __future__ import annotations

import os
import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

from ibexlab.base.errors import InputError
from ibexlab.base.options import LengthsOption, RangeOption

_FIELD_PART = re.compile(r"[^\s,\[]*\s*\[[^\]]*\]?|[^\s,]+")  # spaces may stand inside a range


def typed_path(text: str) -> Path | None:
    text = text.strip()
    if text.startswith("file://"):  # as a file that is dropped on a box is spelt
        text = unquote(urlsplit(text).path)
    name = os.path.expanduser(text)  # noqa: PTH111 - Path's raises for unknown users
    return Path(name).absolute() if name else None


def whole_number(text: str, meaning: str) -> int | None:
    """The number in a box, or None for an empty one. Its range is for the backend to judge."""
    if not (digits := re.sub(r"[\s,_]", "", text).lower()):
        return None
    try:
        return int(digits, 16 if digits.startswith("0x") else 10)
    except ValueError:
        raise InputError(
            f"The {meaning} {text[:40]!r} is not a whole number.",
            "Write it in decimal, or in hex after 0x.",
        ) from None


def real_number(text: str, meaning: str) -> float | None:
    """As `whole_number`, for one that may have a fraction."""
    try:
        return float(text) if text.strip() else None
    except ValueError:
        cause = f"The {meaning} {text[:40]!r} is not a number."
        raise InputError(cause, "Write it as in 2.5.") from None


def field_parts(text: str) -> tuple[str, ...]:
    """The fields and byte ranges in a list such as `key[0:8], data`."""
    return tuple(part.strip() for part in _FIELD_PART.findall(text))


def parse_lengths(text: str) -> tuple[int, ...]:
    return LengthsOption("").parse([text])


def parse_span(text: str, what: str) -> tuple[int, int | None]:
    return RangeOption("", label=what).parse([text])
