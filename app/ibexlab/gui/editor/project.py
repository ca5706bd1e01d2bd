"""The experiment's texts at one moment, edits included. It can be read on any thread."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from ibexlab.base import files, limits
from ibexlab.base.errors import InputError
from ibexlab.gui.model.documents import after_move
from ibexlab.gui.model.state import State
from ibexlab.gui.model.text_format import TextFormat
from ibexlab.gui.model.workspace import Workspace
from ibexlab.toolchain.extent import Extent


class Spot(NamedTuple):
    """Some characters of a line."""

    file: Path
    line: int = 1
    column: int = 0
    length: int = 0


@dataclass(frozen=True)
class Project:
    state: State
    extent: Extent | None
    open_texts: Mapping[Path, str]
    """By resolved path."""

    @classmethod
    def of(cls, workspace: Workspace) -> Project:
        texts = {document.path.resolve(): document.text for document in workspace.documents}
        return cls(workspace.state, workspace.present_build.extent, texts)

    def with_move(self, old: Path, new: Path) -> Project:
        """After a renaming that the list of files does not have yet."""
        listed = tuple(after_move(file, old, new) for file in self.state.files)
        return replace(self, state=replace(self.state, files=listed), extent=None)

    @property
    def own_files(self) -> Sequence[Path]:
        """Those in the folder, and the user's files elsewhere that the build reads."""
        listed = set(map(Path.resolve, self.state.files))
        return [*self.state.files, *sorted((self.extent.own if self.extent else set()) - listed)]

    def text(self, file: Path) -> str | None:
        """As the editor would show it. None if it could not."""
        if (known := self.open_texts.get(file.resolve())) is not None:
            return known
        try:
            return TextFormat(files.read_bytes(file, limits.SHOWN_FILE.most), file).text
        except InputError:
            return None

    def leaves_out(self, file: Path) -> bool:
        return self.extent is not None and self.extent.leaves_out(file.resolve())

    def seen_from(self, file: Path) -> set[Path]:
        """The files that are compiled together with this one, resolved."""
        units = self.extent.units.values() if self.extent else ()
        return {(file := file.resolve())}.union(*(read for read in units if file in read))

    def name_of(self, file: Path) -> str:
        root = self.state.recipe.path
        return str(file.relative_to(root)) if root and file.is_relative_to(root) else file.name
