"""What the window needs of a page."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import ClassVar

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.widgets.basics import place
from ibexlab.gui.widgets.notice import Links, Notice


class Page(QWidget):
    """List a subclass in `page_area.PAGES`: it gets a tab, and the Run button while on show."""

    title: ClassVar[str]
    """The text of its tab, and of the Run button."""
    wide: ClassVar[bool] = False
    """Whether it starts with the editor's space as well as its own."""
    uses_parameters: ClassVar[bool] = True
    """If not, the parameters and flags on the left are hidden while it is on show."""

    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self.workbench = workbench

    def start(self) -> None:
        """Do this page's work, through `Workbench.measure`."""
        raise NotImplementedError

    def command_line(self) -> str:
        """The command that does what `start` would."""
        raise NotImplementedError

    def take_file(self, path: Path) -> bool:
        """Offered each file that is dropped on the window. True if it is this page's kind."""
        return False

    def menu_actions(self) -> Sequence[QAction]:
        return ()


def mark_outdated(notice: Notice, reason: str | None) -> None:
    if reason:
        notice.say("warning", f"Out of date. {reason}.")
    else:
        notice.hide()


def link_to_source(workbench: Workbench, file: Path | None, line: int | None) -> Links:
    if file is None or not file.is_file():
        return {}
    return {f"Go to {place(file, line)}": partial(workbench.reveal, file, line)}
