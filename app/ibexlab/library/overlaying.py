"""Two entries in the same figures, and what stands in the way of comparing them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from ibexlab.base.errors import InputError
from ibexlab.base.figure import CYCLES, Axis, Figure, Series
from ibexlab.base.presentation import Message, Table, Text, Tone
from ibexlab.library import store
from ibexlab.library.description import StoredResult
from ibexlab.library.entry import Entry

_ORIGIN = re.compile("simulated|measured|imported", re.IGNORECASE)
_BETWEEN_PARTS = re.compile(r"[,;] | (?=\w+=)")
_ALIKE = "Measure both in the same way, or put them into one report without an overlay."
_NO_SETTINGS = "campaign", "ending"


def overlay(first: int, second: int) -> StoredResult:
    """Two entries in the same figures, with their settings side by side.

    Raises InputError, with the reason, if no figure of one can be compared with any of the other.

    Args:
        first: An entry's number.
        second: That of another.
    """
    return overlay_of(store.get(first), store.get(second))


def one_or_both(ids: Sequence[int]) -> StoredResult:
    """One entry's result, or the overlay of two."""
    return overlay(*ids) if len(ids) == 2 else store.load(*ids)


def overlay_of(one: Entry, other: Entry) -> StoredResult:
    if one.id == other.id:
        raise InputError("An entry cannot be overlaid on itself.", "Choose two.")
    ours, theirs = store.result_of(one), store.result_of(other)
    both, names = f"{one.title} and {other.title}", (f"#{one.id}", f"#{other.id}")
    for entry, result in (one, ours), (other, theirs):
        if not result.charts:
            raise InputError(f"{both} cannot be overlaid.", f"#{entry.id} has no figure.")

    figures, remarks = {}, []
    for title, figure, partner in _pairs(ours.charts, theirs.charts):
        if why := _obstacle(figure, partner):
            remarks.append(Message(Tone.WARNING, f"“{title}” is not overlaid.", why))
        else:
            figures[title] = _joined(figure, partner, names)
    if not figures:
        raise InputError(f"{both} cannot be overlaid.", f"{remarks[0].detail} {_ALIKE}")
    for entry in one, other:
        if not entry.current:
            then = "Its figures are from before that."
            remarks.append(Message(Tone.WARNING, f"#{entry.id}: {entry.verdict.headline}", then))

    left, right = _settings(one, ours), _settings(other, theirs)
    rows = [(name, left.get(name, ""), right.get(name, "")) for name in left | right]
    differing = [row for row in rows if row[1] != row[2]]
    cells = [(name, _own_part(a, b), _own_part(b, a)) for name, a, b in differing]
    said = [
        [name, Text(message, message.tone)]
        for name, result in zip(names, (ours, theirs), strict=True)
        for message in result.messages
    ]
    tables = {
        "Differences": Table(("setting", *names), cells),
        "In common": Table(("setting", "value"), [row[:2] for row in rows if row not in differing]),
        "Verdicts": Table(("entry", "says"), said),
    }
    filled = {title: table for title, table in tables.items() if table.rows}
    how = f"They differ in: {', '.join(row[0] for row in differing)}."
    verdict = Message(Tone.PLAIN, f"{both}, overlaid.", how if differing else "No setting differs.")
    facts = [
        (name, f"{e.experiment}, {e.settings}") for name, e in zip(names, (one, other), strict=True)
    ]
    simulated = ours.simulated if ours.simulated == theirs.simulated else None
    engine = ours.engine if ours.engine == theirs.engine else None
    return StoredResult([verdict, *remarks], filled, figures, facts, simulated, engine)


def _settings(entry: Entry, result: StoredResult) -> dict[str, str]:
    facts = {name: text for name, text in result.facts if name not in _NO_SETTINGS}
    image = {name: text[:16] for name, text in result.origin if name == "image hash"}
    return {"kind": entry.kind, "options": entry.settings} | facts | image


def _own_part(ours: str, theirs: str) -> str:
    """Such as the one parameter of many in which they differ."""
    others = _BETWEEN_PARTS.split(theirs)
    own = [part for part in _BETWEEN_PARTS.split(ours) if part not in others]
    return ", ".join(own) if own or sorted(others) != sorted(_BETWEEN_PARTS.split(ours)) else ours


def _pairs(
    ours: Mapping[str, Figure], theirs: Mapping[str, Figure]
) -> Iterator[tuple[str, Figure, Figure]]:
    """By title. If none is shared, the first two that fit, as with windows of different names."""
    if shared := [title for title in ours if title in theirs]:
        yield from ((title, ours[title], theirs[title]) for title in shared)
        return
    pairs = [(f"{a} and {b}", ours[a], theirs[b]) for a in ours for b in theirs]
    yield next((pair for pair in pairs if not _obstacle(*pair[1:])), pairs[0])


def _obstacle(one: Figure, other: Figure) -> str | None:
    """A board's cycles compare with a simulator's. Its volts and bit flips differ in their unit."""

    def meaning(axis: Axis) -> tuple[str, bool]:
        return _ORIGIN.sub("", axis.caption), bool(axis.categories)

    for ours, theirs in (one.y, other.y), (one.x, other.x):
        if meaning(ours) != meaning(theirs):
            named = [f"“{axis.caption or 'Cells'}”" for axis in (ours, theirs)]
            return f"One has the axis {named[0]}, and the other {named[1]}."
    if (one.clock is None) != (other.clock is None):
        return "Only one of them says in which cycles its samples lie."
    return None


def _joined(one: Figure, other: Figure, names: tuple[str, str]) -> Figure:
    named = list(zip(names, (one, other), strict=True))
    # Bars over the same name become neighbours.
    places = [
        (category, name)
        for category in dict.fromkeys([*one.x.categories, *other.x.categories])
        for name, figure in named
        if category in figure.x.categories
    ]
    place_of = {place: at for at, place in enumerate(places)}
    in_cycles = len({each.clock and replace(each.clock, hz=0) for each in (one, other)}) > 1
    bars_meet, origins_differ = _bars_meet(one, other), _origin(one) != _origin(other)

    def moved(series: Series, name: str, figure: Figure) -> Series:
        origin = _origin(figure) * origins_differ
        width = [f"in {series.bar_width:,g} {figure.x.unit}"] * (series.bar_width != 1)
        series = replace(series, name=" ".join([name, series.name, *width, *origin]))
        if in_cycles and figure.clock:
            return replace(series, x=list(map(figure.clock.cycle_at, series.x)))
        if not places:
            return replace(series, style="points") if bars_meet else series
        at = [place_of[figure.x.categories[int(x)], name] for x in series.x]
        order = sorted(range(len(at)), key=at.__getitem__)
        y, labels = [series.y[n] for n in order], [series.labels[n] for n in order if series.labels]
        return replace(series, x=sorted(at), y=y, labels=labels)

    series = [moved(each, name, figure) for name, figure in named for each in figure.series]
    series.sort(key=lambda each: each.style == "levels")
    categories = [f"{category} {name}" for category, name in places]
    captions = [f"{name} {figure.caption}" for name, figure in named if figure.caption]
    x = replace(_common(one.x, other.x), categories=categories)
    return Figure(
        f"overlay-{one.name}",
        replace(CYCLES, whole=False) if in_cycles else x,
        _common(one.y, other.y),
        series,
        one.caption if one.caption == other.caption else "; ".join(captions),
        one.clock if one.clock == other.clock else None,
    )


def _origin(figure: Figure) -> list[str]:
    return _ORIGIN.findall(f"{figure.y.caption} {figure.x.caption}".lower())[:1]


def _common(one: Axis, other: Axis) -> Axis:
    """It names both origins, if they differ."""
    origins = " and ".join(dict.fromkeys(_ORIGIN.findall(one.caption + other.caption.lower())))
    if one.caption == other.caption:
        return replace(one, logarithmic=one.logarithmic and other.logarithmic)
    return replace(one, title=_ORIGIN.sub(origins, one.title), unit=_ORIGIN.sub(origins, one.unit))


def _bars_meet(*figures: Figure) -> bool:
    """Whether one histogram would hide a part of the other."""
    bars = [each for figure in figures for each in figure.series if each.style == "bars"]
    starts = [each.x[0] - each.bar_width / 2 for each in bars]
    return len(bars) > 1 and max(starts) < min(each.x[-1] + each.bar_width / 2 for each in bars)
