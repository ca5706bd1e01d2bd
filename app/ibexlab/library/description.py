"""What a result says of itself, as JSON and back. See docs/file-formats.md."""

from __future__ import annotations

import json
import math
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal

from pydantic import BaseModel, Field

from ibexlab.base import limits, typesetting
from ibexlab.base.arguments import as_path
from ibexlab.base.errors import InputError
from ibexlab.base.figure import Axis, Clock, Figure, Series
from ibexlab.base.presentation import Block, Facts, Message, Result, Table, Text, Tone, as_text
from ibexlab.base.run_point import RunPoint

if TYPE_CHECKING:
    from ibexlab.base.figure import Values

_Rows = Sequence[tuple[str, str]]
ToneName = Literal["plain", "strong", "quiet", "good", "warning", "bad"]


@dataclass(frozen=True)
class StoredResult(Result):
    """A result of any kind, as its description. It is drawn like the one that it was made of.

    Args:
        messages: The verdict, and then the remarks.
        listings: The tables, by title.
        charts: The figures, by title.
        facts: The settings.
        simulated: None if that is not known, as for imported traces.
        engine: The simulator that gave the numbers.
        origin: The provenance, as labelled texts.
    """

    messages: Sequence[Message]
    listings: Mapping[str, Table] = field(default_factory=dict, repr=False)
    charts: Mapping[str, Figure] = field(default_factory=dict, repr=False)
    facts: _Rows = ()
    simulated: bool | None = None
    engine: str | None = None
    origin: _Rows = ()

    @property
    def verdict(self) -> Message:
        return self.messages[0]

    def remarks(self) -> Sequence[Message]:
        return self.messages[1:]

    def tables(self) -> Mapping[str, Table]:
        return self.listings

    def figures(self) -> Mapping[str, Figure]:
        return self.annotated(self.charts)

    def settings(self) -> _Rows:
        return self.facts

    def save_tables(self, file: str | os.PathLike[str]) -> None:
        """Write the tables into one file. The first has the verdict, warnings and settings.

        Args:
            file: Its suffix names the format: .md or .tex.
        """
        if not self.listings:
            raise InputError("This result has no table.", "A report has all that it says.")
        first, *others = (typesetting.Captioned(*each, ()) for each in self.listings.items())
        typesetting.save(
            [first._replace(notes=self._small_print()), *others], as_path("file", file)
        )

    def _small_print(self) -> list[str]:
        """With the verdict, which says if the campaign has since changed or gone."""
        return [self.verdict, *super()._small_print()]

    def to_json(self) -> dict[str, Any]:
        return {
            "messages": [
                {"tone": each.tone.name.lower(), "headline": each.headline, "detail": each.detail}
                for each in self.messages
            ],
            "tables": {title: _table_json(table) for title, table in self.listings.items()},
            "figures": {title: _figure_json(figure) for title, figure in self.charts.items()},
            "settings": [list(row) for row in self.facts],
            "simulated": self.simulated,
            "engine": self.engine,
            "provenance": [list(row) for row in self.origin],
        }


def describe(result: Result, origins: Sequence[Mapping[str, Any]]) -> StoredResult:
    """`origins` has the provenance, as JSON, of each build behind the result."""
    tables = dict(result.tables())
    if details := as_table(result.details()):
        tables.setdefault("Details", details)
    engines = sorted({origin["engine"] for origin in origins if origin.get("engine")})
    return StoredResult(
        [result.verdict, *result.remarks()],
        tables,
        result.figures(),
        [(name, str(text)) for name, text in result.settings()],
        origins[0]["simulated"] if origins else None,
        "+".join(engines) or None,
        provenance_rows(origins),
    )


def as_table(blocks: Iterable[Block]) -> Table | None:
    """The facts and sentences among `blocks`, if there are any."""
    rows: list[tuple[str, object]] = []
    for block in blocks:
        if isinstance(block, Facts):
            rows += [row for row in block.rows if not isinstance(row[1], RunPoint)]
        elif block and not isinstance(block, Table):
            rows.append(("", block))
    return Table(("", ""), rows) if rows else None


def provenance_rows(origins: Sequence[Mapping[str, Any]]) -> list[tuple[str, str]]:
    """What all of them have in common."""
    rows = []
    for key in origins[0] if origins else ():
        each = [_words_of(origin.get(key)) for origin in origins]
        if shared := [word for word in each[0] if all(word in words for words in each)]:
            others = ["and others that differ"] * any(len(words) > len(shared) for words in each)
            rows.append((key.replace("_", " "), " ".join(shared + others)))
    return rows


def _words_of(value: Any) -> list[str]:
    """Of a value in a provenance."""
    if isinstance(value, Mapping):
        return [f"{name}={text}" for name, text in value.items()]
    if isinstance(value, bool):
        return ["yes" if value else "no"]
    return list(value) if isinstance(value, list) else [] if value is None else [str(value)]


def dumps(stored: StoredResult) -> str:
    """What is beyond the limits is cut or thinned, and a remark says so."""
    messages, tables, figures = list(stored.messages), dict(stored.listings), dict(stored.charts)
    most = limits.KEPT_ROWS.most
    for title, table in tables.items():
        if len(table.rows) > most:
            cut = f"Of the {len(table.rows):,} rows of “{title}”, the first {most:,} are kept."
            messages.append(Message(Tone.WARNING, cut))
            tables[title] = Table(table.headings, table.rows[:most])
    for title, figure in figures.items():
        if (series := list(map(_thinned, figure.series))) != list(figure.series):
            how = "Of neighbouring points, the lowest and the highest are kept."
            messages.append(Message(Tone.PLAIN, f"“{title}” is kept with less detail.", how))
            figures[title] = replace(figure, series=series)
    whole = replace(stored, messages=messages, listings=tables, charts=figures).to_json()
    text = json.dumps(whole, ensure_ascii=False, separators=(",", ":"), default=lambda n: n.item())
    return text.encode(errors="replace").decode()  # a file's name need not be valid Unicode


def _thinned(series: Series) -> Series:
    most = limits.KEPT_POINTS.most
    if len(series.x) <= most or series.style not in ("line", "dashes"):
        return series
    import numpy as np

    from ibexlab.base.thinning import envelope

    x, y = np.asarray(series.x), np.asarray(series.y)
    x, y = envelope(x, y, x[0], x[-1], most // 2)
    return replace(series, x=x, y=y, labels=())


def _number(value: float) -> float | str:
    """JSON has no number for "nan", "inf" and "-inf"."""
    return value if math.isfinite(value) else str(float(value))


def _numbers(values: Values) -> list[float | str]:
    return list(map(_number, values.tolist() if hasattr(values, "tolist") else values))


def _cell_json(value: object) -> object:
    text = as_text(value)
    cell: dict[str, object] = {"text": text.content}
    if text.tone is not Tone.PLAIN:
        cell["tone"] = text.tone.name.lower()
    if text.number is not None:
        cell["number"] = _number(text.number)
    if text.marked:
        cell["marked"] = sorted(text.marked)
    return cell if len(cell) > 1 else text.content


def _table_json(table: Table) -> dict[str, Any]:
    rows = [list(map(_cell_json, row)) for row in table.rows]
    return {"headings": list(table.headings), "rows": rows}


def _figure_json(figure: Figure) -> dict[str, Any]:
    return {
        **{key: getattr(figure, key) for key in ("name", "title", "caption")},
        "x": asdict(figure.x),
        "y": asdict(figure.y),
        "series": [
            vars(each) | {"x": _numbers(each.x), "y": _numbers(each.y), "labels": list(each.labels)}
            for each in figure.series
        ],
        "clock": figure.clock and asdict(figure.clock),
    }


class _Stored(BaseModel, defer_build=True):
    """A measurement only writes, and need not wait for these to be built."""


class _Message(_Stored):
    tone: ToneName
    headline: str
    detail: str


class _Cell(_Stored):
    text: str
    tone: ToneName = "plain"
    number: float | None = None
    marked: frozenset[int] = frozenset()


class _Table(_Stored):
    headings: list[str]
    rows: list[list[str | _Cell]]

    def table(self) -> Table:
        _require_lengths(len(self.headings), map(len, self.rows))
        return Table(self.headings, [list(map(_text, row)) for row in self.rows])


class _Series(_Stored):
    name: str
    x: list[int | float]
    y: list[float]
    style: Literal["line", "dashes", "levels", "points", "bars"]
    bar_width: float
    labels: list[str]

    def series(self) -> Series:
        _require_lengths(len(self.x), [len(self.y), len(self.labels or self.y)])
        return Series(**dict(self))


class _Figure(_Stored):
    name: str
    title: str
    caption: str
    x: Axis
    y: Axis
    series: list[_Series] = Field(min_length=1)
    clock: Clock | None

    def figure(self) -> Figure:
        places = range(len(self.x.categories))
        if places and any(x not in places for each in self.series for x in each.x):
            raise ValueError("a bar has no name")
        series = [each.series() for each in self.series]
        return Figure(self.name, self.x, self.y, series, self.caption, self.clock, title=self.title)


class _Description(_Stored):
    messages: list[_Message] = Field(min_length=1)
    tables: dict[str, _Table]
    figures: dict[str, _Figure]
    settings: list[tuple[str, str]]
    simulated: bool | None
    engine: str | None
    provenance: list[tuple[str, str]]


def _text(cell: str | _Cell) -> Text:
    if isinstance(cell, str):
        return Text(cell)
    return Text(cell.text, Tone[cell.tone.upper()], cell.marked, cell.number)


def _require_lengths(wanted: int, lengths: Iterable[int]) -> None:
    if any(length != wanted for length in lengths):
        raise ValueError("lists that belong together differ in length")


def loads(text: bytes) -> StoredResult:
    """Raises ValueError."""
    found = _Description.model_validate_json(text)
    return StoredResult(
        [Message(Tone[each.tone.upper()], each.headline, each.detail) for each in found.messages],
        {title: each.table() for title, each in found.tables.items()},
        {title: each.figure() for title, each in found.figures.items()},
        found.settings,
        found.simulated,
        found.engine,
        found.provenance,
    )
