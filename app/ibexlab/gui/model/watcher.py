"""Noticing what other programs do to files.

Files are polled: unlike change notifications, that survives editors that save by renaming, and
works in network folders and in those that a virtual machine shares with its host.
"""

from __future__ import annotations

import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from ibexlab.base.errors import InputError
from ibexlab.experiment.sources import walk

_PAUSE_SECONDS = 0.3
_PAUSE_PER_SCAN = 20  # a huge folder is polled less often, to cost at most 5 % of a core

_Stamp = tuple[int, int, int] | None


def _stamp(path: Path) -> _Stamp:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


def _files(root: Path) -> list[Path]:
    found: list[Path] = []
    with suppress(InputError):  # too many files: a build explains that
        found.extend(file for file in walk(root) if file.parent.name != "__pycache__")
    return found


@dataclass
class _Watch:
    root: Path
    followed: dict[Path, _Stamp] = field(default_factory=dict)
    files: list[Path] | None = None
    stamps: dict[Path, _Stamp] = field(default_factory=dict)


class Watcher(QObject):
    """Both signals carry the root that they are about, since another may be open by then."""

    listed = Signal(object, object)
    """The files below the root: at first, and when one comes or goes."""
    changed = Signal(object, object)
    """The set of files that were written, made or removed."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._watch: _Watch | None = None
        self._scanning = threading.Lock()
        self._wake = threading.Event()
        self._closed = False
        self._thread = threading.Thread(target=self._poll, name="Watcher", daemon=True)
        self._thread.start()

    def watch(self, root: Path) -> None:
        self._watch = _Watch(root)
        self._wake.set()

    def follow(self, paths: Iterable[Path]) -> None:
        """Also watch these files, wherever they are, until the next `watch`."""
        if watch := self._watch:
            new = {path: _stamp(path) for path in paths if path not in watch.followed}
            watch.followed = watch.followed | new  # replaced whole: a scan may be reading it

    def scan(self) -> None:
        """Look now. On return, the signals for all changes so far are on their way."""
        with self._scanning:
            if not (watch := self._watch):
                return
            files, followed = _files(watch.root), watch.followed
            stamps = {path: _stamp(path) for path in [*files, *followed]}
            before = (stamps if watch.files is None else {}) | followed | watch.stamps
            changed = {path for path in stamps | before if stamps.get(path) != before.get(path)}
            if files != watch.files:
                self.listed.emit(watch.root, tuple(files))
            watch.files, watch.stamps = files, stamps
            if changed:
                self.changed.emit(watch.root, frozenset(changed))

    def close(self) -> None:
        self._closed = True
        self._wake.set()
        self._thread.join()

    def _poll(self) -> None:
        while not self._closed:
            started = time.monotonic()
            self.scan()
            self._wake.wait(max(_PAUSE_SECONDS, _PAUSE_PER_SCAN * (time.monotonic() - started)))
            self._wake.clear()
