"""Which files and branches the present choices would build, kept up to date in the background."""

from __future__ import annotations

from collections.abc import Collection
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from ibexlab.base.errors import IbexLabError
from ibexlab.base.progress import Progress
from ibexlab.gui.model.background import LatestAnswer
from ibexlab.gui.model.state import State
from ibexlab.gui.model.store import Store
from ibexlab.measure.session import Session
from ibexlab.toolchain.extent import CODE_SUFFIXES, Extent, find_extent

_PAUSE_MS = 300


class PresentBuild(QObject):
    changed = Signal()

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._store = store
        self.extent: Extent | None = None
        """Of the files as they are saved. None while it is not known."""
        self.obstacle = ""
        """Why it cannot be known, if so."""
        self._closed = False
        self._choices: object = None
        self._sources: object = None
        self._progress = Progress()
        self._answers = LatestAnswer(self, store.report)
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self._ask)
        store.changed.connect(self._follow)

    def notice(self, touched: Collection[Path]) -> None:
        """These files have changed on disk."""
        read = self.extent.own if self.extent else ()
        if any(file.suffix in CODE_SUFFIXES or file in read for file in touched):
            self._start_again()

    def close(self) -> None:
        self._closed = True
        self._stop()

    def _follow(self, state: State) -> None:
        recipe = state.recipe
        choices = recipe.path, recipe.parameters, recipe.flags, recipe.core, recipe.compiler
        sources = recipe.revision, state.configuration is None
        is_linked = self.extent and self.extent.awaits_link and _linked(state) is not None
        if choices != self._choices and (self.extent or self.obstacle):
            self.extent, self.obstacle = None, ""
            self.changed.emit()
        if (choices, sources) != (self._choices, self._sources) or is_linked:
            self._choices, self._sources = choices, sources
            self._start_again()

    def _stop(self) -> None:
        self._pause.stop()
        self._progress.cancel()
        self._answers.forget()

    def _start_again(self) -> None:
        self._stop()
        if not self._closed:
            self._pause.start()

    def _ask(self) -> None:
        state = self._store.state
        if state.stage and not state.idle:  # the user is waiting for the compiler
            self._pause.start()
        elif state.configuration and not state.configuration.experiment.prebuilt:
            self._progress = Progress()
            self._answers.ask(partial(_find, state, self._progress), self._take)
        else:
            self._take((None, ""))

    def _take(self, answer: tuple[Extent | None, str]) -> None:
        if answer != (self.extent, self.obstacle):
            self.extent, self.obstacle = answer
            self.changed.emit()
            self._follow(self._store.state)  # a program may have been linked meanwhile


def _linked(state: State) -> tuple[Path, ...] | None:
    is_current = state.built_from == state.recipe
    return state.program.dependencies if state.program and is_current else None


def _find(state: State, progress: Progress) -> tuple[Extent | None, str]:
    assert state.experiment
    try:
        configuration = Session(state.experiment, **state.build_values).configuration
        return find_extent(configuration, progress, _linked(state)), ""
    except IbexLabError as error:
        return None, error.cause
    except OSError as error:  # a file went away meanwhile, which is noticed in turn
        return None, f"{error.strerror}."
