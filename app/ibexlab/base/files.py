"""Reading files as people save them, and writing them so that nothing is lost."""

from __future__ import annotations

import csv
import errno
import fcntl
import hashlib
import io
import os
import re
import shutil
import stat
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

import webencodings

from ibexlab.base.errors import InputError

_BLOCK = 1 << 16
_DRAFT_PREFIX = ".ibexlab-"
_DRAFT_FOLDER = re.compile(r"\.ibexlab-[a-z0-9_]{8}")
_DRAFT_NAMES = {"draft", "campaign"}
_UNLOCKED_DRAFT = re.compile(r"\.[0-9a-f]{32}\.partial")  # as version 0.1.0 leaves them


def text_decoder(errors: str = "replace") -> Any:
    """The one way in which users' bytes become text: UTF-8, or what a byte order mark says.

    By default other bytes become U+FFFD, which is harmless in a comment and is refused in data.
    """
    return webencodings.IncrementalDecoder("utf-8", errors)


def decode_text(raw: bytes, path: Path) -> str:
    """With plain line feeds."""
    text = io.IncrementalNewlineDecoder(text_decoder(), translate=True).decode(raw, final=True)
    if "\0" in text:
        cause = f"{path.name} holds zero bytes: it is not text, or is UTF-16 or UTF-32."
        raise InputError(cause, "Save it as UTF-8.", file=path)
    return text


def _refuse_what_may_never_end(path: Path, mode: int) -> None:
    real = Path(os.path.realpath(path))
    if stat.S_ISFIFO(mode) and real.exists():  # opening it would wait for a writer
        remedy = "Save its data in a file, or pipe it in and name /dev/stdin."
        raise InputError(f"{path} is a named pipe, not a file.", remedy)
    if (stat.S_ISCHR(mode) or stat.S_ISBLK(mode)) and real != Path(os.devnull):
        remedy = "Copy the bytes that you need to a file, with head -c for example."
        raise InputError(f"{path} is a device, not a file.", remedy)


def _check_size(path: Path, size: int, limit: int) -> None:
    if size > limit:
        raise InputError(
            f"{path} is larger than {limit / (1 << 20):,g} MB, the limit for this kind of file.",
            "Check that it is the file you meant, or split it.",
            file=path,
        )


def stream_bytes(path: Path, limit: int) -> Iterator[bytes]:
    """Of a file, or of a pipe such as /dev/stdin. More than `limit` bytes are refused."""
    try:
        status, size = path.stat(), 0
        _refuse_what_may_never_end(path, status.st_mode)
        _check_size(path, status.st_size, limit)
        with path.open("rb") as stream:
            while block := stream.read(_BLOCK):
                size += len(block)
                _check_size(path, size, limit)  # a pipe has no size to ask for
                yield block
    except OSError as error:
        remedy = "Check the name and its permissions."
        raise InputError(f"Cannot read {path}: {error.strerror}.", remedy) from error


def stream_text(path: Path, limit: int) -> Iterator[str]:
    decoder = io.IncrementalNewlineDecoder(text_decoder(), translate=True)
    yield from map(decoder.decode, stream_bytes(path, limit))
    yield decoder.decode(b"", final=True)


def read_bytes(path: Path, limit: int) -> bytes:
    return b"".join(stream_bytes(path, limit))


def read_text(path: Path, limit: int) -> str:
    return decode_text(read_bytes(path, limit), path)


def sha256(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def force_to_disk(path: Path) -> None:
    """A file's content, or the names in a folder."""
    try:
        with _opened(path) as descriptor:
            os.fsync(descriptor)
    except OSError as error:
        # Some file systems cannot do it for a folder, and some folders can only be written.
        if error.errno not in (errno.EINVAL, errno.ENOTSUP, errno.EACCES):
            raise


def make_folders(folder: Path) -> None:
    """Make a folder and those above it, so that they outlast a power cut."""
    if not folder.is_dir():
        make_folders(folder.parent)
        folder.mkdir(exist_ok=True)
        force_to_disk(folder.parent)


def publish(draft: Path, final: Path) -> None:
    """Move a file or folder into place. Even after a power cut, it is there whole or not at all."""
    for part in *(draft.rglob("*") if draft.is_dir() else ()), draft:
        force_to_disk(part)
    draft.replace(final)
    force_to_disk(final.parent)


@contextmanager
def draft_in(folder: Path, name: str = "draft") -> Iterator[Path]:
    """A free path in a hidden folder, which is locked while the block runs and then removed."""
    assert name in _DRAFT_NAMES, "or clear_drafts would take it for a user's"
    clear_drafts(folder)
    while True:  # another process may clear the new folder before it is locked
        hidden = Path(tempfile.mkdtemp(prefix=_DRAFT_PREFIX, dir=folder))
        try:
            lock = os.open(hidden, os.O_RDONLY)
        except FileNotFoundError:
            continue
        try:
            with suppress(OSError):  # where there are no locks, nobody clears drafts either
                fcntl.flock(lock, fcntl.LOCK_EX)
            if hidden.exists():
                yield hidden / name
                return
        finally:
            shutil.rmtree(hidden, ignore_errors=True)
            os.close(lock)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """An empty temporary folder. If the process is killed, the next to ask for one removes it."""
    with draft_in(Path(tempfile.gettempdir())) as folder:
        folder.mkdir()
        yield folder


def clear_drafts(folder: Path) -> None:
    """Remove the drafts that killed processes have left in a folder, and none that is in use."""
    hidden: list[Path] = []
    with suppress(OSError):
        hidden = list(folder.glob(".*"))
    for path in hidden:
        with suppress(OSError):  # it is locked, gone or another user's
            if _DRAFT_FOLDER.fullmatch(path.name) and path.is_dir():
                with _opened(path) as lock:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    if {part.name for part in path.iterdir()} <= _DRAFT_NAMES:
                        shutil.rmtree(path)
            elif _UNLOCKED_DRAFT.fullmatch(path.name) and not _is_open(path):
                path.unlink()


def _is_open(file: Path) -> bool:
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            for descriptor in (process / "fd").iterdir():
                with suppress(OSError):
                    if descriptor.readlink().name == file.name:
                        return True
    return False


@contextmanager
def _opened(path: Path) -> Iterator[int]:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


@contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """Where to write a file that takes the place of `path` only once it is complete."""
    final = Path(os.path.realpath(path))
    try:
        if path.exists() and not path.is_file():
            yield path  # a pipe or a device cannot be replaced
            return
        with draft_in(final.parent) as draft:
            yield draft
            if final.exists():
                shutil.copymode(final, draft)
            publish(draft, final)
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror}.", "Choose a folder that exists and is yours."
        ) from error


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    with drafting(path) as draft, draft.open("wb") as stream:
        yield stream


def write_bytes(path: Path, content: bytes) -> None:
    with replacing(path) as stream:
        stream.write(content)


def require_writable(path: Path) -> None:
    """Refuse a place that cannot be written before the work starts, not after it."""
    folder = path.absolute().parent
    try:
        if path.is_dir():
            raise InputError(f"Cannot write {path}: it is a folder.", "Name a file.")
        if not folder.is_dir():
            fault = f"there is no folder {folder}"
        elif not os.access(path if path.exists() else folder, os.W_OK):
            fault = "permission denied"
        else:
            return
    except OSError as error:
        fault = str(error.strerror)
    raise InputError(f"Cannot write {path}: {fault}.", "Choose a folder that exists and is yours.")


@contextmanager
def writing_csv(path: Path) -> Iterator[Callable[[Iterable[object]], object]]:
    """Gives a function that writes one row. Text stays text when a spreadsheet opens the file."""
    with (
        drafting(path) as draft,
        draft.open("w", encoding="utf-8", errors="replace", newline="") as file,
    ):
        writer = csv.writer(file)
        yield lambda row: writer.writerow(map(inert, row))


def inert(value: object) -> object:
    """A spreadsheet would run text such as =1+1 or -O2 as a formula."""
    if isinstance(value, str) and re.match(r"\s*[=+@-]|[\t\r]", value):
        return value if re.fullmatch(r"-?\d+", value) else "'" + value
    return value
