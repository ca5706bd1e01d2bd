"""Jumping to a definition or to a place that was found, and the way back."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QTextCursor

from ibexlab.base import paths
from ibexlab.gui.editor.code_edit import CodeEdit
from ibexlab.gui.editor.lookup import Lookup
from ibexlab.gui.editor.project import Project, Spot
from ibexlab.gui.editor.search import Hits, as_hits
from ibexlab.gui.editor.syntax import column_of
from ibexlab.gui.model.background import LatestAnswer
from ibexlab.gui.model.documents import after_move
from ibexlab.gui.model.workspace import Workspace

_Visit = tuple[Spot, QTextCursor]
"""While the file stays open, the cursor keeps to the place as the text is edited."""


class Navigator(QObject):
    undecided = Signal(object)
    """A name has these definitions, as Hits."""
    missed = Signal(str)
    """Why there is nowhere to go."""

    def __init__(self, workspace: Workspace, current: Callable[[], CodeEdit | None]) -> None:
        super().__init__(workspace)
        self._workspace, self._current = workspace, current
        self._answers = LatestAnswer(self, workspace.report)
        self._earlier: list[_Visit] = []
        self._later: list[_Visit] = []
        workspace.leaving.connect(self._forget)
        workspace.documents.moved.connect(self._follow_move)

    def go_to_definition(self) -> None:
        if not (visit := self._here()):
            return
        project, at = Project.of(self._workspace), visit[0]

        def look() -> tuple[str, Hits]:
            spots = (lookup := Lookup(project, at)).find()
            summary = f"{lookup.name} has {len(spots)} definitions."
            return lookup.name, as_hits(project, spots, summary)

        self._answers.ask(look, lambda answer: self._arrive(at, *answer))

    def jump(self, spot: Spot) -> None:
        if (visit := self._here()) and visit[0][:2] != spot[:2]:
            self._earlier.append(visit)
            self._later.clear()
        self._show(spot)

    def go_back(self) -> None:
        self._retrace(self._earlier, self._later)

    def go_forward(self) -> None:
        self._retrace(self._later, self._earlier)

    def _arrive(self, asked_at: Spot, name: str, hits: Hits) -> None:
        if not (visit := self._here()) or visit[0] != asked_at:
            return  # the user has moved on, and may be typing
        if len(hits.found) == 1:
            self.jump(hits.found[0].spot._replace(length=0))
        elif hits.found:
            self.undecided.emit(hits)
        else:
            self.missed.emit(
                f"No definition of {name} was found." if name else "There is no name here."
            )

    def _retrace(self, source: list[_Visit], other: list[_Visit]) -> None:
        if source:
            spot, cursor = source.pop()
            other += filter(None, [self._here()])
            if not cursor.isNull():
                spot = Spot(spot.file, cursor.blockNumber() + 1, column_of(cursor))
            self._show(spot)

    def _here(self) -> _Visit | None:
        if not (editor := self._current()):
            return None
        return Spot(editor.source.path, editor.line, editor.column), editor.textCursor()

    def _show(self, spot: Spot) -> None:
        # Generated headers and those of the C library are for reading.
        extent, file = self._workspace.present_build.extent, spot.file.resolve()
        is_foreign = extent is not None and file in extent.read - extent.own
        read_only = is_foreign or file.is_relative_to(paths.cache_dir().resolve())
        self._workspace.reveal(spot.file, spot.line, read_only=read_only)
        if (editor := self._current()) and editor.source.path.resolve() == file:
            editor.go_to(*spot[1:])

    def _follow_move(self, old: Path, new: Path) -> None:
        for visits in self._earlier, self._later:
            for index, (spot, cursor) in enumerate(visits):
                visits[index] = spot._replace(file=after_move(spot.file, old, new)), cursor

    def _forget(self) -> None:
        self._answers.forget()
        self._earlier.clear()
        self._later.clear()
