"""The files that are open for editing, and how each stands to its copy on disk."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterable, Iterator
from difflib import SequenceMatcher
from itertools import accumulate
from pathlib import Path
from typing import Literal

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QTextCursor, QTextDocument
from PySide6.QtWidgets import QPlainTextDocumentLayout

from ibexlab.base import files, limits, paths
from ibexlab.base.errors import InputError
from ibexlab.gui.model.text_format import MOST_COMPARED_EXACTLY, TextFormat

_BUNDLED = (paths.EXPERIMENTS, paths.RUNTIME, paths.STARTERS)

_LINE = re.compile(r".*\n|.+")

Disk = Literal["same", "conflict", "gone", "unreadable"]


class Document(QObject):
    changed = Signal()
    """`unsaved`, `disk` or `format` has changed."""
    saving = Signal()
    noted = Signal(str)

    def __init__(self, path: Path, raw: bytes, parent: QObject) -> None:
        text_format = TextFormat(raw, path)
        super().__init__(parent)
        self.path = path
        self.format = text_format
        self.disk: Disk = "same"
        self.bundled = any(path.resolve().is_relative_to(folder) for folder in _BUNDLED)
        self.read_only = self.bundled or (path.exists() and not os.access(path, os.W_OK))
        self.original = raw
        """The file as it was when it was last read or saved."""
        self.content = QTextDocument(self)
        self.content.setDocumentLayout(QPlainTextDocumentLayout(self.content))
        self.content.setPlainText(text_format.text)
        self.content.setModified(False)
        self.content.modificationChanged.connect(self.changed)

    @property
    def text(self) -> str:
        # toPlainText would turn no-break spaces into ordinary ones.
        return self.content.toRawText().replace("\u2029", "\n")

    @property
    def unsaved(self) -> bool:
        return self.content.isModified()

    def lies_in(self, path: Path) -> bool:
        """Whether it is that file, or in that folder."""
        return self.path.is_relative_to(path) or self.path.resolve().is_relative_to(path)

    def refresh(self) -> None:
        """Follow the file on disk, unless that would overwrite unsaved edits."""
        raw = self._read()
        if raw is None:
            self.disk = "unreadable" if os.path.exists(self.path) else "gone"  # noqa: PTH110
        elif raw == self.original:
            self.disk = "same"
        elif self.unsaved and TextFormat(raw, self.path).text != self.text:
            self.disk = "conflict"
        else:
            self.take_theirs()
        self.changed.emit()

    def take_theirs(self) -> None:
        """Show the file on disk. Undo brings back the text that it replaces."""
        if (raw := self._read()) is not None:
            self.replace_text(TextFormat(raw, self.path).text)
            self._mark_saved(raw)

    def keep_mine(self) -> None:
        """Overwrite the file on disk. Undo brings back the text that it had."""
        mine = self.text
        self.take_theirs()
        self.replace_text(mine)
        self.save()

    def save(self) -> None:
        if self.read_only:
            return
        self.refresh()
        if self.disk == "unreadable":
            cause = f"Another program has changed {self.path.name}, and the editor cannot show it."
            raise InputError(cause, "Copy your edits elsewhere, and close it.", file=self.path)
        if self.disk == "conflict":
            raise InputError(
                f"{self.path.name} was changed both here and by another program.",
                "Choose above the editor which version to keep.",
                file=self.path,
            )
        raw, added = self.format.encode(self.text), set(self.text) - set(self.format.text)
        if self.format.has_stray_bytes and not "".join(added).isascii():
            self.noted.emit(f"{self.path.name} is not all UTF-8, but its new characters are.")
        if raw != self.original:
            self.saving.emit()
        files.write_bytes(self.path, raw)
        self._mark_saved(raw)

    def _read(self) -> bytes | None:
        try:
            if (raw := files.read_bytes(self.path, limits.SHOWN_FILE.most)) != self.original:
                TextFormat(raw, self.path)  # it may no longer be text
        except InputError:
            return None
        return raw

    def _mark_saved(self, raw: bytes) -> None:
        self.original, self.format = raw, TextFormat(raw, self.path)
        self.disk = "same"
        self.content.setModified(False)
        self.changed.emit()

    def replace_text(self, text: str) -> None:
        """One undoable edit of only what differs, so that cursor and breakpoints stay in place."""
        old, new = _LINE.findall(self.text), _LINE.findall(text)
        if len(old) > MOST_COMPARED_EXACTLY:
            old, new = ["".join(old)], [text]
        starts = [0, *accumulate(map(qt_length, old))]
        cursor = QTextCursor(self.content)
        cursor.beginEditBlock()
        for change, first, end, *taken in reversed(SequenceMatcher(None, old, new).get_opcodes()):
            if change != "equal":
                cursor.setPosition(starts[first])
                _overwrite(cursor, "".join(old[first:end]), "".join(new[slice(*taken)]))
        cursor.endEditBlock()


def _overwrite(cursor: QTextCursor, old: str, new: str) -> None:
    """`old` follows the cursor. What the two share at either end is left alone."""
    start, head = cursor.position(), _shared_start(old, new)
    tail = _shared_start(old[head:][::-1], new[head:][::-1])
    cursor.setPosition(start + qt_length(old[:head]))
    cursor.setPosition(start + qt_length(old[: len(old) - tail]), QTextCursor.MoveMode.KeepAnchor)
    cursor.insertText(new[head : len(new) - tail])


def _shared_start(one: str, other: str) -> int:
    return len(os.path.commonprefix([one, other]))  # noqa: RUF071 - these are texts, not paths


def qt_length(text: str) -> int:
    """Qt counts in UTF-16 units, and Python in characters."""
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "surrogatepass")) // 2


def after_move(path: Path, old: Path, new: Path) -> Path:
    """Where `path` is once the file or folder `old` has been renamed."""
    return new / path.relative_to(old) if path.is_relative_to(old) else path


def short_names(wanted: Collection[Path], others: Iterable[Path]) -> dict[Path, str]:
    """Each file's name, after as many of its folders as tell it from the others."""
    by_name: dict[str, set[Path]] = {file.name: set() for file in wanted}
    for file in *wanted, *others:
        by_name.get(file.name, set()).add(file)
    names = {}
    for file in wanted:
        rivals, depth = by_name[file.name] - {file}, 1
        while any(rival.parts[-depth:] == file.parts[-depth:] for rival in rivals):
            depth += 1
        names[file] = str(Path(*file.parts[-depth:]))
    return names


def read_document(path: Path, parent: QObject) -> Document:
    return Document(path, files.read_bytes(path, limits.SHOWN_FILE.most), parent)


class Documents(QObject):
    opened = Signal(Document)
    closed = Signal(Document)
    moved = Signal(object, object)
    """A file or folder with the first path now has the second, and its documents have followed."""
    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._open: dict[Path, Document] = {}

    def __iter__(self) -> Iterator[Document]:
        return iter(list(self._open.values()))

    @property
    def unsaved(self) -> list[Document]:
        return [document for document in self if document.unsaved]

    def find(self, path: Path) -> Document | None:
        """A file has one document, by whichever name it is reached."""
        return self._open.get(path.resolve())

    def open(self, path: Path, *, read_only: bool = False) -> Document:
        if known := self.find(path):
            return known
        document = read_document(path, self)
        document.read_only |= read_only
        return self._add(document)

    def recover(self, path: Path, original: bytes, text: str) -> Document:
        """As if it had stayed open since `original` was edited into `text`."""
        document = self._add(Document(path, original, self))
        document.replace_text(text)
        document.refresh()
        return document

    def move(self, documents: Iterable[Document], old: Path, new: Path) -> None:
        """`old` has been renamed. `documents` lay in it, and keep their edits and their Undo."""
        known_as = {document: path for path, document in self._open.items()}
        for document in documents:
            path = document.path if document.path.is_relative_to(old) else known_as[document]
            document.path = new / path.relative_to(old)
        self._open = {document.path.resolve(): document for document in self}
        self.moved.emit(old, new)
        self.changed.emit()

    def close(self, document: Document) -> None:
        self._open = {path: other for path, other in self._open.items() if other is not document}
        self.closed.emit(document)
        self.changed.emit()
        document.deleteLater()

    def _add(self, document: Document) -> Document:
        self._open[document.path.resolve()] = document
        document.changed.connect(self.changed)
        self.opened.emit(document)
        return document
