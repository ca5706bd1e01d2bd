"""Standard output while jobs run. An experiment's reference may print, and that goes to the log."""

from __future__ import annotations

import io
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TextIO

_MAX_LINES = 1000  # more would bury the window in events


class _Lines:
    """What one job prints. It passes on whole lines."""

    def __init__(self, on_line: Callable[[str], None]) -> None:
        self._on_line = on_line
        self._pending, self._room = "", _MAX_LINES

    def add(self, text: str) -> None:
        if self._room >= 0:
            *lines, self._pending = (self._pending + text).split("\n")
            for line in lines[: self._room + 1]:
                self._on_line(line if self._room else "Further printed lines are left out.")
                self._room -= 1

    def end(self) -> None:
        self.add("\n" * bool(self._pending))


class _SharedOutput(io.StringIO):
    """Jobs end in any order, so they cannot each put back the sys.stdout that they found."""

    def __init__(self) -> None:
        super().__init__()
        self._lock = threading.RLock()
        self._jobs: dict[int, _Lines] = {}
        self._replaced: TextIO = sys.stdout

    def write(self, text: str) -> int:
        with self._lock:
            # A sweep calls references on threads of its own, and is always the latest job.
            latest = next(reversed(self._jobs.values()), None)
            if lines := self._jobs.get(threading.get_ident(), latest):
                lines.add(text)
        return len(text)

    @contextmanager
    def passed_to(self, on_line: Callable[[str], None]) -> Iterator[None]:
        with self._lock:
            if not self._jobs:
                self._replaced, sys.stdout = sys.stdout, self
            self._jobs[threading.get_ident()] = _Lines(on_line)
        try:
            yield
        finally:
            with self._lock:
                self._jobs.pop(threading.get_ident()).end()
                if not self._jobs:
                    sys.stdout = self._replaced


printing_to = _SharedOutput().passed_to
"""For a job's thread: within it, each line that is printed goes to a function."""
