"""What has become of a campaign's folder. It is read without Zarr, since every launch asks."""

from __future__ import annotations

import fcntl
import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from ibexlab.base import files, limits
from ibexlab.base.errors import InputError

_ARRAYS = "traces", "lengths", "marks", "fixed", "cycles", "run_seeds"
_UNREADABLE = InputError, ValueError, LookupError, TypeError, ArithmeticError, RecursionError


@dataclass(frozen=True)
class FolderState:
    status: Literal["complete", "interrupted", "capturing", "missing", "damaged"]
    rows: int = 0
    planned: int = 0
    damage: str | None = None
    """What is wrong with a damaged one, and the remedy."""


def identity_of(attributes: Mapping[str, Any]) -> str:
    """What stays the same when a campaign grows or moves."""
    return " ".join(str(attributes.get(key)) for key in ("created", "salt", "files_hash"))


def state_of(folder: Path, identity: str) -> FolderState:
    """A folder that has lost its traces, or now holds another campaign, counts as missing."""
    try:
        attributes = _metadata(folder)["attributes"]
        rows, planned = int(attributes["rows"]), int(attributes["planned"])
    except _UNREADABLE:
        return FolderState("missing")
    if identity_of(attributes) != identity or not os.path.isdir(folder / "traces"):  # noqa: PTH112
        return FolderState("missing")
    if lost := _lost_file(folder, rows, attributes):
        damage = f"{folder / lost} is missing, empty or unreadable. Restore it from a copy."
        return FolderState("damaged", rows, planned, damage)
    if rows >= planned:
        return FolderState("complete", rows, planned)
    return FolderState("capturing" if _has_writer(folder) else "interrupted", rows, planned)


def _metadata(folder: Path) -> Any:
    return json.loads(files.read_bytes(folder / "zarr.json", limits.LIBRARY_ENTRY.most))


def _lost_file(folder: Path, rows: int, attributes: Mapping[str, Any]) -> str | None:
    """What a copy that broke off leaves. Only reading the traces checks their content."""
    for name in _ARRAYS:
        file = f"{name}/zarr.json"
        try:
            height, *width = _metadata(folder / name)["chunk_grid"]["configuration"]["chunk_shape"]
            if width and (not attributes.get("shortest") or attributes.get("faults", 0) >= height):
                continue  # rows without a sample need no file
            for index in range(-(-rows // height)):
                file = f"{name}/c/{index}{'/0' * len(width)}"
                if not (folder / file).stat().st_size:
                    return file
        except (OSError, *_UNREADABLE):
            return file
    return None


def _has_writer(folder: Path) -> bool:
    """A capture holds the lock of the campaign's log for as long as its process lives."""
    try:
        if (log := folder / "events.log").is_file():
            with log.open("rb") as stream:
                fcntl.flock(stream, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False
