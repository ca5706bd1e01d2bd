"""Copies of unsaved edits, which outlive a logout, a kill or a crash."""

from __future__ import annotations

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QObject, QTimer

from ibexlab.base import files, paths
from ibexlab.base.errors import InputError
from ibexlab.gui.model.documents import Document, Documents

FORMAT = 1
_DELAY_MS = 1000


def _digest(path: Path) -> str:
    return hashlib.sha256(os.fsencode(path.resolve())).hexdigest()[:16]


class Drafts(QObject):
    """A draft exists while its document is unsaved. Saving it, or letting it go, removes it."""

    def __init__(self, documents: Documents) -> None:
        super().__init__(documents)
        self._documents = documents
        self._folder = Path()
        self._ours: set[Path] = set()  # another window's drafts are not ours to remove
        self._timer = QTimer(self, singleShot=True, interval=_DELAY_MS)
        self._timer.timeout.connect(self.write)
        documents.opened.connect(self._follow)
        documents.moved.connect(lambda *_: self.write())  # before the old drafts are removed
        documents.changed.connect(self._remove_needless)

    def recover(self, experiment: Path) -> list[Document]:
        """Reopen what was left unsaved in this experiment, and keep its drafts from now on."""
        self._folder = paths.data_dir() / "drafts" / _digest(experiment)
        recovered = []
        for file in sorted(self._folder.glob("*.json")):
            with suppress(OSError, ValueError, LookupError, TypeError, InputError):
                draft = json.loads(file.read_bytes())
                if draft["format"] > FORMAT:
                    continue
                original, text = bytes.fromhex(draft["original"]), draft["text"]
                recovered.append(self._documents.recover(Path(draft["path"]), original, text))
                self._ours.add(file)
        self._remove_needless()
        return [document for document in recovered if document.unsaved]

    def write(self) -> bool:
        """False if a draft could not be written."""
        try:
            for document in self._documents.unsaved:
                draft = {
                    "format": FORMAT,
                    "path": str(document.path),
                    "text": document.text,
                    "original": document.original.hex(),
                }
                self._folder.mkdir(parents=True, exist_ok=True)
                files.write_bytes(file := self._file(document), json.dumps(draft).encode())
                self._ours.add(file)
        except (OSError, InputError):
            return False
        return True

    def discard(self) -> None:
        """The user has let the edits go."""
        self._timer.stop()
        self._remove(self._ours)

    def _file(self, document: Document) -> Path:
        return self._folder / f"{_digest(document.path)}.json"

    def _follow(self, document: Document) -> None:
        document.content.contentsChanged.connect(self._schedule)

    def _schedule(self) -> None:
        if not self._timer.isActive():  # or steady typing would put it off for ever
            self._timer.start()

    def _remove_needless(self) -> None:
        self._remove(self._ours - set(map(self._file, self._documents.unsaved)))

    def _remove(self, drafts: set[Path]) -> None:
        self._ours = self._ours - drafts
        for file in drafts:
            with suppress(OSError):
                file.unlink()
