"""Reading files as people save them, and writing them so that nothing is lost."""

from __future__ import annotations

import codecs
import os
import shutil
import stat
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from ibexlab.errors import InputError

# UTF-32 comes first: its little-endian mark begins with that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)


def detect_encoding(head: bytes) -> str:
    """The Unicode encoding of a file that starts with `head`; UTF-8 unless it shows another."""
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            return encoding
    # UTF-16 without a mark: our formats start with ASCII, so every second byte is zero.
    even, odd = head[0:8:2], head[1:8:2]
    if odd and all(even) and not any(odd):
        return "utf-16-le"
    if odd and all(odd) and not any(even):
        return "utf-16-be"
    return "utf-8"


def decode_text(raw: bytes) -> str:
    """Text with plain line feeds. What is not Unicode is taken as Windows' Latin-1."""
    encoding = detect_encoding(raw)
    try:
        text = raw.decode(encoding)
    except UnicodeDecodeError:
        fallback = "cp1252" if encoding.startswith("utf-8") else encoding
        text = raw.removeprefix(codecs.BOM_UTF8).decode(fallback, errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


@contextmanager
def reading(path: Path, limit: int) -> Iterator[BinaryIO]:
    """A file of at most `limit` bytes, or a pipe such as /dev/stdin, whose reader must count."""
    try:
        status = path.stat()
        _refuse_what_may_never_end(path, status.st_mode)
        check_size(path, status.st_size, limit)
        stream = path.open("rb")
    except OSError as error:
        raise InputError(
            f"Cannot read {path}: {error.strerror}.", "Check the name and its permissions."
        ) from error
    with stream:
        yield stream


def _refuse_what_may_never_end(path: Path, mode: int) -> None:
    real = Path(os.path.realpath(path))
    if stat.S_ISFIFO(mode) and real.exists():  # opening it would wait for a writer
        remedy = "Save its data in a file, or pipe it in and name /dev/stdin."
        raise InputError(f"{path} is a named pipe, not a file.", remedy)
    if (stat.S_ISCHR(mode) or stat.S_ISBLK(mode)) and real != Path(os.devnull):
        remedy = "Copy the bytes that you need to a file, with head -c for example."
        raise InputError(f"{path} is a device, not a file.", remedy)


def check_size(path: Path, size: int, limit: int) -> None:
    if size > limit:
        raise InputError(
            f"{path} is larger than {limit / (1 << 20):,g} MB, the limit for this kind of file.",
            "Check that it is the file you meant, or split it.",
            file=path,
        )


def read_bytes(path: Path, limit: int) -> bytes:
    with reading(path, limit) as stream:
        content = stream.read(limit + 1)
    check_size(path, len(content), limit)
    return content


def read_text(path: Path, limit: int) -> str:
    return decode_text(read_bytes(path, limit))


@contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """Where to write a file that takes the place of `path` only once it is complete."""
    final = Path(os.path.realpath(path))
    partial = final.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        if path.exists() and not path.is_file():
            yield path  # a pipe or a device cannot be replaced
            return
        try:
            yield partial
            if final.exists():
                shutil.copymode(final, partial)
            partial.replace(final)
        finally:
            partial.unlink(missing_ok=True)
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
