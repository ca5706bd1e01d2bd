"""The directives in a file for the C preprocessor, and the branches of its conditionals."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_OPENING = ("if", "ifdef", "ifndef")
_FOLLOWING = ("elif", "elifdef", "elifndef", "else")
_NAMES = (*_OPENING, *_FOLLOWING, "endif", "define", "undef", "include", "include_next", "pragma")
_COMMENT = r"/\*[\s\S]*?(?:\*/|\Z)|//(?:\\[ \t]*\n|.)*"
_SPLICE = r"\\[ \t]*\n"
_LITERAL = r""""(?:\\[\s\S]|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
_HIDDEN = re.compile(f"({_COMMENT})|{_SPLICE}|{_LITERAL}")
_DIRECTIVE = re.compile(rf"\s*#\s*({'|'.join(_NAMES)})\b(.*)", re.DOTALL)
_JOINT = "\0"  # stands for a line break that does not end the line


class Directive(NamedTuple):
    name: str
    argument: str
    first: int
    last: int
    """Its lines, from 1."""


class Branch(NamedTuple):
    first: int
    last: int
    """The lines between its two directives. If there are none, `last` is the smaller."""


def directives(text: str) -> Iterator[Directive]:
    """Those that can decide a condition. `text` has plain line feeds."""

    def uncover(found: re.Match[str]) -> str:
        if found[1]:
            return " " + _JOINT * found[1].count("\n")
        return re.sub(_SPLICE, _JOINT, found[0])

    first = 1
    for line in _HIDDEN.sub(uncover, text.replace(_JOINT, " ")).split("\n"):
        last = first + line.count(_JOINT)
        if "#" in line and (found := _DIRECTIVE.match(line.replace(_JOINT, ""))):
            yield Directive(found[1], " ".join(found[2].split()), first, last)
        first = last + 1


def branches(found: Sequence[Directive]) -> list[Branch]:
    """In the order in which they end. One that is never closed is left out."""
    closed, starts = [], list[int]()
    for each in found:
        if each.name in (*_FOLLOWING, "endif") and starts:
            closed.append(Branch(starts.pop(), each.first - 1))
        if each.name in (*_OPENING, *_FOLLOWING):
            starts.append(each.last + 1)
    return closed
