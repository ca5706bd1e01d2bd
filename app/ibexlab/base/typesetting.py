"""Tables for a paper, as Markdown or LaTeX. Whatever a cell or a note holds, it stays text."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ibexlab.base import files
from ibexlab.base.errors import InputError
from ibexlab.base.presentation import Table

_LATEX = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # after a line break, LaTeX would take these two for its arguments
    "*": "{*}",
    **{character: "\\" + character for character in "&%$#_{}"},
}


class Captioned(NamedTuple):
    title: str
    table: Table
    notes: Sequence[str]
    """What a reader must know of its numbers."""


def _cells(table: Table, escape: Callable[[str], str]) -> list[list[str]]:
    return [[escape(str(cell)) for cell in line] for line in (table.headings, *table.rows)]


def as_markdown(tables: Iterable[Captioned]) -> str:
    def escape(text: str) -> str:
        return re.sub(r"[\\`*_\[\]<>|&~$#!]", r"\\\g<0>", " ".join(text.split()))

    def blocks(title: str, table: Table, notes: Sequence[str]) -> Iterator[str]:
        if title:
            yield f"### {escape(title)}"
        lines = _cells(table, escape)
        lines.insert(1, ["---:" if number else "---" for number in table.numeric])
        yield "\n".join(f"| {' | '.join(line)} |" for line in lines)
        yield from map(escape, notes)

    return "\n\n".join(block for each in tables for block in blocks(*each)) + "\n"


def as_latex(tables: Iterable[Captioned]) -> str:
    """Plain tabular environments, which need no package."""

    def escape(text: str) -> str:
        escaped = "".join(_LATEX.get(character, character) for character in " ".join(text.split()))
        return re.sub(r"-(?=-)", "-{}", escaped)  # two would become a dash

    def lines(title: str, table: Table, notes: Sequence[str]) -> Iterator[str]:
        yield from (f"% {escape(text)}" for text in [title, *notes] if text)
        headings, *body = _cells(table, escape)
        yield rf"\begin{{tabular}}{{{''.join('r' if number else 'l' for number in table.numeric)}}}"
        yield from (r"\hline", " & ".join(headings) + r" \\", r"\hline")
        yield from (" & ".join(cells) + r" \\" for cells in body)
        yield from (r"\hline", r"\end{tabular}", "")

    return "\n".join(line for each in tables for line in lines(*each))


class Format(NamedTuple):
    name: str
    text_of: Callable[[Iterable[Captioned]], str]


FORMATS = {".md": Format("Markdown", as_markdown), ".tex": Format("LaTeX", as_latex)}


def save(tables: Iterable[Captioned], path: Path) -> None:
    """Write the format that the suffix names."""
    if not (chosen := FORMATS.get(path.suffix.lower())):
        raise InputError(f"Cannot save tables as {path.name}.", f"End it in {', '.join(FORMATS)}.")
    files.write_bytes(path, chosen.text_of(tables).encode(errors="replace"))
