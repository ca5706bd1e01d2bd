"""The breakpoints, and the line at which the debugger stands. The editor's margin shows both."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QTextCursor

from ibexlab.base.presentation import Place
from ibexlab.gui.model.documents import Document, Documents, after_move


@dataclass(eq=False)
class Breakpoint:
    file: Path
    """Resolved."""
    line: int
    condition: str = ""
    problem: str = ""
    """Why the debugger could not set it."""

    @property
    def place(self) -> Place:
        return Place(self.file, self.line)


class Breakpoints(QObject):
    edited = Signal()
    """The user has added or removed one, or changed a condition."""
    changed = Signal()
    """Anything that the margin shows."""

    def __init__(self, documents: Documents) -> None:
        super().__init__(documents)
        self._documents = documents
        self._anchors: dict[Breakpoint, QTextCursor | None] = {}
        """In an open file, a cursor keeps each with its line while the text is edited."""
        self.halt: Place | None = None
        self.edited.connect(self.changed)
        documents.opened.connect(self._adopt)

    def __iter__(self) -> Iterator[Breakpoint]:
        return iter(list(self._anchors))

    def in_file(self, file: Path) -> dict[int, Breakpoint]:
        """By line. `file` is resolved."""
        return {each.line: each for each in self if each.file == file}

    def toggle(self, file: Path, line: int) -> None:
        if found := self.in_file(file).get(line):
            self.remove(found)
        else:
            self.put(file, line)

    def put(self, file: Path, line: int, condition: str = "") -> None:
        """In place of any on that line."""
        if found := self.in_file(file).get(line):
            del self._anchors[found]
        self._anchor(Breakpoint(file, line, condition.strip()))
        self.edited.emit()

    def remove(self, breakpoint_: Breakpoint) -> None:
        self._anchors.pop(breakpoint_, None)
        self.edited.emit()

    def clear(self) -> None:
        self._anchors.clear()
        self.edited.emit()

    def move(self, old: Path, new: Path) -> None:
        """A file or folder has been renamed. Both paths are resolved."""
        for each in self:
            each.file = after_move(each.file, old, new)
        self.edited.emit()

    def note_outcome(self, breakpoint_: Breakpoint, line: int, problem: str = "") -> None:
        """Note what the debugger has made of one. It gives way to one that has that line."""
        if breakpoint_ not in self._anchors:
            return
        if self.in_file(breakpoint_.file).get(line, breakpoint_) is not breakpoint_:
            self.remove(breakpoint_)
            return
        breakpoint_.line, breakpoint_.problem = line, problem
        self._anchor(breakpoint_)
        self.changed.emit()

    def set_halt(self, place: Place | None) -> None:
        self.halt = place and Place(place.file.resolve(), place.line)
        self.changed.emit()

    def _anchor(self, breakpoint_: Breakpoint) -> None:
        self._anchors[breakpoint_] = None
        for document in self._documents:
            block = document.content.findBlockByNumber(breakpoint_.line - 1)
            if document.path.resolve() == breakpoint_.file and block.isValid():
                self._anchors[breakpoint_] = QTextCursor(block)

    def _adopt(self, document: Document) -> None:
        file = document.path.resolve()
        for each in self.in_file(file).values():
            self._anchor(each)
        document.content.contentsChanged.connect(partial(self._follow_edit, document))

    def _follow_edit(self, document: Document) -> None:
        taken, before = set(), [each.line for each in self]
        for each in self.in_file(document.path.resolve()).values():
            if (anchor := self._anchors[each]) and not anchor.isNull():
                each.line = anchor.blockNumber() + 1
            if each.line in taken:
                del self._anchors[each]
            taken.add(each.line)
        if before != [each.line for each in self]:
            self.changed.emit()
