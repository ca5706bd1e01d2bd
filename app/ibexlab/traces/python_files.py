"""Which files an experiment's Python reads: its modules, its data and its shared libraries."""

from __future__ import annotations

import contextlib
import functools
import importlib.util
import os
import site
import sys
from collections.abc import Iterator
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from ibexlab.base import paths

_EVENTS = {"open", "ctypes.dlopen", "subprocess.Popen"}  # each has a path as its first argument
_SYSTEM = ("/bin", "/dev", "/etc", "/lib", "/proc", "/sys", "/usr")
_opened: ContextVar[set[str] | None] = ContextVar("opened", default=None)


@contextlib.contextmanager
def watching_reads() -> Iterator[set[Path]]:
    """When the block ends, the set has the files that this thread opened, but no installed ones."""
    _install_hook()
    names: set[str] = set()
    found: set[Path] = set()
    token = _opened.set(names)
    try:
        yield found
    finally:
        _opened.reset(token)
    installed = [sys.prefix, sys.base_prefix, site.getusersitepackages(), *_SYSTEM]
    installed += [str(Path(paths.__file__).parent), str(paths.cache_dir())]
    folders = {Path(folder).resolve() for folder in installed}
    for file in map(_source_of, names):
        if os.path.isfile(file) and folders.isdisjoint(file.resolve().parents):  # noqa: PTH113
            found.add(file)


@functools.cache
def _install_hook() -> None:
    """Once, because Python cannot remove an audit hook."""

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event in _EVENTS and (names := _opened.get()) is not None:
            with contextlib.suppress(TypeError, OSError):  # a file descriptor has no name
                names.add(os.path.abspath(os.fsdecode(arguments[0])))  # noqa: PTH100

    sys.addaudithook(hook)


def _source_of(name: str) -> Path:
    """An import opens only the bytecode, if that is up to date."""
    with contextlib.suppress(ValueError):
        return Path(importlib.util.source_from_cache(name))
    return Path(name)
