"""One user a board. The claim is a file lock, so it ends with its process, however that ends."""

from __future__ import annotations

import fcntl
import json
import time
from pathlib import Path
from typing import TextIO

from ibexlab.base.errors import TargetError

_HANDOVER_SECONDS = 1.0  # for an agent that is just ending


def claim(path: Path, who: str) -> TextIO:
    """The board is `who`'s for as long as the returned file is open."""
    path.parent.mkdir(parents=True, exist_ok=True)
    lock = path.open("a+", encoding="utf-8")
    deadline = time.monotonic() + _HANDOVER_SECONDS
    while not _try_lock(lock):
        if time.monotonic() > deadline:
            lock.close()
            raise TargetError(
                f"The board is in use by {_holder(path)}.",
                "It is free again when they disconnect. Meanwhile, --target sim gives the same "
                "outputs and cycle counts.",
            )
        time.sleep(0.05)
    lock.truncate(0)
    # The board has no battery clock, so its time of day may be anything.
    json.dump({"who": who, "since": time.monotonic()}, lock)
    lock.flush()
    return lock


def _try_lock(file: TextIO) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _holder(path: Path) -> str:
    try:
        holder = json.loads(path.read_text(encoding="utf-8"))
    except ValueError:  # not written yet
        return "someone who has just connected"
    return f"{holder['who']}, who connected {(time.monotonic() - holder['since']) / 60:.0f} min ago"
