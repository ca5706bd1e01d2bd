"""A piece of long work as a value: what it needs, and what it is given on its thread."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from ibexlab.base.progress import Progress

if TYPE_CHECKING:
    from ibexlab.gui.model.state import Background, State
    from ibexlab.measure.session import Session
    from ibexlab.targets import Target

T = TypeVar("T")


class Needs(Enum):
    """What the Workbench prepares before the work begins."""

    NOTHING = auto()
    FREE_TARGET = auto()
    """The window's connection is closed."""
    TARGET = auto()
    """`Context.target` is connected. The work may replace its program."""
    SOURCES = auto()
    """Edits are saved and a board is free. The work builds programs and connects by itself."""
    PROGRAM = auto()
    """Edits are saved, and the chosen program is compiled."""
    SESSION = auto()
    """`Context.session` has the chosen program on the target."""
    OBSERVABLE_SESSION = auto()
    """As SESSION, but on a simulator if the target cannot show each cycle."""

    @property
    def program(self) -> bool:
        return self in (Needs.PROGRAM, Needs.SESSION, Needs.OBSERVABLE_SESSION)

    @property
    def on_target(self) -> bool:
        """Whether the work runs on the window's connection, even if that leads to a board."""
        return self in (Needs.TARGET, Needs.SESSION)


@dataclass
class Context:
    """All that a job's thread gets of the window."""

    state: State
    progress: Progress
    publish: Callable[[Any], None]
    """Sends a partial result to the window. The work must not change that value afterwards."""
    detach: Callable[[], None]
    """Sends a job that has a `background` there. From then on the user may edit and open what
    they like, so the work calls it once it has read all that it needs of the experiment."""
    depends_on: Callable[[Collection[Path]], None]
    """Names files whose change outdates the result, besides the chosen program's own."""
    _target: Target | None = None
    _session: Session | None = None

    @property
    def target(self) -> Target:
        assert self._target is not None, "the job does not say that it needs a target"
        return self._target

    @property
    def session(self) -> Session:
        assert self._session is not None, "the job does not say that it needs a session"
        return self._session


@dataclass(frozen=True)
class Job(Generic[T]):
    title: str
    work: Callable[[Context], T]
    """Runs on another thread, so it is a function of values and never a widget's method."""
    needs: Needs = Needs.NOTHING
    uses: tuple[str, ...] = ()
    """What it cannot share with a job in the background, by name. `needs` adds the board."""
    background: Background | None = None
    """What the window says of it after `Context.detach`."""

    def holds(self, state: State) -> tuple[str, ...]:
        """All that it must have to itself."""
        on_target = self.needs.on_target or self.needs is Needs.SOURCES
        board = [state.address] if on_target and state.kind.exclusive else []
        return *board, *self.uses, *([self.background.place] if self.background else [])
