"""What the window asks of each of its pages."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import ClassVar

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction, QShowEvent
from PySide6.QtWidgets import QWidget

from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.model.workspace import LineNotes


class Page(QWidget):
    """Listed in `page_area.PAGES`, it gets a tab, and the Run button while on show."""

    wanted = Signal()
    """A command from the menus has done something here that the user should see."""
    verb_changed = Signal()
    """Or `shows_parameters` has."""

    title: ClassVar[str]
    verb: str
    """The text of the Run button."""
    wide: ClassVar[bool] = False
    """Whether it starts with the editor's space as well as its own."""
    editor_share: ClassVar[float] = 0.5
    """How much of the width of both the editor gets, until the user drags the line between them."""
    uses_parameters: ClassVar[bool] = True
    """Whether its job is on the program that the parameters and flags on the left choose."""
    place: ClassVar[str | None] = None
    """Its name as the place of a job in the background, if it has such jobs."""
    remembered: Sequence[QWidget] = ()
    """The forms whose boxes are filled in again when the experiment is next opened."""

    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self.workbench = workbench
        self._margin: LineNotes = {}

    @property
    def shows_parameters(self) -> bool:
        """If not, the parameters and flags on the left give way to a note while it is on show."""
        return self.uses_parameters

    @property
    def works_unasked(self) -> bool:
        """Whether the job under way is one that the page has started by itself."""
        return False

    def annotate(self, notes: LineNotes) -> None:
        """Write into the editor's margin. Of two pages that do, the one last on show has it."""
        if notes != self._margin:
            self._margin = notes
            self.workbench.annotated.emit(notes)

    def showEvent(self, event: QShowEvent) -> None:
        if self._margin:
            self.workbench.annotated.emit(self._margin)

    def go(self) -> None:
        """What the Run button does."""
        raise NotImplementedError

    def command_line(self) -> str:
        """The command that does the same. Raises InputError."""
        raise NotImplementedError

    def remembered_forms(self) -> Mapping[str, Sequence[QWidget]]:
        """By the section of the settings that keeps them. Within one, no two boxes share a name."""
        return {self.title: self.remembered}

    def take_file(self, path: Path) -> bool:
        """Offered each file that is dropped on the window. True if it is this page's kind."""
        return False

    def menu_actions(self) -> Sequence[QAction]:
        """For the Run menu."""
        return ()
