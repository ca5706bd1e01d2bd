"""An SQLite file in the user's data folder, which several processes may use at once."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from ibexlab.base import paths
from ibexlab.base.errors import ToolError


@dataclass(frozen=True)
class Database:
    name: str
    migrations: Sequence[Sequence[str]]
    """Each takes the schema from one version to the next. Add one; never change any that exists."""
    error: type[ToolError]

    @property
    def path(self) -> Path:
        return paths.data_dir() / f"{self.name}.sqlite"

    @contextmanager
    def transaction(self, *, writes: bool = True) -> Iterator[sqlite3.Connection]:
        path = self.path
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(path, timeout=10, isolation_level=None)) as database:
                # Reading takes no write lock, so that a read-only file can still be shown.
                locks = writes or _version(database) < len(self.migrations)
                database.execute("BEGIN IMMEDIATE" if locks else "BEGIN")
                self._migrate(database)
                yield database
                database.execute("COMMIT")
        except (sqlite3.Error, OSError, json.JSONDecodeError) as error:
            cause = f"Cannot use the {self.name} in {path}: {error}."
            remedy = (
                "Move the file aside to start a new one, or set IBEXLAB_DATA to another folder."
            )
            raise self.error(cause, remedy) from error

    def _migrate(self, database: sqlite3.Connection) -> None:
        version, latest = _version(database), len(self.migrations)
        if version > latest:
            cause = f"The {self.name} in {self.path} is from a later release."
            raise self.error(cause, "Update Ibex Lab.")
        if version < latest:
            for step in self.migrations[version:]:
                for statement in step:
                    database.execute(statement)
            database.execute(f"PRAGMA user_version = {latest}")


def _version(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def storable(text: str | Path) -> str:
    """SQLite takes only valid Unicode, which a file name need not be."""
    return str(text).encode(errors="backslashreplace").decode()
