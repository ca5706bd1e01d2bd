"""The local history of runs, and the cells of sweeps that have not finished."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from ibexlab.base import cache
from ibexlab.base.database import Database, storable
from ibexlab.base.errors import ToolError
from ibexlab.base.progress import Progress
from ibexlab.experiment.experiment import Configuration
from ibexlab.measure.result import Change, RunResult
from ibexlab.toolchain.program import Program

_MIGRATIONS = (
    (
        """CREATE TABLE runs (
            id INTEGER PRIMARY KEY,
            time TEXT NOT NULL,
            experiment TEXT NOT NULL,
            setting TEXT NOT NULL,
            image_hash TEXT NOT NULL,
            comparable INTEGER NOT NULL,
            details TEXT NOT NULL
        )""",
        "CREATE INDEX runs_by_setting ON runs (experiment, setting)",
        "CREATE TABLE pending_cells (key TEXT PRIMARY KEY, details TEXT NOT NULL)",
    ),
)
SCHEMA_VERSION = len(_MIGRATIONS)

_MAX_OUTPUT_KEPT = 1 << 16


class HistoryError(ToolError):
    pass


class _Origin(BaseModel, defer_build=True):
    experiment: str
    parameters: dict[str, str]
    flags: list[str]
    core: str
    image_hash: str
    target: str
    simulated: bool
    seed: int


class _Listed(BaseModel, defer_build=True):
    """What is needed of a stored run to list it, and to take its settings."""

    time: datetime
    status: str
    match: bool | None
    cycles: int | None
    code_bytes: int
    data_bytes: int
    inputs: dict[str, str]
    provenance: _Origin


@dataclass(frozen=True)
class Entry:
    id: int
    time: str
    experiment: str
    details: dict[str, Any]
    """The run as `run --json` gives it, with its inputs, extra flags and sizes."""

    @property
    def status(self) -> str:
        """The run's, or "mismatch" if it ended well with the wrong output."""
        status = str(self.details["status"])
        return "mismatch" if status == "ok" and self.details["match"] is False else status

    def to_json(self) -> dict[str, Any]:
        return {"id": self.id, "time": self.time, "experiment": self.experiment, **self.details}


_DATABASE = Database("history", _MIGRATIONS, HistoryError)
_transaction = _DATABASE.transaction


def database_path() -> Path:
    return _DATABASE.path


def remember(
    result: RunResult, configuration: Configuration, program: Program, progress: Progress
) -> RunResult:
    """Store a run, and return it with the change since the previous build.

    A history that cannot be used costs a note, never the result.
    """
    experiment, origin = storable(configuration.experiment.path), result.provenance
    # Counts compare only between runs that differ in nothing but the build.
    same = [json.dumps(origin.parameters), origin.core, str(result.run_seed), str(result.runs)]
    same += [origin.rng] * (origin.rng != "seeded")  # so that older entries keep their setting
    setting = cache.digest([*same, *result.inputs.values()])
    comparable = result.passed and result.cycles is not None and result.runs == 1
    details = result.to_json() | {
        "inputs": {name: value.hex() for name, value in result.inputs.items()},
        "extra_flags": configuration.extra_flags,
        "chosen_compiler": configuration.settings.compiler,
        "code_bytes": program.code_bytes,
        "data_bytes": program.data_bytes,
    }
    if len(result.output) > _MAX_OUTPUT_KEPT:
        details |= {"output": None, "fields": None, "expected": None}
    now = datetime.now(UTC).isoformat(timespec="seconds")
    try:
        with _transaction() as database:
            previous = database.execute(
                "SELECT time, details FROM runs WHERE experiment = ? AND setting = ? "
                "AND image_hash != ? AND comparable ORDER BY id DESC LIMIT 1",
                (experiment, setting, origin.image_hash),
            ).fetchone()
            database.execute(
                "INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?, ?)",
                (now, experiment, setting, origin.image_hash, comparable, json.dumps(details)),
            )
    except HistoryError as error:
        progress.note(f"{error.cause} This run is not kept. {error.remedy}")
        return result
    if not (previous and comparable):
        return result
    try:
        return replace(result, change=_change(details, previous[0], json.loads(previous[1])))
    except (ValueError, LookupError, TypeError):  # a damaged entry, which later runs supersede
        return result


def _change(now: dict[str, Any], since: str, before: dict[str, Any]) -> Change:
    earlier = {window["name"]: window["cycles"] for window in before["windows"]}
    windows = {
        window["name"]: window["cycles"] - earlier[window["name"]]
        for window in now["windows"]
        if window["name"] in earlier
    }
    cycles, code, data = (now[key] - before[key] for key in ("cycles", "code_bytes", "data_bytes"))
    return Change(since, cycles, windows, code, data)


def recent(experiment: Path | None = None, limit: int = 20) -> list[Entry]:
    """The latest runs, newest first."""
    with _transaction(writes=False) as database:
        rows = database.execute(
            "SELECT id, time, experiment, details FROM runs "
            "WHERE :path IS NULL OR experiment = :path ORDER BY id DESC LIMIT :limit",
            {"path": experiment and storable(experiment), "limit": limit},
        )
        return [_entry(*row) for row in rows]


def _entry(number: int, time: str, experiment: str, text: str) -> Entry:
    try:
        details = json.loads(text)
        _Listed.model_validate({**details, "time": time})
    except (ValueError, TypeError) as error:
        why = "it is not a record of a run"
        if isinstance(error, ValidationError):
            why = f"its {'.'.join(map(str, error.errors()[0]['loc']))} is missing or wrong"
        raise HistoryError(
            f"Run {number} of the history in {database_path()} is damaged: {why}.",
            f"Remove it with SQLite (DELETE FROM runs WHERE id = {number}), or move the file "
            "aside to start a new one.",
        ) from error
    return Entry(number, time, experiment, details)


def save_cell(key: str, details: dict[str, Any]) -> None:
    with _transaction() as database:
        database.execute("REPLACE INTO pending_cells VALUES (?, ?)", (key, json.dumps(details)))


def saved_cell(key: str) -> dict[str, Any] | None:
    with _transaction(writes=False) as database:
        row = database.execute("SELECT details FROM pending_cells WHERE key = ?", (key,)).fetchone()
        return json.loads(row[0]) if row else None


def forget_cells(keys: Iterable[str]) -> None:
    with _transaction() as database:
        database.executemany("DELETE FROM pending_cells WHERE key = ?", [(key,) for key in keys])
