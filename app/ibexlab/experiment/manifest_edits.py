"""Edits to the text of experiment.toml that keep the mentions of a name together."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ibexlab.base import files
from ibexlab.experiment.experiment import Experiment
from ibexlab.experiment.manifest import FILE_NAME, read_manifest
from ibexlab.experiment.parameters import WITH_PLACEHOLDERS
from ibexlab.experiment.toml_text import Key, TomlText
from ibexlab.experiment.upstream.harness import with_harness

_LISTS_OF_PATHS = ("sources", "exclude", "include_dirs")
# How each key holds a path: what comes before it, the path, and what follows.
_PATH = re.compile(r"()(.+)()")
_FUNCTION = re.compile(r"()([^:]+\.py)(:.*|)")
_DATA = re.compile(r"(@)(.+)()")
_FLAG = re.compile(r"((?:^|\s)(?:-(?:[ILT]|include|imacros|isystem|iquote)\s*|@|))([^\s-]\S*)()")
_IN_SETTINGS: dict[tuple[str, ...], re.Pattern[str]] = {
    **{(key,): _PATH for key in _LISTS_OF_PATHS},
    ("reference",): _FUNCTION,
    ("generator",): _FUNCTION,
    ("inputs", "*", "example"): _DATA,
    ("flags",): _FLAG,
}
_AT_THE_TOP: dict[tuple[str, ...], re.Pattern[str]] = {
    ("own_extensions", "*", "module"): _PATH,
    ("sweeps", "*", "vectors"): _PATH,
    ("sweeps", "*", "flags"): _FLAG,
    ("attacks", "*", "attack"): _FUNCTION,
    ("attacks", "*", "truth"): _FUNCTION,
}
_CONDITIONS = (
    ("parameters", "*", "only_when"),
    ("case", "*", "when"),
    ("forbid", "*", "when"),
    ("sweeps", "*", "set"),
    ("sweeps", "*", "cells", "*"),
    ("sweeps", "*", "baseline"),
)


class _Mention(NamedTuple):
    key: Key
    text: str
    form: re.Pattern[str]


def experiment_with(text: str, folder: Path) -> Experiment:
    """What `folder` would be with this manifest. Raises InputError as opening it would."""
    with files.scratch_folder() as scratch:
        (scratch / FILE_NAME).write_bytes(text.encode(errors="replace"))
        return Experiment(folder, with_harness(folder, read_manifest(scratch / FILE_NAME)))


class ManifestText(TomlText):
    def rename_entry(self, table: str, old: str, new: str) -> None:
        """A field of inputs or outputs, or one of the parameters."""
        for key in self._keys_named(table, old):
            self.rename(key, new)
        if table == "parameters":
            for name in WITH_PLACEHOLDERS:
                for key, text in _texts(self._in_settings(name)):
                    self._change(key, text, text.replace(f"{{{old}}}", f"{{{new}}}"))
            for key, text in _texts(self._in_settings("reference")):
                self._change(key, text, re.sub(rf"(?<=[:,]){old}(?==)", lambda _: new, text))
            return
        found = self._in_settings("vectors", "unused")
        found += self._in_settings("outputs", "*", "length_of") if table == "inputs" else []
        for key, text in _texts(found):
            self._change(key, text, new if text == old else text)

    def remove_entry(self, table: str, name: str) -> None:
        """With what cases say of a field. A condition stays, since it would hold more widely."""
        found = self._in_settings(table, name) + self._in_settings("vectors", "names", name)
        for key, _ in found:
            self.remove(key)

    def changed_by_cases(self, *key: str) -> bool:
        return bool(self.find("case", "*", *key))

    def keys_naming(self, path: Path, folder: Path) -> list[Key]:
        """Those that name `path`, or something in it, in so many letters."""
        return [
            each.key
            for each in self._mentions()
            if any(_named(m, folder).is_relative_to(path) for m in each.form.finditer(each.text))
        ]

    def move_path(self, old: Path, new: Path, folder: Path) -> None:
        def moved(found: re.Match[str]) -> str:
            if not (path := _named(found, folder)).is_relative_to(old):
                return found[0]
            return found[1] + os.path.relpath(new / path.relative_to(old), folder) + found[3]

        for each in list(self._mentions()):
            self._change(each.key, each.text, each.form.sub(moved, each.text))

    def forget_path(self, path: Path, folder: Path) -> None:
        """Take it out of the lists of paths. The last of `sources` stays: none would mean all."""
        for key in reversed(self.keys_naming(path, folder)):
            if isinstance(key[-1], int) and key[-2] in _LISTS_OF_PATHS:
                alone = len(dict(self._in_settings(str(key[-2])))[key[:-1]]) == 1
                if not (alone and key[-2] == "sources"):
                    self.remove(key)

    def _keys_named(self, table: str, name: str) -> list[Key]:
        found = self._in_settings(table, name) + self._in_settings("vectors", "names", name)
        if table == "parameters":
            found += [each for where in _CONDITIONS for each in self.find(*where, name)]
        return [key for key, _ in found]

    def _in_settings(self, *pattern: str) -> list[tuple[Key, Any]]:
        return self.find(*pattern) + self.find("case", "*", *pattern)

    def _mentions(self) -> Iterator[_Mention]:
        for forms, find in (_IN_SETTINGS, self._in_settings), (_AT_THE_TOP, self.find):
            for pattern, form in forms.items():
                yield from (_Mention(key, text, form) for key, text in _texts(find(*pattern)))

    def _change(self, key: Key, old: str, new: str) -> None:
        if new != old:
            self.set(key, new)


def _texts(found: list[tuple[Key, Any]]) -> Iterator[tuple[Key, str]]:
    """Where a list of texts is allowed, so is a single one."""
    for key, value in found:
        if isinstance(value, list):
            yield from _texts([((*key, index), each) for index, each in enumerate(value)])
        elif isinstance(value, str):
            yield key, value


def _named(found: re.Match[str], folder: Path) -> Path:
    return Path(os.path.normpath(folder / found[2].replace("\\", "/")))
