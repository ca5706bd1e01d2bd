"""What the manifest's form shows in its boxes, and the edits that follow from changing them."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any, NamedTuple

from ibexlab.base import files, limits
from ibexlab.base.arguments import suggest
from ibexlab.base.errors import InputError
from ibexlab.experiment.experiment import Configuration
from ibexlab.experiment.manifest import FILE_NAME
from ibexlab.experiment.manifest_edits import ManifestText, experiment_with
from ibexlab.experiment.parameters import ForbiddenError, applicable
from ibexlab.gui.editor import languages
from ibexlab.gui.editor.definitions import definitions
from ibexlab.toolchain import host

_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_NEW_REFERENCE = '''\
"""What the program should output. Every run is compared with it."""


def {function}(inputs: dict[str, bytes], parameters: dict[str, str]) -> dict[str, bytes]:
{inputs}    raise NotImplementedError("Return a dict with the bytes of {outputs}.")
'''


def _word_or_number(text: str) -> str | int:
    return int(text) if re.fullmatch(r"0|-?[1-9][0-9]{0,17}", text) else text


def _bytes(text: str) -> str | int:
    """What is no number stays text, for the manifest's own check to refuse."""
    is_hex = re.fullmatch(r"0[xX][0-9a-fA-F]{1,15}", text)
    return int(text, 16) if is_hex else _word_or_number(text)


def _values(text: str) -> list[str | int]:
    return [_word_or_number(word.strip()) for word in text.split(",") if word.strip()]


def _secret(text: str) -> bool | str:
    return {"yes": True, "true": True, "no": False, "false": False}.get(text.lower(), text)


class FormColumn(NamedTuple):
    key: str
    title: str
    letters: int
    """Its width. 0 for a tick."""
    help: str
    read: Callable[[str], object] = str

    def show(self, value: object) -> str:
        if isinstance(value, bool) and self.key in ("primary", "secret"):
            return "yes" * value
        items = value if isinstance(value, list) else [] if value is None else [value]
        return ", ".join(
            str(each).lower() if isinstance(each, bool) else str(each) for each in items
        )


_SIZE = FormColumn("size", "Size", 6, "A fixed length in bytes", _bytes)
_MAX_SIZE = FormColumn("max_size", "Or up to", 6, "A variable length, up to so many bytes", _bytes)
_DESCRIPTION = FormColumn("description", "Description", 16, "Shown in the window")
TABLES = {
    "inputs": [
        _SIZE,
        _MAX_SIZE,
        FormColumn("min_size", "At least", 6, "The least bytes of a variable length", _bytes),
        FormColumn("multiple_of", "Step", 5, "The length is a multiple of this", _bytes),
        FormColumn("primary", "Primary", 0, "The one whose length a sweep varies", bool),
        FormColumn("secret", "Secret", 6, "yes, or a range of bytes such as 0:16", _secret),
        FormColumn("example", "Example", 16, "Hex or @FILE: the value when none is given"),
        _DESCRIPTION,
    ],
    "outputs": [
        _SIZE,
        _MAX_SIZE,
        FormColumn("length_of", "As long as", 10, "The input whose length it has by default"),
        _DESCRIPTION,
    ],
    "parameters": [
        FormColumn("values", "Values", 24, "Numbers or words, with commas between them", _values),
        FormColumn("default", "Default", 10, "The first value, unless given", _word_or_number),
        _DESCRIPTION,
    ],
}


@dataclass(frozen=True)
class Declaration:
    """A field or a parameter."""

    was: str | None
    """Its name in the manifest, if it is there."""
    name: str
    changes: Mapping[str, str] = field(default_factory=dict)
    """By key, the texts that the user has changed. All others stay as they are written."""


@dataclass(frozen=True)
class EditedManifest:
    text: str
    configuration: Configuration
    new_files: Mapping[Path, str]


def declare(
    text: str,
    folder: Path,
    chosen: Mapping[str, str],
    tables: Mapping[str, Sequence[Declaration]],
    reference: str,
) -> EditedManifest:
    """The manifest with these entries and no others.

    Raises InputError as opening it would, with a line of `text` if no box can mend the mistake.
    """
    manifest = ManifestText(text)
    for table, entries in tables.items():
        _rename_and_remove(manifest, table, entries)
    for table, entries in tables.items():
        for entry in entries:
            _fill(manifest, table, entry)
    is_new = reference != ManifestText(text).content().get("reference", "")
    if is_new:
        _put(manifest, ("reference",), reference or None)

    try:
        experiment = experiment_with(manifest.text, folder)
        configuration = experiment.configure()
        with suppress(ForbiddenError):
            configuration = experiment.configure(applicable(experiment.manifest, chosen))
    except InputError as error:
        cause, line = error.cause.removeprefix(f"{FILE_NAME}: "), None
        if error.line and cause != error.cause and not cause.startswith(("inputs", "outputs")):
            is_saved = error.file == folder / FILE_NAME  # configure() looks for lines there
            counted = files.read_text(folder / FILE_NAME, limits.MANIFEST.most) if is_saved else ""
            line = _same_line(error.line, counted or manifest.text, text)
        raise InputError(cause, error.remedy, line=line) from error
    new_files = _check_reference(reference, configuration) if is_new and reference else {}
    return EditedManifest(manifest.text, configuration, new_files)


def _same_line(line: int, text: str, other: str) -> int | None:
    """Where another version of the text has it, unless it differs there."""
    blocks = SequenceMatcher(None, text.splitlines(), other.splitlines()).get_matching_blocks()
    return next((line - a + b for a, b, size in blocks if a < line <= a + size), None)


def _rename_and_remove(manifest: ManifestText, table: str, entries: Sequence[Declaration]) -> None:
    names = [entry.name for entry in entries]
    for name in names:
        if not _NAME.fullmatch(name):
            cause = f"“{name}” is no C identifier." if name else f"One of the {table} has no name."
            raise InputError(cause, "Use letters, digits and underscores.")
        if names.count(name) > 1:
            raise InputError(f"Two {table} are called {name}.", "Rename one.")
    for name in manifest.content().get(table, {}).keys() - {entry.was for entry in entries}:
        manifest.remove_entry(table, name)
    renamed = {entry.was: entry.name for entry in entries if entry.was and entry.was != entry.name}
    for old in renamed:  # by way of a name that none has, so that two can change places
        manifest.rename_entry(table, old, f"{old}-renamed")
    for old, new in renamed.items():
        if manifest.changed_by_cases(table, new):
            raise InputError(f"A [[case]] declares {new} already.", "Choose another name.")
        manifest.rename_entry(table, f"{old}-renamed", new)


def _fill(manifest: ManifestText, table: str, entry: Declaration) -> None:
    changed = [column for column in TABLES[table] if column.key in entry.changes]
    # Removals come last, since an entry that is left without a key for a moment loses its place.
    for column in sorted(changed, key=lambda column: not entry.changes[column.key].strip()):
        typed = entry.changes[column.key].strip()
        _put(manifest, (table, entry.name, column.key), column.read(typed) if typed else None)
    if not manifest.find(table, entry.name):  # it has no keys, which the check may well refuse
        manifest.set((table, entry.name, "description"), "")


def _put(manifest: ManifestText, key: tuple[str, ...], value: Any) -> None:
    if value is None:
        manifest.remove(key)
    else:
        manifest.set(key, value)


def _check_reference(reference: str, configuration: Configuration) -> dict[Path, str]:
    """Without running it. Gives a file to start from, if the one that it names is not there."""
    name, _, function = reference.partition(":")
    if name == host.KEYWORD:
        host.portable_variant(configuration)
        return {}
    file, function = configuration.experiment.path / name, function or "reference"
    if file.suffix != ".py" or not function.isidentifier() or not os.path.isdir(file.parent):  # noqa: PTH112
        raise InputError(
            "A reference in Python is written FILE.py:FUNCTION, in a folder that exists."
        )
    if os.path.lexists(file):
        source = files.read_text(file, limits.SHOWN_FILE.most)
        known = {each.name for each in definitions(source, languages.PYTHON) if not each.scope}
        is_imported = re.search(rf"import\b[^#]*?(?:\b{function}\b|\*)", source)
        if known and function not in known and not is_imported:
            raise InputError(f"{name} has no function {function}.", suggest(function, known))
        return {}
    interface = configuration.interface
    lines = (f'    # inputs["{each.name}"] has {each.sizes}\n' for each in interface.inputs)
    outputs = ", ".join(each.name for each in interface.outputs)
    return {file: _NEW_REFERENCE.format(function=function, inputs="".join(lines), outputs=outputs)}
