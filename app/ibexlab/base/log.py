"""The debug log: tool calls, requests, frames and instrument commands, but never a password.

Each module logs to `logging.getLogger(__name__)`, at the level DEBUG. Nothing is written unless a
front end asks for it here, or a program sets up Python's logging itself.
"""

from __future__ import annotations

import logging
import traceback
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TextIO

from ibexlab.base import paths
from ibexlab.base.errors import IbexLabError

_BYTES_SHOWN = 64
_FORMAT = logging.Formatter("%(asctime)s.%(msecs)03d %(name)s: %(message)s", "%H:%M:%S")


def written_to(stream: TextIO) -> AbstractContextManager[None]:
    return handled_by(logging.StreamHandler(stream))


@contextmanager
def handled_by(handler: logging.Handler) -> Iterator[None]:
    logger = logging.getLogger("ibexlab")
    level = logger.level
    handler.setFormatter(_FORMAT)
    logger.setLevel(logging.DEBUG)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)
        handler.close()


def abridged(content: bytes) -> str:
    """The size of some bytes, and their start in hex."""
    more = "..." if len(content) > _BYTES_SHOWN else ""
    return f"[{len(content)}] {content[:_BYTES_SHOWN].hex(' ', -4)}{more}"


def report_bug(error: BaseException) -> IbexLabError:
    """Keep the traceback of an unexpected exception in a file, and return what to tell the user."""
    cause = f"Unexpected {type(error).__name__}: {error}"
    details = paths.cache_dir() / "last-error.txt"
    try:
        details.parent.mkdir(parents=True, exist_ok=True)
        details.write_text("".join(traceback.format_exception(error)), errors="backslashreplace")
    except OSError:
        return IbexLabError(cause)
    return IbexLabError(cause, f"This is a fault of Ibex Lab. Please report it, with {details}.")
