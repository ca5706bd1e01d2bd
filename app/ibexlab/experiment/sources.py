"""Which files of a folder are built."""

from __future__ import annotations

import glob
import os
from collections.abc import Iterator
from pathlib import Path

from ibexlab import limits
from ibexlab.errors import InputError
from ibexlab.experiment.manifest import Settings, mistake

SOURCE_SUFFIXES = (".c", ".S", ".s")
_NEAR_SUFFIXES = (".C", ".cc", ".cpp", ".asm", ".ASM")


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
        limits.FOLDER_FILES.check(seen, folder)
        limits.FOLDER_DEPTH.check(len(Path(parent).parts) - len(folder.parts), folder)
        yield from (Path(parent, name) for name in sorted(names) if not name.startswith("."))


def _matches(folder: Path, pattern: str) -> list[Path]:
    """What a file name, a folder name or a wildcard pattern stands for."""
    pattern = pattern.replace("\\", "/")
    if os.path.exists(folder / pattern):  # noqa: PTH110 - Path's raises for long names
        names = [pattern]  # which may hold brackets
    else:
        _check_search(folder, pattern)
        names = sorted(glob.glob(pattern, root_dir=folder, recursive=True))  # noqa: PTH207
    return [Path(os.path.normpath(folder / name)) for name in names]


def _check_search(folder: Path, pattern: str) -> None:
    """A ** follows links, even in circles, and may pass through a whole disk without a match."""
    start, stars, _ = pattern.partition("**")
    if stars:
        passed = glob.iglob(start + stars, root_dir=folder, recursive=True)  # noqa: PTH207
        for count, _ in enumerate(passed, 1):
            limits.FOLDER_FILES.check(count, folder / pattern)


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
        remedy = "Check exclude in experiment.toml." if found else _remedy_without_sources(folder)
        raise InputError(f"{folder} has no .c, .S or .s file to build.", remedy)
    once: dict[str, Path] = {}
    for file in kept:
        once.setdefault(os.path.realpath(file), file)
    limits.SOURCES.check(len(once), folder)
    return tuple(once.values())


def _remedy_without_sources(folder: Path) -> str:
    if near := next((file for file in walk(folder) if file.suffix in _NEAR_SUFFIXES), None):
        return f"If {near.name} is C or GNU assembly, give it one of these endings."
    return "Choose a folder of sources, or start one with 'ibexlab new FOLDER'."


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
