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


@dataclass(frozen=True)
class FolderState:
    status: Literal["complete", "interrupted", "capturing", "missing"]
    rows: int = 0
    planned: int = 0


def identity_of(attributes: Mapping[str, Any]) -> str:
    """What stays the same when a campaign grows or moves."""
    return " ".join(str(attributes.get(key)) for key in ("created", "salt", "files_hash"))


def state_of(folder: Path, identity: str) -> FolderState:
    """A folder that has lost its traces, or now holds another campaign, counts as missing."""
    try:
        group = files.read_bytes(folder / "zarr.json", limits.LIBRARY_ENTRY.most)
        attributes = json.loads(group)["attributes"]
        rows, planned = int(attributes["rows"]), int(attributes["planned"])
    except (InputError, ValueError, LookupError, TypeError, OverflowError, RecursionError):
        return FolderState("missing")
    if identity_of(attributes) != identity or not os.path.isdir(folder / "traces"):  # noqa: PTH112
        return FolderState("missing")
    if rows >= planned:
        return FolderState("complete", rows, planned)
    return FolderState("capturing" if _has_writer(folder) else "interrupted", rows, planned)


def _has_writer(folder: Path) -> bool:
    """A capture holds the lock of the campaign's log for as long as its process lives."""
    try:
        if (log := folder / "events.log").is_file():
            with log.open("rb") as stream:
                fcntl.flock(stream, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False
