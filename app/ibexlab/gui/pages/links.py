"""The links of a notice, which lead to a source line, to the Run page or to the debugger."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial

from ibexlab.base.errors import IbexLabError
from ibexlab.base.presentation import Message, Place
from ibexlab.base.run_point import RunPoint
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.widgets.notice import Links, Notice

_Links = dict[str, Callable[[], object]]


def links_to(workbench: Workbench, places: Iterable[Place | None]) -> _Links:
    found = (place for place in places if place and place.file.is_file())
    return {f"Go to {place}": partial(workbench.reveal, *place) for place in found}


def run_link(workbench: Workbench, point: RunPoint | None, text: str = "Run this input") -> _Links:
    usable = point and not point.stored
    return {text: partial(workbench.run_requested.emit, point)} if usable else {}


def debug_link(
    workbench: Workbench, point: RunPoint | None, text: str = "Debug from here"
) -> _Links:
    return {text: partial(workbench.debug_requested.emit, point)} if point else {}


def show_error(
    workbench: Workbench, notice: Notice, error: IbexLabError, links: Links | None = None
) -> None:
    """In the window's terms, with a link to its place before `links`."""
    place = links_to(workbench, [Place(error.file, error.line)] if error.file else [])
    notice.show_message(
        workbench.glossary.message(Message.of_error(error)), place | dict(links or {})
    )
