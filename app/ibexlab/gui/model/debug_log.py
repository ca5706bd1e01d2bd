"""The latest lines of the debug log. They can hold keys, so they reach the disk only on request."""

from __future__ import annotations

import logging
import os
from collections import deque
from pathlib import Path

from ibexlab.base.errors import InputError

MAX_ENTRIES = 10_000
_MAX_CHARACTERS = 4000


class DebugLog(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self._records: deque[logging.LogRecord] = deque(maxlen=MAX_ENTRIES)

    def emit(self, record: logging.LogRecord) -> None:
        """This runs for every frame, so formatting is left until someone reads the log."""
        self._records.append(record)

    def text(self) -> str:
        return "".join(f"{self.format(each)[:_MAX_CHARACTERS]}\n" for each in self._records.copy())

    def save(self, path: Path) -> None:
        """Only the user can read the file, even one that was there before."""
        try:
            with path.open("w", encoding="utf-8", errors="backslashreplace") as file:
                os.fchmod(file.fileno(), 0o600)
                file.write(self.text())
        except OSError as error:
            raise InputError(f"Cannot write {path}: {error.strerror}.") from error
