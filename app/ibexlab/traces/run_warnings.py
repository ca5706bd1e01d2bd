"""The warnings of many runs, each kind once."""

from __future__ import annotations

import re
from collections.abc import Iterable

MOST_KINDS = 50
_PREFIX_OR_NUMBER = re.compile(r"^First in row \d+: |\b\d[\d,]*\b(?= )")


class WarningKinds:
    """Tells a new kind of warning from one that differs from an earlier one only in a count."""

    def __init__(self, known: Iterable[str] = ()) -> None:
        self._kinds = set(map(_kind, known))

    def new(self, warnings: Iterable[str], row: int | None = None) -> list[str]:
        found = []
        for warning in warnings:
            if len(self._kinds) < MOST_KINDS and (kind := _kind(warning)) not in self._kinds:
                self._kinds.add(kind)
                found.append(warning if row is None else f"First in row {row}: {warning}")
        return found


def _kind(warning: str) -> str:
    return _PREFIX_OR_NUMBER.sub("", warning)
