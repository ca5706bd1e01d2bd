"""Finding a text in all of the experiment's files."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from ibexlab.base.presentation import count
from ibexlab.gui.editor.project import Project, Spot

MOST_LINES = 2000
_CONTEXT, _SHOWN = 40, 160


class Hit(NamedTuple):
    spot: Spot
    excerpt: str
    is_built: bool


@dataclass
class Hits:
    found: list[Hit] = field(default_factory=list)
    summary: str = ""


@dataclass(frozen=True)
class Query:
    text: str
    match_case: bool = False
    whole_word: bool = False
    only_built: bool = False

    def search(self, project: Project) -> Hits:
        """The first match in each line. The files of the present build come first."""
        form = r"(?<!\w){}(?!\w)" if self.whole_word else "{}"
        case = re.NOFLAG if self.match_case else re.IGNORECASE
        pattern = re.compile(form.format(re.escape(self.text)), case)
        found, unread = list[Hit](), 0
        for file in sorted(project.own_files, key=project.leaves_out):
            if self.only_built and project.leaves_out(file):
                continue
            text = project.text(file)
            unread += text is None
            if text and pattern.search(text):
                matches = enumerate(map(pattern.search, text.split("\n")), 1)
                spots = (Spot(file, line, m.start(), len(m[0])) for line, m in matches if m)
                hits = _hits(project, text, spots)
                found += [hit for hit in hits if hit.is_built or not self.only_built]
            if len(found) > MOST_LINES:
                return Hits(found[:MOST_LINES], f"Only the first {MOST_LINES:,} lines are listed.")
        files = count(len({hit.spot.file for hit in found}), "file")
        summary = f"{count(len(found), 'line')} in {files}." if found else "Not found."
        if unread:
            summary += f" {count(unread, 'file')} not searched: too large, or not text."
        return Hits(found, summary)


def as_hits(project: Project, spots: Iterable[Spot], summary: str) -> Hits:
    found = (_hits(project, project.text(spot.file) or "", [spot]) for spot in spots)
    return Hits([hit for hits in found for hit in hits], summary)


def _hits(project: Project, text: str, spots: Iterable[Spot]) -> list[Hit]:
    """All the spots are in the one file that has this text."""
    if not (spots := list(spots)[: MOST_LINES + 1]):
        return []
    file, lines = spots[0].file, text.split("\n")
    skipped = project.extent.skipped(file.resolve(), text) if project.extent else []
    is_read = not project.leaves_out(file)
    hits = []
    for spot in spots:
        start = max(spot.column - _CONTEXT, 0)
        excerpt = "…" * bool(start) + lines[min(spot.line, len(lines)) - 1][start : start + _SHOWN]
        is_built = is_read and not any(first <= spot.line <= last for first, last in skipped)
        hits.append(Hit(spot, " ".join(excerpt.split()), is_built))
    return hits
