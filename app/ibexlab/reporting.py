"""Entries as one HTML file, which needs no other and runs no script."""

from __future__ import annotations

import base64
import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from html import escape
from numbers import Integral

from ibexlab.base import charts, files, limits
from ibexlab.base.arguments import as_path, or_default, several
from ibexlab.base.errors import InputError
from ibexlab.base.presentation import Facts, Table, Text, Tone, as_html
from ibexlab.base.progress import Progress
from ibexlab.library import overlaying, store
from ibexlab.library.description import StoredResult
from ibexlab.library.entry import NO_COMMAND, Entry
from ibexlab.version import VERSION

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_STYLE = """
body { font: 15px/1.45 sans-serif; color: #1c2128; background: #fff }
body { max-width: 60em; margin: 2em auto; padding: 0 1em }
h2 { margin-top: 2em; border-bottom: 1px solid #d0d7de }
h3 { font-size: 1em; margin: 1.5em 0 .4em }
table { border-collapse: collapse; font-size: 13px }
th, td { padding: 2px 10px; border-bottom: 1px solid #e6e9ed; vertical-align: top }
th { white-space: nowrap !important }
.verdict { font-size: 1.1em; font-weight: bold }
.table { overflow: auto; max-height: 40em }
img { max-width: 100%; zoom: 1.15 }
pre, blockquote { background: #f4f6f8; margin: 0; padding: .6em 1em }
pre, blockquote { white-space: pre-wrap; overflow-wrap: anywhere }
@media print { .table { max-height: none } h3 { break-after: avoid } }
"""


def report(
    ids: int | Sequence[int],
    file: str | os.PathLike[str],
    *,
    overlay: bool = False,
    progress: Progress | None = None,
) -> list[Entry]:
    """Write one HTML file with the figures, tables, provenance and commands of some entries.

    It returns those that it has: a campaign brings its analyses, and an analysis its campaign.
    Each campaign is read once, so that no verdict stands for traces that are damaged.

    Args:
        ids: The entries' numbers, in the order of the report.
        file: It ends in .html.
        overlay: Whether to begin with the overlay of the entries, which must be two.
        progress: Gets the steps of the work, and can cancel it.
    """
    path, progress = as_path("file", file), or_default("progress", progress, Progress)
    numbers = list(dict.fromkeys(several("ids", ids, Integral)))
    limits.REPORTED_ENTRIES.check(len(numbers))
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"Cannot save a report as {path.name}.", "End it in .html.")
    if overlay and len(numbers) != 2:
        raise InputError("An overlay is of two entries.", "Choose two.")
    files.require_writable(path)
    entries = list({each.id: each for number in numbers for each in _family(number)}.values())
    limits.REPORTED_ENTRIES.check(len(entries))

    if overlay:  # before the traces are read, which may take minutes
        overlaying.overlay(*numbers)
    checked = _with_damage(entries, progress)

    title = escape(", ".join(dict.fromkeys(each.experiment for each in entries)) or "Results")
    parts = [
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{title}: Ibex Lab report</title><style>{_STYLE}</style></head><body>",
        f"<h1>{title}</h1><p>Written by Ibex Lab {VERSION} on {datetime.now(UTC):%Y-%m-%d}.</p>",
    ]
    if len(entries) > 1:
        parts += ["<ul>", *map(_link_to, checked.values()), "</ul>"]
    if overlay:
        both = overlaying.overlay_of(*(checked[number] for number in numbers))
        parts += ["<h2>Overlay</h2>", *_result(replace(both, facts=()))]
    for done, entry in enumerate(checked.values()):
        progress.step("Writing the report", done, len(entries))
        progress.check()
        parts += _entry(entry)
    files.write_bytes(path, "\n".join([*parts, "</body></html>\n"]).encode(errors="replace"))
    return list(checked.values())


def _family(id: int) -> list[Entry]:
    entry = store.get(id)
    return [entry.campaign, entry] if entry.campaign else [entry, *store.analyses_of(entry.id)]


def _with_damage(entries: Sequence[Entry], progress: Progress) -> dict[int, Entry]:
    """By number. A listing sees only whether a campaign's files are there, and this reads them."""
    checked: dict[int, Entry] = {}
    for entry in entries:
        state = checked[entry.campaign.id].state if entry.campaign else entry.state
        if state and entry.folder and not (entry.campaign or entry.missing or state.damage):
            from ibexlab.traces.keeping import damage_of  # which loads Zarr

            if damage := damage_of(entry.folder, progress):
                state = replace(state, status="damaged", damage=str(damage))
        checked[entry.id] = replace(entry, state=state)
    return checked


def _link_to(entry: Entry) -> str:
    link = f'<a href="#entry-{entry.id}">{escape(entry.title)}</a>'
    return f"<li>{link}: {escape(entry.verdict.headline)}</li>"


def _entry(entry: Entry) -> Iterator[str]:
    result = store.result_of(entry)
    assert entry.summary is not None
    about = [f"{entry.summary.time.astimezone(UTC):%Y-%m-%d %H:%M} UTC", entry.settings]
    about += [f"on the traces of #{entry.campaign.id}"] if entry.campaign else []
    yield f'<h2 id="entry-{entry.id}">{escape(entry.title)}</h2>'
    yield as_html(Text(" · ".join(filter(None, about)), Tone.QUIET))
    if entry.note:
        yield f"<blockquote>{escape(entry.note)}</blockquote>"
    yield from _result(result)
    yield "<h3>To repeat it</h3>"
    lines = escape("\n".join(entry.commands))
    yield f"<pre>{lines}</pre>" if lines else as_html(NO_COMMAND)


def _result(result: StoredResult) -> Iterator[str]:
    verdict = result.verdict
    yield f'<div class="verdict">{as_html(Text(verdict.headline, verdict.tone))}</div>'
    yield from [as_html(verdict.detail)] * bool(verdict.detail)
    yield from map(as_html, result.remarks())
    for title, figure in result.charts.items():
        # As an image, an SVG can neither run nor load anything, nor clash with another's ids.
        svg = base64.b64encode(charts.render([figure], ".svg")).decode()
        yield f"<h3>{escape(title)}</h3>"
        yield f'<img alt="{escape(title)}" src="data:image/svg+xml;base64,{svg}">'
    tables: list[tuple[str, Table | Facts]] = list(result.listings.items())
    tables += [("Settings", Facts(result.facts)), ("Provenance", Facts(result.origin))]
    for title, table in tables:
        if table.rows:
            yield f'<h3>{escape(title)}</h3><div class="table">{as_html(table)}</div>'
