"""Which files of a folder are built."""

from __future__ import annotations

import glob
import os
from collections.abc import Iterator
from pathlib import Path

from ibexlab.errors import InputError
from ibexlab.experiment.manifest import Settings, mistake

SOURCE_SUFFIXES = (".c", ".S", ".s")
MAX_FILES = 20_000


def walk(folder: Path) -> Iterator[Path]:
    """The files in and below `folder`, in a fixed order, without hidden ones or campaigns."""
    seen = 0
    visited: set[str] = set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        # A link may lead in a circle, and a campaign holds a copy of the sources.
        if (real := os.path.realpath(parent)) in visited or (visited and "zarr.json" in names):
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        seen += len(names) + 1
        if seen > MAX_FILES:
            raise InputError(
                f"{folder} holds more than {MAX_FILES:,} files.",
                "Choose the experiment's own folder, or name its sources in experiment.toml.",
            )
        yield from (Path(parent, name) for name in sorted(names) if not name.startswith("."))


def _matches(folder: Path, pattern: str) -> list[Path]:
    """What a file name, a folder name or a wildcard pattern stands for."""
    pattern = pattern.replace("\\", "/")
    if (folder / pattern).exists():  # a name may hold brackets
        names = [pattern]
    else:
        names = sorted(glob.glob(pattern, root_dir=folder, recursive=True))  # noqa: PTH207
    return [Path(os.path.normpath(folder / name)) for name in names]


def select_sources(settings: Settings, manifest: Path) -> tuple[Path, ...]:
    folder = manifest.parent
    found: list[Path] = []
    for pattern in settings.sources or ["."]:
        files = [
            file
            for match in _matches(folder, pattern)
            for file in (walk(match) if match.is_dir() else [match])
            if file.suffix in SOURCE_SUFFIXES
        ]
        if not files and settings.sources:
            fault = f'"{pattern}" matches no .c, .S or .s file'
            raise mistake(manifest, ["sources"], fault, f"Paths are relative to {folder}.")
        found += files

    excluded = {match for pattern in settings.exclude for match in _matches(folder, pattern)}
    kept = [file for file in found if excluded.isdisjoint([file, *file.parents])]
    if not kept:
        raise InputError(
            f"{folder} has no .c, .S or .s file to build.",
            "Check exclude in experiment.toml."
            if found
            else "Choose a folder of sources, or start one with 'ibexlab new FOLDER'.",
        )
    once: dict[str, Path] = {}
    for file in kept:
        once.setdefault(os.path.realpath(file), file)
    return tuple(once.values())


def select_include_dirs(settings: Settings, manifest: Path) -> tuple[Path, ...]:
    """The manifest's folders, then the experiment's own."""
    found: list[Path] = []
    for pattern in settings.include_dirs:
        folders = [match for match in _matches(manifest.parent, pattern) if match.is_dir()]
        if not folders:
            remedy = f"Paths are relative to {manifest.parent}."
            raise mistake(manifest, ["include_dirs"], f'"{pattern}" is not a folder', remedy)
        found += folders
    return tuple(dict.fromkeys([*found, manifest.parent]))
