"""What the window needs of a page."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import ClassVar

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from ibexlab.base.presentation import Place, Tone
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.widgets.notice import Links, Notice


class Page(QWidget):
    """List a subclass in `page_area.PAGES`: it gets a tab, and the Run button while on show."""

    wanted = Signal()
    """A command from the menus has done something here that the user should see."""

    title: ClassVar[str]
    verb: ClassVar[str]
    """The text of the Run button."""
    wide: ClassVar[bool] = False
    """Whether it starts with the editor's space as well as its own."""
    uses_parameters: ClassVar[bool] = True
    """If not, the parameters and flags on the left are hidden while it is on show."""

    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self.workbench = workbench
        self.remembered: Sequence[QWidget] = ()
        """The forms whose boxes are filled in again when the experiment is next opened."""

    def go(self) -> None:
        """What the Run button does."""
        raise NotImplementedError

    def command_line(self) -> str:
        """The command that does what `go` would."""
        raise NotImplementedError

    def take_file(self, path: Path) -> bool:
        """Offered each file that is dropped on the window. True if it is this page's kind."""
        return False

    def menu_actions(self) -> Sequence[QAction]:
        return ()


def mark_outdated(notice: Notice, reason: str | None) -> None:
    if reason:
        notice.say(Tone.WARNING, f"Out of date. {reason}.")
    else:
        notice.hide()


def links_to(workbench: Workbench, places: Iterable[Place | None]) -> Links:
    found = (place for place in places if place and place.file.is_file())
    return {f"Go to {place}": partial(workbench.reveal, *place) for place in found}
