"""From what the controls hold to what the backend takes."""

from __future__ import annotations

import re

from ibexlab.errors import InputError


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
