"""Which files of a folder are built."""

from __future__ import annotations

import glob
import os
from collections.abc import Callable, Iterator
from pathlib import Path

from ibexlab.base import limits
from ibexlab.base.errors import InputError
from ibexlab.base.files import read_bytes
from ibexlab.experiment.manifest import Manifest, Settings, mistake

ASSEMBLY_SUFFIXES = (".S", ".s")
SOURCE_SUFFIXES = (".c", *ASSEMBLY_SUFFIXES)
"""Of the files that are built wherever they lie."""
CXX_SUFFIXES = (".cpp", ".cc", ".cxx")
PRECOMPILED_SUFFIXES = (".o", ".a")
RESERVE_SUFFIXES = (*CXX_SUFFIXES, *PRECOMPILED_SUFFIXES)
"""Of those that are built if `sources` names them, or else on need: see toolchain.on_need."""

# The endings, in lower case, of files that might be meant as part of a program.
_NEAR_SUFFIXES = (".c", ".s", ".asm", ".sx", ".i", ".cc", ".cp", ".cpp", ".cxx", ".c++", ".ino")
_OTHER_LANGUAGES = (".rs", ".zig", ".go", ".jazz", ".ll", ".bc", ".nasm", ".adb", ".f90")
_FOR_THE_LINKER = (".o", ".obj", ".a", ".lib", ".so", ".rlib")
_SCRIPTS = (".ld", ".lds")
_EXCLUDE_IT = "name it under exclude in experiment.toml."
_REMEDIES = {
    **dict.fromkeys(
        _NEAR_SUFFIXES, f"If it is C or GNU assembly, end its name in .c or .S; else {_EXCLUDE_IT}"
    ),
    **dict.fromkeys(_OTHER_LANGUAGES, f"Only C, C++ and assembly are compiled: {_EXCLUDE_IT}"),
    **dict.fromkeys(_FOR_THE_LINKER, f"To link it, add it to the flags; else {_EXCLUDE_IT}"),
    **dict.fromkeys(RESERVE_SUFFIXES, f"To build it in, name it under sources; else {_EXCLUDE_IT}"),
    **dict.fromkeys(_SCRIPTS, f"Ibex Lab has its own linker script: {_EXCLUDE_IT}"),
}


def walk(folder: Path, on_error: Callable[[OSError], None] | None = None) -> Iterator[Path]:
    """The files in and below `folder`, in a fixed order, without hidden ones or campaigns."""
    seen = 0
    visited: set[str] = set()
    for parent, folders, names in os.walk(folder, onerror=on_error, followlinks=True):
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


def read_source(path: Path) -> bytes:
    content = read_bytes(path, limits.SOURCE_FILE.most)
    if b"\0" in content[:4]:
        cause = f"{path.name} is saved as UTF-16 or UTF-32, which the compiler cannot read."
        raise InputError(cause, "Save it as UTF-8.", file=path)
    return content


def select_sources(settings: Settings, manifest: Path) -> tuple[Path, ...]:
    folder = manifest.parent
    found: list[Path] = []
    for pattern in settings.sources or ["."]:
        named = RESERVE_SUFFIXES if pattern.endswith(RESERVE_SUFFIXES) else ()
        files = _files(folder, pattern, (*SOURCE_SUFFIXES, *named))
        if settings.sources and not (files or _files(folder, pattern, RESERVE_SUFFIXES)):
            fault = f'"{pattern}" matches no .c, .S or .s file, nor C++, an object or a library'
            raise mistake(manifest, ["sources"], fault, f"Paths are relative to {folder}.")
        found += files

    kept = _not_excluded(found, settings, folder)
    if not kept and not reserve_sources(settings, manifest):
        remedy = "Check exclude in experiment.toml." if found else _remedy_without_sources(folder)
        raise InputError(f"{folder} has no .c, .S or .s file to build.", remedy)
    once: dict[str, Path] = {}
    for file in kept:
        once.setdefault(os.path.realpath(file), file)
    limits.SOURCES.check(len(once), folder)
    return tuple(once.values())


def reserve_sources(settings: Settings, manifest: Path) -> list[Path]:
    """The C++, objects and libraries that lie where sources are taken from."""
    folder, patterns = manifest.parent, settings.sources or ["."]
    found = (file for pattern in patterns for file in _files(folder, pattern, RESERVE_SUFFIXES))
    kept = _not_excluded(list(found), settings, folder)
    once = {os.path.realpath(file): file for file in kept}
    return list(once.values())


def _files(folder: Path, pattern: str, suffixes: tuple[str, ...]) -> list[Path]:
    return [
        file
        for match in _matches(folder, pattern)
        for file in (walk(match) if match.is_dir() else [match])
        if file.suffix in suffixes
    ]


def _not_excluded(files: list[Path], settings: Settings, folder: Path) -> list[Path]:
    excluded = {match for pattern in settings.exclude for match in _matches(folder, pattern)}
    return [file for file in files if excluded.isdisjoint([file, *file.parents])]


def passed_over(settings: Settings, manifest: Path, *, images: bool) -> list[tuple[Path, str]]:
    """What looks like a source and lies where sources are taken from, but is not compiled.

    Each comes with its remedy. With `images`, the folder is run as it is, and nothing is compiled.
    """
    folder, found = manifest.parent, {}

    def unreadable(error: OSError) -> None:
        found[Path(error.filename)] = f"The folder cannot be read: {error.strerror}."

    for pattern in settings.sources or ["."] * folder.is_dir():
        for match in _matches(folder, pattern):
            for file in walk(match, unreadable) if match.is_dir() else [match]:
                ending = Path(file.name.lower().removesuffix(".txt")).suffix
                if images and file.suffix in SOURCE_SUFFIXES:
                    found[file] = "The folder's VMEM images are run: remove them to build it."
                elif not images and file.suffix not in SOURCE_SUFFIXES and ending in _REMEDIES:
                    found[file] = _REMEDIES[ending]
    return [(file, found[file]) for file in _not_excluded(list(found), settings, folder)]


def idle_excludes(manifest: Manifest, settings: Settings, folder: Path) -> list[str]:
    """Patterns that match nothing. One with a parameter in it may be meant for other values."""
    literal = {pattern for layer in (manifest, *manifest.case) for pattern in layer.exclude}
    return [each for each in settings.exclude if each in literal and not _matches(folder, each)]


def _remedy_without_sources(folder: Path) -> str:
    if near := next((file for file in walk(folder) if file.suffix.lower() in _NEAR_SUFFIXES), None):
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
