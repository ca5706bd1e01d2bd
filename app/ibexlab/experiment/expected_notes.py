"""The intermediate values that a reference names, for comparison with the program's notes."""

from __future__ import annotations

import operator
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import SupportsIndex

from ibexlab.base import limits

NamedValue = tuple[str, int]

_HEARD: ContextVar[list[NamedValue] | None] = ContextVar("notes", default=None)


def note(name: str, value: SupportsIndex) -> None:
    """In a reference, give the value that the program's next PROACT_NOTE of this name must have.

    It does nothing, unless Ibex Lab has called the reference to explain a wrong output.

    Args:
        name: As in the program.
        value: An integer. Its low 32 bits count, as they do in the program.
    """
    if (heard := _HEARD.get()) is not None and len(heard) <= limits.NOTES.most:
        if not isinstance(name, str):
            raise TypeError(f"the name of a note must be a str, not {type(name).__name__}")
        heard.append((name, operator.index(value) & 0xFFFF_FFFF))


def wanted() -> int:
    """How many notes a reference that runs elsewhere should hand over."""
    return 0 if _HEARD.get() is None else limits.NOTES.most + 1


@contextmanager
def listening() -> Iterator[list[NamedValue]]:
    """Collect this thread's notes, up to one more than the limit."""
    heard: list[NamedValue] = []
    token = _HEARD.set(heard)
    try:
        yield heard
    finally:
        _HEARD.reset(token)
