"""An entry: what was kept of a result, and what holds of it today."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from pydantic import AwareDatetime, BaseModel

from ibexlab.base import cache
from ibexlab.base.presentation import Message, Table, Text, Tone, count, number
from ibexlab.library.description import StoredResult, ToneName
from ibexlab.library.folders import FolderState

CAMPAIGN = "campaign"
FOLDER, NEW_FOLDER, TRACES = "{campaign}", "{new}", "{traces}"
"""What a kept command has where the campaign's folder, a new one, and its size belong."""
NO_COMMAND = "No command is known that repeats it."


class Summary(BaseModel, defer_build=True):
    """All that is kept of a result besides its description. See docs/file-formats.md."""

    time: AwareDatetime
    kind: str
    experiment: str
    settings: str
    tone: ToneName
    verdict: str
    figures: int
    command: list[str] | None
    files: list[str] = []
    files_hash: str | None = None
    folder: str | None = None
    traces: int | None = None
    planned: int | None = None
    resume: list[str] | None = None


def hash_of(files: Sequence[str]) -> str | None:
    try:
        readable = all(Path(file).is_file() for file in files)  # a pipe would never end
        return cache.digest_files(map(Path, files)) if readable else None
    except (OSError, ValueError):
        return None


@dataclass(frozen=True)
class Entry:
    """A result in the library.

    Args:
        id: Its number, which is never used again.
        note: Yours.
        summary: What was kept. None if that cannot be read.
        trouble: Why it cannot.
        campaign: For an analysis, the entry of its campaign.
        state: For a campaign or an analysis, what has become of the folder.
    """

    id: int
    note: str
    summary: Summary | None = field(repr=False)
    trouble: Message | None = field(default=None, repr=False)
    campaign: Entry | None = field(default=None, repr=False)
    state: FolderState | None = None

    @property
    def kind(self) -> str:
        """One of "campaign", "sweep", "timing", an analysis such as "ttest", and "unreadable"."""
        return self.summary.kind if self.summary else "unreadable"

    @property
    def experiment(self) -> str:
        return self.summary.experiment if self.summary else ""

    @property
    def settings(self) -> str:
        """Those that are not at their defaults, in a line."""
        return self.summary.settings if self.summary else ""

    @property
    def date(self) -> str:
        """In local time."""
        return f"{self.summary.time.astimezone():%Y-%m-%d %H:%M}" if self.summary else ""

    @property
    def title(self) -> str:
        return f"#{self.id} {self.kind}" + f" of {self.experiment}" * bool(self.experiment)

    @property
    def folder(self) -> Path | None:
        """Where its campaign is, or was."""
        summary = (self.campaign or self).summary
        return Path(summary.folder) if summary and summary.folder else None

    @property
    def missing(self) -> bool:
        return self.state is not None and self.state.status == "missing"

    @property
    def current(self) -> bool:
        """False if its campaign has changed, gone or been damaged since the verdict was reached."""
        kept, now = self.summary, self.state
        if kept is None or now is None:
            return kept is not None
        same_plan = kept.kind != CAMPAIGN or kept.planned == now.planned
        return not (self.missing or now.damage) and kept.traces == now.rows and same_plan

    @property
    def verdict(self) -> Message:
        """Its headline as long as that holds, and else what has happened."""
        if (kept := self.summary) is None:
            assert self.trouble is not None
            return self.trouble
        return self._news() or Message(Tone[kept.tone.upper()], kept.verdict)

    def _news(self) -> Message | None:
        kept, now = self.summary, self.state
        if kept is None or now is None:
            return None
        if self.missing:
            where = f"It is no longer in {self.folder}."
            return Message(Tone.WARNING, "The campaign was moved or deleted.", where)
        if now.damage:
            return Message(Tone.BAD, "The campaign is damaged.", now.damage)
        size = f"{now.rows:,} of {count(now.planned, 'trace')}"
        if kept.kind != CAMPAIGN:
            grown = f"Out of date: the campaign now has {count(now.rows, 'trace')}."
            return None if self.current else Message(Tone.WARNING, grown, "Analyse it again.")
        if now.status == "capturing":
            return Message(Tone.PLAIN, f"Being captured: {size} so far.")
        if now.status == "interrupted" and not (self.current and kept.tone == "bad"):
            return Message(Tone.WARNING, f"Interrupted after {size}.")
        unread = f"{count(now.rows, 'trace')}, with no verdict of their own."
        return None if self.current else Message(Tone.PLAIN, unread, "Analyse them for one.")

    def as_of_today(self, stored: StoredResult) -> StoredResult:
        """`stored`, in which nothing that may have ceased to hold looks as if it still did."""
        messages, kept = list(stored.messages), self.summary
        if (news := self._news()) and self.current:
            messages[0] = news
        elif news and kept:
            then = f"When it had {count(kept.traces or 0, 'trace')}:"
            earlier = [Message(Tone.QUIET, then, each) for each in messages]
            messages = [news, *earlier * (kept.traces is not None)]
        if kept and kept.files and (kept.files_hash or "") != hash_of(kept.files):
            cause = "Its sources or input files have changed since, or are gone."
            effect = "The result is of the earlier ones, so its command may give another."
            messages.insert(1, Message(Tone.WARNING, cause, effect))
        facts = [(n, str(self.folder) if n == CAMPAIGN else text) for n, text in stored.facts]
        return replace(stored, messages=messages, facts=facts)

    @property
    def commands(self) -> list[str]:
        """The lines that repeat it in a POSIX shell, in any folder. None do if this is empty.

        They overwrite nothing: traces are captured into a new folder, `repeat-N`.
        """
        if self.summary is None:
            return []
        steps = [(self.summary.command, self.folder)]
        new, traces = f"repeat-{self.id}", self.summary.traces
        if self.campaign and self.campaign.summary and not self.current:
            steps = [(self.campaign.summary.command, self.folder), (steps[0][0], Path(new))]
        elif self.kind == CAMPAIGN and self.state and not self.missing:
            traces = self.state.rows or self.state.planned
        reads_the_folder = any(word.startswith(f"{FOLDER}/") for word in steps[0][0] or ())
        if any(words is None for words, _ in steps) or (self.missing and reads_the_folder):
            return []
        values = {NEW_FOLDER: new, TRACES: str(traces or self.summary.planned)}
        return [_line(words or [], folder, values) for words, folder in steps]

    @property
    def resume_command(self) -> str | None:
        """For a campaign that lacks traces, and that no process is capturing."""
        words = self.summary and self.summary.resume
        lacks = self.state and self.state.status == "interrupted"
        return _line(words, self.folder, {}) if words and lacks else None

    def to_json(self) -> dict[str, Any]:
        """A row of `ibexlab library --json`."""
        plain = "id", "kind", "experiment", "settings", "verdict", "current", "note", "commands"
        return {name: getattr(self, name) for name in plain} | {
            "time": self.summary and self.summary.time.isoformat(),
            "campaign": self.campaign and self.campaign.id,
            "folder": self.folder and str(self.folder),
            "state": self.state and self.state.status,
            "resume": self.resume_command,
        }


def _line(words: Sequence[str], folder: Path | None, values: dict[str, str]) -> str:
    def filled() -> Iterator[str]:
        for word in words:
            inside = word.removeprefix(FOLDER)
            yield values.get(word, word) if inside == word else f"{folder}{inside}"

    return shlex.join(["ibexlab", *filled()])


def listing(entries: Sequence[Entry]) -> Table:
    def row(each: Entry) -> list[object]:
        kind = each.kind + (f" of #{each.campaign.id}" if each.campaign else "")
        verdict = Text(each.verdict.headline, each.verdict.tone)
        what = [each.date, kind, each.experiment, each.settings]
        return [number(each.id, "d"), *what, verdict, " ".join(each.note.split())]

    headings = "#", "date", "kind", "experiment", "settings", "verdict", "note"
    return Table(headings, list(map(row, entries)))


def matching(entries: Sequence[Entry], text: str) -> list[Entry]:
    """Those whose row, or whose folder, has each word of `text` in any letter case."""
    words = text.casefold().split()
    rows = zip(entries, listing(entries).rows, strict=True)
    texts = ((e, " ".join(map(str, [*row, e.folder or ""])).casefold()) for e, row in rows)
    return [each for each, said in texts if all(word in said for word in words)]
