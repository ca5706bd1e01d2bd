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
from ibexlab.experiment.experiment import Configuration
from ibexlab.experiment.sources import (
    CXX_SUFFIXES,
    SOURCE_SUFFIXES,
    reserve_sources,
    select_sources,
)
from ibexlab.gui.model.documents import Document, Documents
from ibexlab.gui.model.store import Store
from ibexlab.gui.model.watcher import Watcher
from ibexlab.toolchain.extent import CODE_SUFFIXES

_SHAPES_A_RESULT = (*CODE_SUFFIXES, ".toml", ".py", ".sv", ".vmem")
# The label, or the definition in C, of main or else of what an upstream folder's harness calls.
_ENTRIES = [
    re.compile(name + rb"\s*(?::|\([^;{]{0,600}\{)")
    for name in (rb"\bmain", rb"crypto_(?:aead_(?:en|de)crypt|hash|kem_keypair|sign_keypair)")
]
_SEARCHED, _SEARCHED_BYTES = 50, 200_000


def _defines(file: Path, entry: re.Pattern[bytes]) -> bool:
    with suppress(InputError):
        return bool(entry.search(files.read_bytes(file, _SEARCHED_BYTES)))
    return False


def _built(configuration: Configuration | None) -> set[Path]:
    with suppress(InputError):
        if configuration:
            where = configuration.settings, configuration.experiment.manifest_path
            return {*select_sources(*where), *reserve_sources(*where)}
    return set()


def _first_to_read(sources: list[Path], built: Collection[Path]) -> Path:
    """Where the program starts. A source that is not built, as a KAT generator, is passed over."""
    sources = [file for file in sources if file in built] or sources
    sources = sorted(sources, key=lambda file: (file.stem != "main", len(file.parts)))[:_SEARCHED]
    found = (file for entry in _ENTRIES for file in sources if _defines(file, entry))
    return next(found, sources[0])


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
            built = _built(self._store.state.configuration)
            with suppress(InputError):
                self._documents.open(_first_to_read(sources, built))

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
        experiment = self._store.state.experiment
        named = experiment.manifest.model_dump_json() if experiment else ""  # examples, vectors
        matters = any(
            path in read or path.suffix in _SHAPES_A_RESULT or f'{path.name}"' in named
            for path in paths
        )
        if matters:
            self._store.update(recipe=replace(recipe, revision=recipe.revision + 1))
        return matters
