"""Build output, kept under the hash of everything that went into it.

An entry appears whole or not at all, so an interrupted build leaves nothing broken, and any
number of threads and processes can share the cache.
"""

from __future__ import annotations

import fcntl
import hashlib
import os
import shutil
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from ibexlab import paths
from ibexlab.errors import ToolError
from ibexlab.progress import Progress


def digest(parts: Iterable[str | bytes]) -> str:
    total = hashlib.sha256()
    for part in parts:
        content = os.fsencode(part)
        total.update(len(content).to_bytes(8, "little") + content)
    return total.hexdigest()


def digest_files(files: Iterable[Path]) -> str:
    """A hash of names and contents that does not depend on where the files are."""
    return digest(part for file in files for part in (file.name, file.read_bytes()))


def entry(
    kind: str, key: Iterable[str | bytes], make: Callable[[Path], None], progress: Progress
) -> Path:
    """The folder for `key`. If it is not there yet, `make` fills an empty one."""
    folder = paths.cache_dir() / kind / digest(key)[:24]
    if folder.is_dir():
        return folder
    partial = folder.with_suffix(".partial")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with _locked(folder.with_suffix(".lock"), progress):
            if not folder.is_dir():
                shutil.rmtree(partial, ignore_errors=True)
                partial.mkdir()
                try:
                    make(partial)
                    partial.rename(folder)
                finally:
                    shutil.rmtree(partial, ignore_errors=True)
    except OSError as error:
        raise ToolError(
            f"Cannot build in the cache at {paths.cache_dir()}: {error}.",
            "Make room there, or set IBEXLAB_CACHE to a folder that you can write to.",
        ) from error
    return folder


def folder_of(kind: str, texts: Mapping[str, str | bytes], progress: Progress) -> Path:
    """A folder that holds generated files, given by name."""

    def write(folder: Path) -> None:
        for name, text in texts.items():
            (folder / name).write_bytes(os.fsencode(text))

    return entry(kind, (part for item in texts.items() for part in item), write, progress)


@contextmanager
def _locked(path: Path, progress: Progress) -> Iterator[None]:
    with path.open("w") as lock:
        while True:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:  # someone else is building the same thing
                progress.check()
                time.sleep(0.01)
        yield
