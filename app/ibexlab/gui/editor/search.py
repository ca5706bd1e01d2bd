"""Finding a text in all of the experiment's files."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ibexlab.base.presentation import count
from ibexlab.gui.editor.project import Project, Spot

MOST_LINES = 2000
_CONTEXT, _SHOWN = 40, 160


class Occurrence(NamedTuple):
    spot: Spot
    excerpt: str
    is_built: bool


@dataclass
class Hits:
    found: list[Occurrence] = field(default_factory=list)
    summary: str = ""


@dataclass(frozen=True)
class Query:
    pattern: re.Pattern[str]
    """If it has a group, a jump selects only that."""
    only_built: bool = False
    title: str = ""
    """Of one that the user has not typed."""

    @classmethod
    def typed(cls, text: str, *, match_case: bool, whole_word: bool) -> Query:
        form = r"(?<!\w){}(?!\w)" if whole_word else "{}"
        return cls(re.compile(form.format(re.escape(text)), 0 if match_case else re.IGNORECASE))

    def search(self, project: Project) -> Hits:
        """The first match in each line. The files of the present build come first."""
        found, unread = list[Occurrence](), 0
        for file in sorted(project.own_files, key=project.leaves_out):
            if self.only_built and project.leaves_out(file):
                continue
            text = project.text(file)
            unread += text is None
            if text and self.pattern.search(text):
                matches = enumerate(map(self.pattern.search, text.split("\n")), 1)
                spots = (_spot(file, line, match) for line, match in matches if match)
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


def _spot(file: Path, line: int, match: re.Match[str]) -> Spot:
    start, end = match.span(match.lastindex or 0)
    return Spot(file, line, start, end - start)


def _hits(project: Project, text: str, spots: Iterable[Spot]) -> list[Occurrence]:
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
        hits.append(Occurrence(spot, " ".join(excerpt.split()), is_built))
    return hits
