"""Keeping the State and the open documents true to what is on disk."""

from __future__ import annotations

import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal

from ibexlab.base import files
from ibexlab.base.errors import InputError
from ibexlab.experiment.sources import CXX_SUFFIXES, RESERVE_SUFFIXES, SOURCE_SUFFIXES
from ibexlab.gui.model.documents import Document, Documents
from ibexlab.gui.model.store import Store
from ibexlab.gui.model.watcher import Watcher

_SHAPES_A_RESULT = (*SOURCE_SUFFIXES, *RESERVE_SUFFIXES, ".h", ".toml", ".py", ".sv", ".vmem")
_MAIN = re.compile(rb"\bmain\s*(?::|\([^;{]{0,200}\{)")  # its label, or its definition in C
_SEARCHED, _SEARCHED_BYTES = 50, 200_000


def _has_main(file: Path) -> bool:
    with suppress(InputError):
        return bool(_MAIN.search(files.read_bytes(file, _SEARCHED_BYTES)))
    return False


class Tracker(QObject):
    touched = Signal(object)
    """The set of watched files that have changed on disk."""

    def __init__(self, store: Store, documents: Documents) -> None:
        super().__init__(store)
        self._store = store
        self._documents = documents
        self.watcher = Watcher(self)
        self.watcher.listed.connect(self._take_listing, Qt.ConnectionType.QueuedConnection)
        self.watcher.changed.connect(self._take_changes, Qt.ConnectionType.QueuedConnection)
        documents.opened.connect(self._follow_document)
        documents.changed.connect(self._count_unsaved)

    def _follow_document(self, document: Document) -> None:
        document.noted.connect(self._store.logged)
        # At once, or an old result would pass for current until the watcher comes round.
        document.saving.connect(lambda: self._count_revision({document.path}))
        self.watcher.follow([document.path])

    def _count_unsaved(self) -> None:
        if (unsaved := bool(self._documents.unsaved)) != self._store.state.unsaved:
            self._store.update(unsaved=unsaved)

    def _take_listing(self, root: Path, listing: tuple[Path, ...]) -> None:
        if root != self._store.state.recipe.path:
            return
        first = not self._store.state.files
        self._store.update(files=listing)
        sources = [file for file in listing if file.suffix in (*SOURCE_SUFFIXES, *CXX_SUFFIXES)]
        if first and sources and not list(self._documents):
            with suppress(InputError):
                sources.sort(key=lambda file: (file.stem != "main", len(file.parts)))
                self._documents.open(next(filter(_has_main, sources[:_SEARCHED]), sources[0]))

    def _take_changes(self, root: Path, paths: frozenset[Path]) -> None:
        store, state = self._store, self._store.state
        if root != state.recipe.path:
            return
        for document in self._documents:
            if document.path in paths:
                document.refresh()
        self.touched.emit(paths)
        if self._count_revision(paths):
            store.configure(store.state.recipe, keep_error=state.configuration is not None)

    def _count_revision(self, paths: Collection[Path]) -> bool:
        """Note that files have changed. False if none of them can make a difference."""
        recipe, program = self._store.state.recipe, self._store.state.program
        read = {recipe.path, *(program.dependencies if program else ())}
        matters = any(path in read or path.suffix in _SHAPES_A_RESULT for path in paths)
        if matters:
            self._store.update(recipe=replace(recipe, revision=recipe.revision + 1))
        return matters
