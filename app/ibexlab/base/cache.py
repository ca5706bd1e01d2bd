"""Build output, kept under the hash of everything that went into it.

An entry is a folder, KIND/HASH. It appears whole or not at all, so an interrupted build leaves
nothing broken, and any number of threads and processes can share the cache. Beside it lie
HASH.lock, which its builder holds, and HASH.seal, with the hashes of its files. The seal is
checked at every use, because a damaged program or simulator might still run, and count wrongly.
"""

from __future__ import annotations

import contextlib
import fcntl
import functools
import hashlib
import json
import math
import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from ibexlab.base import paths
from ibexlab.base.errors import ToolError
from ibexlab.base.files import sha256
from ibexlab.base.progress import Progress

_FORMAT = "sealed"
_NAME_LENGTH = 24
_PATIENCE_SECONDS = 3


def digest(parts: Iterable[str | bytes]) -> str:
    total = hashlib.sha256()
    for part in parts:
        content = _encoded(part)
        total.update(len(content).to_bytes(8, "little") + content)
    return total.hexdigest()


def _encoded(part: str | bytes) -> bytes:
    return part.encode(errors="surrogateescape") if isinstance(part, str) else part


def digest_files(files: Iterable[Path]) -> str:
    """A hash of names and contents that does not depend on where the files are."""
    return digest(part for file in files for part in (file.name, file.read_bytes()))


def entry(
    kind: str, key: Iterable[str | bytes], make: Callable[[Path], None], progress: Progress
) -> Path:
    """The folder for `key`. If it is missing or damaged, `make` fills an empty one."""
    root = paths.cache_dir()
    folder = root / kind / digest([_FORMAT, *key])[:_NAME_LENGTH]
    with contextlib.suppress(OSError):  # a cache that cannot be written can still be read
        _presence(root)
        _clear_killed_builds(root)
    if _is_intact(folder):
        with contextlib.suppress(OSError):
            os.utime(folder.with_suffix(".seal"))  # the time of last use, for `clear`
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with folder.with_suffix(".lock").open("w") as lock:
            _wait_for(lock.fileno(), progress)
            if not _is_intact(folder):
                _build(folder, make)
    except OSError as error:
        raise ToolError(
            f"Cannot build in the cache at {root}: {error}.",
            "Make room with 'ibexlab cache --clear', or set IBEXLAB_CACHE to a folder that you "
            "can write to.",
        ) from error
    return folder


def folder_of(kind: str, texts: Mapping[str, str | bytes], progress: Progress) -> Path:
    """A folder that holds generated files, given by name."""

    def write(folder: Path) -> None:
        for name, text in texts.items():
            (folder / name).write_bytes(_encoded(text))

    return entry(kind, (part for item in texts.items() for part in item), write, progress)


@dataclass(frozen=True)
class Usage:
    entries: int = 0
    bytes: int = 0

    def __add__(self, other: Usage) -> Usage:
        return Usage(self.entries + other.entries, self.bytes + other.bytes)

    @property
    def size(self) -> str:
        return f"{self.bytes / 1e6:,.1f} MB"


def usage() -> dict[str, Usage]:
    """The room that each kind of entry takes on the disk."""
    kinds: dict[str, Usage] = {}
    for folder, partials in _entries().items():
        kind = folder.parent.name
        kinds[kind] = kinds.get(kind, Usage()) + _usage_of(folder, partials)
    return kinds


def clear(unused_seconds: float = -math.inf) -> Usage:
    """Remove the entries that have not been used for that long, and nothing that is not ours.

    Refuses while another process uses the cache: it may go back to an entry's files at any time.
    """
    root, removed = paths.cache_dir(), Usage()
    try:
        with _alone(root):
            for folder, partials in _entries().items():
                if time.time() - _last_use(folder) >= unused_seconds:
                    removed += _usage_of(folder, partials)
                    _discard(folder)
                    for partial in partials:
                        shutil.rmtree(partial, ignore_errors=True)
                    folder.with_suffix(".lock").unlink()
    except BlockingIOError as error:
        cause = f"Another Ibex Lab is using the cache at {root}."
        raise ToolError(cause, "Close it, or let it finish, and try again.") from error
    except OSError as error:
        cause = f"Cannot clear the cache at {root}: {error}."
        raise ToolError(cause, "Check that the folder is yours.") from error
    return removed


def _build(folder: Path, make: Callable[[Path], None]) -> None:
    _discard(folder)
    # A name of its own, because the compilers of a build that was killed may still be writing.
    partial = Path(tempfile.mkdtemp(".partial", f"{folder.name}.", folder.parent))
    try:
        shutil.copymode(folder.parent, partial)
        make(partial)
        hashes = {str(file.relative_to(partial)): sha256(file) for file in _files_in(partial)}
        folder.with_suffix(".seal").write_text(json.dumps(hashes))
        partial.rename(folder)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _discard(folder: Path) -> None:
    folder.with_suffix(".seal").unlink(missing_ok=True)
    if folder.is_dir():
        # In one step, so that nobody who lists its files can get only some of them.
        aside = folder.rename(tempfile.mkdtemp(".partial", f"{folder.name}.", folder.parent))
        shutil.rmtree(aside, ignore_errors=True)


@functools.cache
def _clear_killed_builds(root: Path) -> None:
    """Once a process: remove the unfinished folders whose entry nobody is building."""
    for kind in filter(Path.is_dir, root.iterdir()):
        names = os.listdir(kind)  # noqa: PTH208 - there may be many, and this delays the start
        for name in [name for name in names if name.endswith(".partial")]:
            lock_file = kind / f"{name[:_NAME_LENGTH]}.lock"
            with contextlib.suppress(OSError), lock_file.open("r+") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                shutil.rmtree(kind / name)


def _is_intact(folder: Path) -> bool:
    try:
        hashes = json.loads(folder.with_suffix(".seal").read_bytes())
        return folder.is_dir() and all(sha256(folder / name) == hashes[name] for name in hashes)
    except (OSError, ValueError, TypeError):
        return False


def _files_in(folder: Path) -> list[Path]:
    found = (Path(parent, name) for parent, _, names in os.walk(folder) for name in names)
    return [file for file in found if not file.is_symlink()]


def _entries() -> dict[Path, list[Path]]:
    """Each with its unfinished folders. They are known by their locks, so a user's own are not."""
    root, name = paths.cache_dir(), "[0-9a-f]" * _NAME_LENGTH
    locks = sorted(root.glob(f"*/{name}.lock"))
    entries: dict[Path, list[Path]] = {lock.with_suffix(""): [] for lock in locks}
    for partial in root.glob(f"*/{name}.*partial"):
        if (folder := partial.with_name(partial.name[:_NAME_LENGTH])) in entries:
            entries[folder].append(partial)
    return entries


def _usage_of(folder: Path, partials: list[Path]) -> Usage:
    size = 0
    for part in folder, *partials:
        for file in _files_in(part):
            with contextlib.suppress(OSError):  # a build may be at work there
                size += file.stat().st_size
    return Usage(int(folder.is_dir()), size)


def _last_use(folder: Path) -> float:
    seal = folder.with_suffix(".seal")
    return seal.stat().st_mtime if seal.exists() else 0


def _wait_for(lock: int, progress: Progress) -> None:
    complaint = time.monotonic() + _PATIENCE_SECONDS
    while True:
        with contextlib.suppress(BlockingIOError):
            return fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        progress.check()
        if time.monotonic() > complaint:  # its holder may have been suspended with Ctrl-Z
            progress.note("Waiting for the same build, which is already under way.")
            complaint = math.inf
        time.sleep(0.01)


@functools.cache
def _presence(root: Path) -> int:
    """A shared lock, which this process holds from its first use of the cache to its end."""
    root.mkdir(parents=True, exist_ok=True)
    lock = os.open(root / "in-use.lock", os.O_RDWR | os.O_CREAT, 0o666)
    fcntl.flock(lock, fcntl.LOCK_SH)
    return lock


@contextlib.contextmanager
def _alone(root: Path) -> Iterator[None]:
    lock = _presence(root)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        fcntl.flock(lock, fcntl.LOCK_SH)
