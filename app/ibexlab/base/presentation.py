"""A result, described once: its verdict, remarks, tables and figures.

The terminal, the window and a notebook each draw that description.

Blocks hold plain text and say what it means. Only what draws them knows colours and markup, so
nothing that a user wrote can be taken for either.
"""

from __future__ import annotations

import html
import itertools
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from pathlib import Path
from typing import Any, NamedTuple, Self

from ibexlab.base import charts
from ibexlab.base.arguments import as_path
from ibexlab.base.errors import IbexLabError, InputError
from ibexlab.base.figure import Figure
from ibexlab.base.run_point import RunPoint

_MAX_BYTES_SHOWN = 8192
_MAX_BYTES_COMPARED = 128
_NO_FORMULAS = 'class="tex2jax_ignore mathjax_ignore"'  # or MathJax would start one at a $


class Tone(Enum):
    PLAIN = auto()
    STRONG = auto()
    QUIET = auto()
    GOOD = auto()
    WARNING = auto()
    BAD = auto()


@dataclass(frozen=True)
class Text:
    content: str
    tone: Tone = Tone.PLAIN
    marked: frozenset[int] = frozenset()
    """The positions of characters that are wrong."""
    number: float | None = None
    """The value that it spells, by which a table sorts and aligns it."""

    def __str__(self) -> str:
        return self.content


def number(value: float | None, form: str = ",", tone: Tone = Tone.PLAIN) -> Text:
    """A table's cell for a number, which is blank for None."""
    return Text("" if value is None else format(value, form), tone, number=value)


def count(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"


class Place(NamedTuple):
    file: Path
    line: int | None = None

    def __str__(self) -> str:
        return f"{self.file.name}:{self.line}" if self.line else self.file.name


def place_json(file: Path | None, line: int | None) -> dict[str, Any]:
    return {"file": str(file) if file else None, "line": line}


class Message(str):
    """A verdict or a remark. It is its own text: the headline, and then the detail."""

    tone: Tone
    headline: str
    detail: str
    places: tuple[Place, ...]
    """In the user's files. The window links to them."""
    point: RunPoint | None
    """Where the debugger can show what it is about."""

    def __new__(
        cls,
        tone: Tone,
        headline: str,
        detail: str = "",
        places: Iterable[Place] = (),
        point: RunPoint | None = None,
    ) -> Self:
        message = super().__new__(cls, f"{headline} {detail}".strip())
        message.tone, message.headline, message.detail = tone, headline, detail
        message.places, message.point = tuple(places), point
        return message

    @classmethod
    def of_error(cls, error: IbexLabError) -> Self:
        return cls(Tone.BAD, error.cause, error.remedy)

    def __getnewargs__(self) -> tuple[Any, ...]:
        return self.tone, self.headline, self.detail, self.places, self.point

    def leading_to(self, point: RunPoint | None) -> Message:
        return Message(self.tone, self.headline, self.detail, self.places, point)


@dataclass(frozen=True)
class Table:
    """A cell is a Text, or anything that `str` turns into one."""

    headings: Sequence[str]
    rows: Sequence[Sequence[object]]
    places: Sequence[Place | None] = ()
    """For each row, where in the user's files it leads."""
    points: Sequence[RunPoint | None] = ()
    """For each row, where the debugger can show it."""

    @property
    def numeric(self) -> list[bool]:
        """Which columns hold numbers, and so are aligned to the right."""
        return [
            any(getattr(row[column], "number", None) is not None for row in self.rows)
            for column in range(len(self.headings))
        ]


@dataclass(frozen=True)
class Facts:
    """Labels on the left, values on the right."""

    rows: Iterable[tuple[str, object]]


Block = str | Text | Table | Facts
"""An empty string is a gap between blocks."""


def as_text(value: object) -> Text:
    if isinstance(value, Text):
        return value
    return Text(str(value), value.tone if isinstance(value, Message) else Tone.PLAIN)


def hex_text(content: bytes, other: bytes | None = None, most: int = _MAX_BYTES_SHOWN) -> Text:
    """`content` in hex, with the bytes marked in which it differs from `other`.

    Of a long value, the first `most` bytes are shown; of two, those around the first difference.
    """
    start = 0
    if other is None:
        other = content
    elif max(len(content), len(other)) > _MAX_BYTES_COMPARED:
        pairs = enumerate(itertools.zip_longest(content, other))
        alike = next((at for at, (ours, theirs) in pairs if ours != theirs), 0)
        start, most = max(0, alike // 16 * 16 - 16), 48
    shown, beside = content[start : start + most], other[start : start + most]
    wrong = (at for at in range(len(shown)) if shown[at : at + 1] != beside[at : at + 1])
    before = f"from offset {start:,}: " if start else ""
    after = f" ... {len(content):,} bytes in all" if len(shown) < len(content) else ""
    marked = frozenset(len(before) + 2 * at + digit for at in wrong for digit in (0, 1))
    return Text(before + (shown.hex() or "(empty)") + after, marked=marked)


class Presentable:
    """Gives `print`, IPython and Jupyter what the command line shows."""

    __slots__ = ()

    def present(self) -> Iterable[Block]:
        raise NotImplementedError

    def __str__(self) -> str:
        return "\n".join(line for block in self.present() for line in _lines(block)).rstrip()

    def _repr_mimebundle_(self, **_wanted: object) -> dict[str, str]:
        return {"text/plain": str(self), "text/html": self._repr_html_()}

    def _repr_html_(self) -> str:
        return "\n".join(as_html(block) for block in self.present() if block)


class Result(Presentable):
    """What a measurement or an analysis gives. Each kind words its verdict beside its own code."""

    __slots__ = ()

    @property
    def verdict(self) -> Message:
        raise NotImplementedError

    def remarks(self) -> Iterable[Message]:
        """What a reader must know besides: failures and warnings."""
        return ()

    def tables(self) -> Mapping[str, Table]:
        """By title."""
        return {}

    def details(self) -> Iterable[Block]:
        """What follows the tables in print. The window shows as much for the row that is chosen."""
        return ()

    def figures(self) -> Mapping[str, Figure]:
        """By title."""
        return {}

    def settings(self) -> Iterable[tuple[str, str]]:
        """Each one that can change a number, with its label."""
        return ()

    def annotated(self, figures: Mapping[str, Figure]) -> dict[str, Figure]:
        """`figures` with the remarks and settings, which a saved chart must not lose."""
        notes = self._small_print()
        return {title: replace(figure, notes=notes) for title, figure in figures.items()}

    def _small_print(self) -> list[str]:
        settings = (f"{label.capitalize()}: {text}" for label, text in self.settings())
        return [*self.remarks(), *(text.removesuffix(".") + "." for text in settings)]

    def save_chart(self, file: str | os.PathLike[str], title: str | None = None) -> None:
        """Draw the figures into one file, with the settings and warnings in small print.

        Args:
            file: Its suffix names the format: .svg, .pdf or .png.
            title: The one figure to draw, by its key in `figures()`. By default, all of them.
        """
        figures = self.figures()
        if not (chosen := [each for name, each in figures.items() if title in (None, name)]):
            remedy = f"Choose from: {', '.join(figures)}." if figures else "Print it instead."
            raise InputError(f"This result has no figure{f' {title!r}' * bool(title)}.", remedy)
        charts.save(chosen, as_path("file", file))

    def to_json(self) -> dict[str, Any]:
        raise NotImplementedError

    def present(self) -> Iterator[Block]:
        return self._report(self.tables().values())

    def _report(self, tables: Iterable[Table | Facts]) -> Iterator[Block]:
        yield self.verdict
        yield from self.remarks()
        for table in tables:
            yield from ("", table)
        yield from self.details()
        yield from ("", Facts(self.settings()))

    def _repr_html_(self) -> str:
        if not (figures := list(self.figures().values())):
            return super()._repr_html_()
        svg = charts.render(figures, ".svg").decode()
        return f"{super()._repr_html_()}<div {_NO_FORMULAS}>{svg[svg.index('<svg') :]}</div>"


def _lines(block: Block) -> Iterator[str]:
    if isinstance(block, str | Text):
        yield str(block)
        return
    rows = [block.headings, *block.rows] if isinstance(block, Table) else block.rows
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    numeric = block.numeric if isinstance(block, Table) else [False] * len(widths)
    for row in cells:
        padded = (
            cell.rjust(width) if right else cell.ljust(width)
            for cell, width, right in zip(row, widths, numeric, strict=True)
        )
        yield "  ".join(padded).rstrip()


# These colours can be read on both a light and a dark notebook.
_CSS = {
    Tone.PLAIN: "",
    Tone.STRONG: "font-weight:bold",
    Tone.QUIET: "opacity:.7",
    Tone.GOOD: "color:#1f9d55",
    Tone.WARNING: "color:#c27c0e",
    Tone.BAD: "color:#e5484d;font-weight:bold",
}


def as_html(block: Block) -> str:
    if isinstance(block, str | Text):
        return _element("p", block)
    if isinstance(block, Facts):
        rows = [
            _element("th", label) + _element("td", value, "font-family:monospace")
            for label, value in block.rows
        ]
    else:
        styles = ["text-align:right" * right for right in block.numeric]
        rows = [
            "".join(_element(tag, cell, style) for cell, style in zip(row, styles, strict=True))
            for tag, row in [("th", block.headings), *(("td", row) for row in block.rows)]
        ]
    return f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"


def _element(tag: str, value: object, style: str = "") -> str:
    text = as_text(value)
    content = "".join(
        f"<mark>{html.escape(character)}</mark>" if at in text.marked else html.escape(character)
        for at, character in enumerate(text.content)
    )
    css = f"text-align:left;white-space:pre-wrap;overflow-wrap:anywhere;{style};{_CSS[text.tone]}"
    return f'<{tag} {_NO_FORMULAS} style="{css}">{content}</{tag}>'
