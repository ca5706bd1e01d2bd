"""The user's word, before what came with a folder may do more than compile it."""

from __future__ import annotations

import itertools
import os
import shlex
import threading
from collections.abc import Iterator
from pathlib import Path

from ibexlab.base.errors import InputError
from ibexlab.base.progress import Progress, Question
from ibexlab.experiment.experiment import Configuration
from ibexlab.toolchain.compiler import Compiler
from ibexlab.toolchain.flags import FlagKind, Flags, read_flags

TRUST_VARIABLE = "IBEXLAB_TRUST"

# Only as long as the process lives: what such a flag starts can change without our knowing.
_agreed: set[tuple[Path, str]] = set()
_asking = threading.Lock()  # the cells of a sweep are built side by side


def permitted_flags(configuration: Configuration, compiler: Compiler, progress: Progress) -> Flags:
    """The flags of a build, once the user has agreed to those that need it."""
    folder, optimisations = configuration.experiment.path, compiler.optimisations
    flags = read_flags(configuration.flags, folder, optimisations)
    if not flags.of(FlagKind.UNKNOWN) or _is_trusted(folder):
        return flags

    brought = (read_flags(words, folder, optimisations) for words in configuration.folder_flags)
    doubtful = dict.fromkeys(flag for each in brought for flag in _unknown(each))
    with _asking:
        if new := [flag for flag in doubtful if (folder, flag) not in _agreed]:
            progress.ask(_question(folder, new))
            _agreed.update((folder, flag) for flag in new)
    return flags


def permit_compiler(folder: Path, compiler: Path, progress: Progress) -> None:
    """Returns once the user has agreed to a program that the folder names as its compiler."""
    with _asking:
        if not _is_trusted(folder) and (folder, str(compiler)) not in _agreed:
            question = Question(
                f"The folder {folder} names {compiler} as its compiler. That program would run "
                "with your rights. Build with it?",
                remedy=f"{_how_to_trust(folder)} Or choose gcc or clang with --compiler.",
                unanswered=InputError,
            )
            progress.ask(question)
            _agreed.add((folder, str(compiler)))


def _how_to_trust(folder: Path) -> str:
    setting = f"{TRUST_VARIABLE}={shlex.quote(str(folder))}"
    return f"If you trust the folder, set {setting} in the environment."


def _unknown(flags: Flags) -> Iterator[str]:
    """Each with the word after it, if that is no option: it may be the flag's value."""
    for flag, following in itertools.zip_longest(flags.items, flags.items[1:]):
        if flag.kind is FlagKind.UNKNOWN:
            has_value = following and not following.words[0].startswith("-")
            yield f"{flag} {following}" if has_value else str(flag)


def _is_trusted(folder: Path) -> bool:
    trusted = os.environ.get(TRUST_VARIABLE)
    return bool(trusted and folder.is_relative_to(os.path.realpath(trusted)))


def _question(folder: Path, flags: list[str]) -> Question:
    return Question(
        f"The folder {folder} gives the compiler {' '.join(flags)}. Such a flag may start a "
        "program, load a plug-in or write files, with your rights. Build with it?",
        remedy=f"{_how_to_trust(folder)} Or move the flag from experiment.toml to --flags.",
        unanswered=InputError,
    )
