"""Renaming and deleting the experiment's files, with all that refers to them."""

from __future__ import annotations

import os
import re
import shutil
import tomllib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QFile

from ibexlab.base.errors import InputError
from ibexlab.experiment.manifest import FILE_NAME
from ibexlab.experiment.manifest_edits import ManifestText
from ibexlab.experiment.sources import select_sources
from ibexlab.gui.model.documents import Document, after_move
from ibexlab.gui.model.workspace import Workspace

_WITH_A_PARAMETER = re.compile(r"""["']([^"'\s]*\{\w+\}[^"'\s]*)["']""")


class NoTrashError(InputError):
    """The file system has no trash that the user may write to."""


class FileMoves:
    """Its methods raise InputError. A path may be that of a folder."""

    def __init__(self, workspace: Workspace) -> None:
        assert workspace.state.experiment
        self._workspace = workspace
        self.folder = workspace.state.experiment.path

    def mentions(self, path: Path) -> list[str]:
        """The keys of the manifest that name it."""
        manifest = self._manifest()
        keys = manifest.keys_naming(path, self.folder) if manifest else []
        return list(dict.fromkeys(next(p for p in key[::-1] if isinstance(p, str)) for key in keys))

    def patterns_for(self, path: Path) -> list[str]:
        """The manifest's paths, such as "{IMPL}/a.c", that name it through a parameter's value."""
        manifest, experiment = self._manifest(), self._workspace.state.experiment
        if not (manifest and experiment):
            return []
        parts, found = path.relative_to(self.folder).parts, []
        for text in _WITH_A_PARAMETER.findall(manifest.text):
            start = form = re.escape("/".join(Path(text).parts[: len(parts)]))
            for name, declared in experiment.manifest.parameters.items():
                values = "|".join(re.escape(str(value)) for value in declared.values)
                form = form.replace(re.escape(f"{{{name}}}"), f"(?:{values})")
            if form != start and re.fullmatch(form, "/".join(parts)):
                found.append(text)
        return list(dict.fromkeys(found))

    def documents_in(self, path: Path) -> list[Document]:
        return [each for each in self._workspace.documents if each.lies_in(path)]

    def destination(self, old: Path, typed: str) -> Path:
        """`typed` is a path from the experiment's folder."""
        new = Path(os.path.normpath(self.folder / typed.strip().replace("\0", "")))
        if typed.strip().endswith("/") and not old.is_dir():
            new /= old.name
        if new == self.folder or not new.is_relative_to(self.folder):
            raise InputError("That is no name within the experiment's folder.")
        if os.path.lexists(new):
            raise InputError(f"There is a {new.name} already.", "Choose another name.")
        if new.is_relative_to(old):
            raise InputError(f"{old.name} cannot go into itself.")
        if any(part.startswith(".") for part in new.relative_to(self.folder).parts):
            raise InputError("A name that starts with a dot would hide it from list and build.")
        if self.documents_in(new):
            raise InputError(f"A deleted {new.name} is still open.", "Save or close it first.")
        if old.is_symlink() and new.parent != old.parent:
            raise InputError(f"{old.name} is a link, which may lead nowhere from another folder.")
        return new

    def rename(self, old: Path, new: Path) -> None:
        workspace, was_built = self._workspace, self._sources()
        moving, resolved = self.documents_in(old), old.resolve()
        try:
            new.parent.mkdir(parents=True, exist_ok=True)
            old.rename(new)
        except OSError as error:
            raise InputError(f"Cannot rename {old.name}: {error.strerror}.") from error
        workspace.breakpoints.move(resolved, new.resolve())
        workspace.documents.move(moving, old, new)
        workspace.log(f"Renamed {self._name(old)} to {self._name(new)}.")
        self._edit_manifest(lambda manifest: manifest.move_path(old, new, self.folder))
        is_built = self._sources()
        for source in was_built:
            if (moved := after_move(source, old, new)) != source and moved not in is_built:
                workspace.log(f"{self._name(moved)} is no longer among the sources that are built.")

    def delete(self, path: Path, *, for_good: bool = False) -> None:
        """Unsaved edits are saved first, so that the trash has them."""
        workspace, closing, resolved = self._workspace, self.documents_in(path), path.resolve()
        is_link = path.is_symlink()
        for document in closing:
            if document.unsaved:
                document.save()
        if for_good:
            try:
                shutil.rmtree(path) if path.is_dir() and not is_link else path.unlink()
            except OSError as error:
                raise InputError(f"Cannot delete {path.name}: {error.strerror}.") from error
        elif not QFile(str(path)).moveToTrash():
            raise NoTrashError(f"{path.name} cannot be moved to the trash.")
        for each in workspace.breakpoints:
            if each.file.is_relative_to(resolved) and not is_link:
                workspace.breakpoints.remove(each)
        for document in closing:
            workspace.documents.close(document)
        name = self._name(path)
        workspace.log(f"Deleted {name}." if for_good else f"Moved {name} to the trash.")
        self._edit_manifest(lambda manifest: manifest.forget_path(path, self.folder))

    def _name(self, path: Path) -> str:
        return os.path.relpath(path, self.folder)

    def _manifest(self) -> ManifestText | None:
        """With its unsaved edits. None if it is no valid TOML just now."""
        with suppress(InputError, tomllib.TOMLDecodeError, RecursionError):
            (manifest := ManifestText(self._workspace.manifest_text())).content()
            return manifest
        return None

    def _edit_manifest(self, edit: Callable[[ManifestText], None]) -> None:
        workspace = self._workspace
        if manifest := self._manifest():
            before = manifest.text
            edit(manifest)
            if manifest.text != before and workspace.rewrite_manifest(manifest.text):
                workspace.log(f"Changed {FILE_NAME} to match.")
        else:
            workspace.log(f"{FILE_NAME} has a mistake, so the names in it are as they were.")
        workspace.reconsider()

    def _sources(self) -> tuple[Path, ...]:
        with suppress(InputError):
            if configuration := self._workspace.state.configuration:
                return select_sources(configuration.settings, self.folder / FILE_NAME)
        return ()
