"""A value as GDB prints it, such as {key = {0x1, 0x2}, rounds = 0xa}, taken apart."""

from __future__ import annotations

import re
from typing import NamedTuple

_MEMBER = re.compile(r"([A-Za-z_]\w*|<[^{}=]*>) = (.*)", re.DOTALL)
_BRACKETS = {"{": 1, "<": 1, "(": 1, "}": -1, ">": -1, ")": -1}
_CUT = "..."


class Variable(NamedTuple):
    name: str
    expression: str
    """What gives it again."""
    text: str
    type: str = ""

    @property
    def is_compound(self) -> bool:
        return self.text.startswith("{") and self.text.endswith("}")

    def parts(self) -> list[Variable]:
        """The members of a structure, or the elements of an array as far as they are printed."""
        if not self.is_compound:
            return []
        whole = self.expression if self.expression.isidentifier() else f"({self.expression})"
        found: list[Variable] = []
        pieces = _split(self.text[1:-1])
        is_structure = any(map(_MEMBER.fullmatch, pieces))
        for index, piece in enumerate(pieces):
            if member := _MEMBER.fullmatch(piece):
                name, text = member.groups()  # in angle brackets, it is a base class
                found.append(Variable(name, f"{whole}.{name}" if name[0] != "<" else whole, text))
            elif is_structure:  # a union without a name
                found += Variable("", self.expression, piece).parts()
            else:
                found.append(Variable(f"[{index}]", f"{whole}[{index}]", piece.removesuffix(_CUT)))
        return found


def _split(text: str) -> list[str]:
    """At the commas that lie outside all brackets."""
    pieces, depth, start = [], 0, 0
    for mark in re.finditer(r"[{}<>(),]", text):
        depth += _BRACKETS.get(mark[0], 0)
        if mark[0] == "," and depth == 0:
            pieces.append(text[start : mark.start()].strip())
            start = mark.end()
    return [piece for piece in (*pieces, text[start:].strip()) if piece]
