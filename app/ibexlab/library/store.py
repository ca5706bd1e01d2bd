"""The library's entries in their database. Listing them reads no description."""

from __future__ import annotations

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

from ibexlab.base import cache, limits
from ibexlab.base.arguments import as_path, require
from ibexlab.base.database import Database, storable
from ibexlab.base.errors import InputError, ToolError
from ibexlab.base.presentation import Message, Tone
from ibexlab.library.description import StoredResult, loads
from ibexlab.library.entry import Entry, Summary, matching
from ibexlab.library.folders import state_of

_MIGRATIONS = (
    (
        """CREATE TABLE entries (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            campaign INTEGER,
            identity TEXT NOT NULL,
            note TEXT NOT NULL DEFAULT '',
            offered INTEGER NOT NULL DEFAULT 1,
            summary TEXT NOT NULL,
            description TEXT NOT NULL
        )""",
        "CREATE INDEX entries_by_identity ON entries (identity)",
    ),
)
SCHEMA_VERSION = len(_MIGRATIONS)
# As bytes, so that text which is no longer UTF-8 spoils only its own entry.
_LISTED = """SELECT id, campaign, CAST(identity AS BLOB), CAST(note AS BLOB), CAST(summary AS BLOB)
    FROM entries"""
_WITH_ITS_CAMPAIGN = "id IN (:id, (SELECT campaign FROM entries WHERE id = :id))"


class LibraryError(ToolError):
    pass


DATABASE = Database("library", _MIGRATIONS, LibraryError)


def entries(find: str = "") -> list[Entry]:
    """All that the library holds, newest first. A campaign's analyses follow it.

    Args:
        find: Only those that have each of these words in their row of the list, or their folder.
    """
    require("find", find, str, "text")
    found = _select("1")

    def age(each: Entry) -> tuple[float, int]:
        return each.summary.time.timestamp() if each.summary else 0, each.id

    latest = {(each.campaign or each).id: age(each) for each in sorted(found, key=age)}
    found.sort(key=lambda e: (latest[(e.campaign or e).id], not e.campaign, age(e)), reverse=True)
    return matching(found, find) if find.strip() else found


def get(id: int) -> Entry:
    """One entry. Raises InputError if there is none.

    Args:
        id: Its number.
    """
    limits.ENTRY_NUMBER.check(id)
    for found in _select(_WITH_ITS_CAMPAIGN, id=int(id)):
        if found.id == id:
            return found
    raise _no_entry(id)


def analyses_of(id: int) -> list[Entry]:
    return [each for each in _select(":id IN (id, campaign)", id=id) if each.campaign]


def load(id: int) -> StoredResult:
    """An entry's result. If its campaign has changed or gone, the verdict says that instead.

    Args:
        id: The entry's number.
    """
    return result_of(get(id))


def result_of(entry: Entry) -> StoredResult:
    if entry.trouble:
        raise InputError(entry.trouble.headline, entry.trouble.detail)
    with DATABASE.transaction(writes=False) as database:
        query = "SELECT CAST(description AS BLOB) FROM entries WHERE id = ?"
        if (row := database.execute(query, (entry.id,)).fetchone()) is None:
            raise _no_entry(entry.id)
    try:
        return entry.as_of_today(loads(row[0]))
    except ValueError as error:
        raise InputError(f"Entry {entry.id} is damaged.", "Remove it.") from error


def interrupted() -> list[Entry]:
    """The campaigns to offer for resuming, newest first: they lack traces, and have no capture."""
    return [each for each in _select("offered AND campaign IS NULL") if each.resume_command][::-1]


def set_note(id: int, note: str) -> None:
    """Replace an entry's note.

    Args:
        id: The entry's number.
        note: Any text. An empty one removes the note.
    """
    require("note", note, str, "text")
    limits.NOTE_LENGTH.check(len(note))
    with _changing(id) as database:
        database.execute("UPDATE entries SET note = ? WHERE id = ?", (storable(note), int(id)))


def remove(id: int) -> None:
    """Forget an entry, and with a campaign its analyses. The campaign's folder stays as it is.

    Args:
        id: The entry's number.
    """
    with _changing(id) as database:
        database.execute("DELETE FROM entries WHERE ? IN (id, campaign)", (int(id),))


def stop_offering(id: int) -> None:
    """Leave a campaign out of `interrupted` for good. It can still be resumed.

    Args:
        id: Its entry's number.
    """
    with _changing(id) as database:
        database.execute("UPDATE entries SET offered = 0 WHERE id = ?", (int(id),))


def relocate(id: int, folder: str | os.PathLike[str]) -> None:
    """Say where a campaign is now. Opening, analysing or resuming it there does the same.

    Args:
        id: The number of its entry, or of one of its analyses.
        folder: Raises InputError unless it holds that very campaign.
    """
    place, entry = Path(os.path.realpath(as_path("folder", folder))), get(id)
    entry = entry.campaign or entry
    if not (entry.summary and entry.folder):
        raise InputError(f"Entry {id} is no campaign, and has no folder.")
    with _changing(entry.id) as database:
        query = "SELECT identity FROM entries WHERE id = ?"
        if state_of(place, *database.execute(query, (entry.id,)).fetchone()).status == "missing":
            cause = f"{place} does not hold the campaign of entry {entry.id}."
            raise InputError(cause, f"Give the folder that was {entry.folder}.")
        _update(database, entry.id, entry.summary.model_copy(update={"folder": str(place)}))


def add(summary: Summary, description: str, campaign: int | None = None) -> int:
    """A result that the library has already only gets the new date, and keeps its note."""
    identity = cache.digest([json.dumps([campaign, summary.command]), description])
    with DATABASE.transaction() as database:
        query = "SELECT id FROM entries WHERE identity = ?"
        if known := database.execute(query, (identity,)).fetchone():
            return _update(database, known[0], summary, description)
        return _insert(database, campaign, identity, summary, description)


def add_campaign(summary: Summary, description: str, identity: str) -> int:
    """A campaign has one entry, which follows it.

    Its result is replaced once it has grown, or by one with more figures, as after an import.
    A `summary` without `traces` has no result, and only makes the campaign known.
    """
    with DATABASE.transaction() as database:
        rows = database.execute(f"{_LISTED} WHERE identity = ?", (identity,)).fetchall()
        twins = [_entry(row) for row in rows]
        here = (each for each in twins if each.summary and each.summary.folder == summary.folder)
        # One that is still in its place is not this one, which is then a copy.
        known = next(here, None) or next((each for each in twins if each.missing), None)
        if not (known and (old := known.summary)):
            return _insert(database, None, identity, summary, description)
        same_size = (summary.traces, summary.planned) == (old.traces, old.planned)
        if summary.traces is None or (same_size and old.figures >= max(summary.figures, 1)):
            return _update(database, known.id, old.model_copy(update={"folder": summary.folder}))
        # Only the work that began it knew all of how it was made.
        begun = {name: getattr(old, name) for name in ("command", "files", "files_hash")}
        return _update(database, known.id, summary.model_copy(update=begun), description)


def _insert(
    database: sqlite3.Connection, campaign: int | None, identity: str, summary: Summary, text: str
) -> int:
    limits.LIBRARY_ENTRIES.check(database.execute("SELECT count() + 1 FROM entries").fetchone()[0])
    columns = "campaign, identity, summary, description"
    row = campaign, identity, _json(summary), text
    return database.execute(f"INSERT INTO entries ({columns}) VALUES (?,?,?,?)", row).lastrowid or 0


def _update(
    database: sqlite3.Connection, id: int, summary: Summary, description: str | None = None
) -> int:
    database.execute(
        "UPDATE entries SET summary = ?, description = coalesce(?, description) WHERE id = ?",
        (_json(summary), description, id),
    )
    return id


def _json(summary: Summary) -> str:
    """Python's JSON, unlike pydantic's, keeps a folder's name that is not valid Unicode."""
    return json.dumps(dict(summary), default=datetime.isoformat)


def _select(condition: str, **values: Any) -> list[Entry]:
    """In the order of their numbers. With an analysis, `condition` must hold for its campaign."""
    if not os.path.lexists(DATABASE.path):  # looking creates nothing
        return []
    with DATABASE.transaction(writes=False) as database:
        rows = database.execute(f"{_LISTED} WHERE {condition} ORDER BY id", values).fetchall()
    found: dict[int, Entry] = {}
    for row in rows:
        found[row[0]] = _entry(row, found.get(row[1]))
    return list(found.values())


def _entry(row: tuple[int, object, bytes, bytes, bytes], campaign: Entry | None = None) -> Entry:
    id, of, identity, raw, text = row
    note = raw.decode(errors="replace")
    try:
        summary = Summary.model_validate(json.loads(text))
        summary.time.astimezone()
    except (ValueError, OverflowError, RecursionError):
        summary = None
    if summary is None or (of is not None and not (campaign and campaign.state)):
        return Entry(id, note, None, Message(Tone.BAD, f"Entry {id} is damaged.", "Remove it."))
    state = campaign.state if campaign else None
    if summary.folder:
        state = state_of(Path(summary.folder), identity.decode(errors="replace"))
    return Entry(id, note, summary, None, campaign, state)


@contextmanager
def _changing(id: int) -> Iterator[sqlite3.Connection]:
    limits.ENTRY_NUMBER.check(id)
    with DATABASE.transaction() as database:
        database.execute("PRAGMA secure_delete = ON")  # a command may hold a key
        if not database.execute("SELECT 1 FROM entries WHERE id = ?", (int(id),)).fetchone():
            raise _no_entry(id)
        yield database


def _no_entry(id: int) -> InputError:
    return InputError(f"The library has no entry {id}.", "'ibexlab library' lists them.")
