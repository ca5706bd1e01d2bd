"""The attack that the user has named. This is the only place where an attack's Python is loaded."""

from __future__ import annotations

import ast
import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from ibexlab.base import files, limits
from ibexlab.base.arguments import require, suggest
from ibexlab.base.errors import InputError
from ibexlab.experiment.manifest import FILE_NAME, AttackTable, mistake, read_manifest
from ibexlab.experiment.reference import failure_in, functions_in, load_module
from ibexlab.traces.analysis.attack import USUAL_GUESSES, Attack, Intermediate, Truth
from ibexlab.traces.analysis.ciphers import BUNDLED
from ibexlab.traces.attributes import Attributes
from ibexlab.traces.python_files import watching_reads
from ibexlab.traces.store import Campaign


def chosen_attack(
    campaign: Campaign,
    attack: str | Intermediate,
    parts: int | None,
    guesses: int | None,
    truth: Truth | None,
) -> Attack:
    """`attack` is a function, FILE.py:FUNCTION, a bundled name, or a manifest's [FOLDER:]NAME."""
    with watching_reads() as read:
        found = _chosen(campaign, attack, parts, guesses)
        if truth is not None:
            found = replace(found, truth=_loaded_truth(truth, Path()))
    own = campaign.folder.resolve()  # whose copies never change, but may move
    return replace(found, files=frozenset(f for f in read if own not in f.resolve().parents))


def attacks_of(campaign: Campaign) -> dict[str, AttackTable]:
    """Those in its own copy of the manifest."""
    manifest = _manifest_of(campaign)
    return read_manifest(manifest).attacks if manifest and manifest.is_file() else {}


def attacks_in(file: Path) -> list[str]:
    """The file's functions that can be called with three arguments. None of it is run."""
    try:
        tree = ast.parse(files.read_bytes(file, limits.SOURCE_FILE.most), file)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise failure_in(file, error, "Correct it.") from error

    def takes_three(given: ast.arguments) -> bool:
        most = len(given.posonlyargs + given.args)
        return most - len(given.defaults) <= 3 and (most >= 3 or given.vararg is not None)

    if names := [
        f.name for f in tree.body if isinstance(f, ast.FunctionDef) and takes_three(f.args)
    ]:
        return names
    remedy = "Define one, as in: def attack(rows, part, guess)."
    raise InputError(f"{file.name} has no function of three arguments.", remedy, file=file)


def _chosen(
    campaign: Campaign, attack: str | Intermediate, parts: int | None, guesses: int | None
) -> Attack:
    if not callable(attack):
        require("attack", attack, str, "a function, a name, or 'FILE.py:FUNCTION'")
    if isinstance(attack, str) and attack in BUNDLED:  # first: no manifest can take these names
        found = BUNDLED[attack]
        if (parts or found.parts, guesses or found.guesses) != (found.parts, found.guesses):
            cause = f"{attack} has {found.parts} parts of {found.guesses} guesses."
            raise InputError(cause, "Leave out --parts and --guesses.")
    elif isinstance(attack, str) and not _is_python(attack):
        found = _of_manifest(campaign, attack)
        found = replace(found, parts=parts or found.parts, guesses=guesses or found.guesses)
    elif parts is None:
        cause = "The attack needs the number of parts into which it cuts the key."
        raise InputError(cause, "Give it, as in --parts 16.")
    else:
        function = _load(attack, Path()) if isinstance(attack, str) else attack
        name = attack if isinstance(attack, str) else getattr(attack, "__name__", "a function")
        found = Attack(name, function, parts, guesses or USUAL_GUESSES)
    return found


def _is_python(text: str) -> bool:
    return any(each.lower().endswith(".py") for each in (text, text.rpartition(":")[0]))


def _loaded_truth(truth: Truth, folder: Path) -> Truth:
    return _load(truth, folder) if isinstance(truth, str) and _is_python(truth) else truth


def _load(text: str, folder: Path) -> Callable[..., Any]:
    if text.lower().endswith(".py") or not _is_python(text):
        raise InputError(f"{text} names no function.", "Write it as FILE.py:FUNCTION.")
    file, _, name = text.rpartition(":")
    path = (folder / os.path.expanduser(file)).absolute()  # noqa: PTH111
    if not os.path.isfile(path):  # noqa: PTH113
        raise InputError(f"There is no Python file {path}.", "Write it as FILE.py:FUNCTION.")
    module = load_module(path)
    function: Callable[..., Any] | None = getattr(module, name, None)
    if not callable(function):
        cause = f"{path.name} has no function {name}."
        raise InputError(cause, suggest(name, functions_in(module)), file=path)
    return function


def _manifest_of(campaign: Campaign) -> Path | None:
    if isinstance(stored := campaign.attributes, Attributes):
        return campaign.folder / stored.snapshot.experiment / FILE_NAME
    return None


def _of_manifest(campaign: Campaign, text: str) -> Attack:
    folder, _, name = text.rpartition(":")
    home = Path(os.path.expanduser(folder))  # noqa: PTH111
    manifest = home if home.name == FILE_NAME else home / FILE_NAME
    if folder:
        tables = read_manifest(manifest).attacks
    else:
        manifest, tables = _manifest_of(campaign) or manifest, attacks_of(campaign)
    if name not in tables:
        known = suggest(name, [*tables, *(() if folder else BUNDLED)])
        others = "Or give FILE.py:FUNCTION, or FOLDER:NAME for an experiment's attack as it is now."
        raise InputError(f"There is no attack called {name!r:.60}.", f"{known} {others}".strip())
    table = tables[name]
    try:
        function = _load(table.attack, manifest.parent)
        truth = _loaded_truth(table.truth, manifest.parent) if table.truth else None
        return Attack(name, function, table.parts, table.guesses, table.leakage, truth)
    except InputError as error:
        if error.file:
            raise
        raise mistake(manifest, ["attacks", name], error.cause[:-1], error.remedy) from error
