"""The Debug page's jobs: all that has to be built and found before GDB starts."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ibexlab.base.errors import InputError
from ibexlab.base.options import words_for
from ibexlab.base.run_point import RunPoint
from ibexlab.debugger.gdb import find_gdb
from ibexlab.debugger.server import Server
from ibexlab.debugger.start import DebugStart
from ibexlab.debugger.survey import Surveyor
from ibexlab.gui.model.command_line import experiment_word, plain_command
from ibexlab.gui.model.job import Context, Needs
from ibexlab.gui.model.state import State
from ibexlab.measure.replay import NoReplayError
from ibexlab.measure.session import Session
from ibexlab.targets import DEFAULT_TARGET

_FOR_DEBUGGING = "-Og"


@dataclass(frozen=True)
class Wish:
    """Which run is to be debugged, and in which build."""

    start: DebugStart
    options: Mapping[str, Any]
    """A Session's, for how the program is run."""
    point: RunPoint | None = None
    """Of the finding that has led here."""
    for_debugging: bool = False

    @property
    def needs(self) -> Needs:
        return Needs.SOURCES if self.point and self.point.experiment else Needs.PROGRAM

    def setup(self, state: State) -> dict[str, Any]:
        return self._finished(state.build_values | dict(self.options))

    def stored_setup(self) -> dict[str, Any]:
        """For the point's own copy of its experiment."""
        assert self.point is not None
        return self._finished(dict(self.point.options))

    def _finished(self, setup: dict[str, Any]) -> dict[str, Any]:
        flags = (*setup.get("flags", ()), *[_FOR_DEBUGGING] * self.for_debugging)
        return setup | {"flags": flags, "target": DEFAULT_TARGET, "secure_send": False}

    def from_entry(self) -> Wish:
        return replace(self, start=replace(self.start, cycle=0, window=None, address=None))

    def command_line(self, state: State) -> str:
        experiment, setup = experiment_word(state), self.setup(state)
        if self.point and self.point.experiment:
            experiment, setup = str(self.point.experiment), self.stored_setup()
        start = words_for(vars(self.start), DebugStart)
        return plain_command("debug", experiment, *words_for(setup, Session), *start)


@dataclass(frozen=True)
class Opened:
    wish: Wish
    gdb: Path
    server: Server
    surveyor: Surveyor
    texts: Mapping[int, str]
    """Of the instructions, by address."""
    stored: bool
    """Whether the sources are a campaign's copy, which must not be edited."""
    other_program: bool
    """Whether the finding was of another program, so that its cycle means nothing here."""


def open_run(wish: Wish, context: Context) -> Opened | NoReplayError:
    session, stored = _session(wish, context)
    found_in = wish.point and wish.point.image_hash
    other = not wish.for_debugging and found_in not in (None, session.program.image_hash)
    if other or wish.for_debugging:
        wish = wish.from_entry()
    try:
        surveyor = Surveyor(session, wish.from_entry().start)
    except NoReplayError as refusal:
        return refusal
    gdb = find_gdb(context.progress)
    server = Server(session, wish.start)
    return Opened(wish, gdb, server, surveyor, session.code_map.texts, stored, other)


def record_waves(wish: Wish, file: Path, context: Context) -> None:
    with _session(wish, context)[0].on_simulator(waves=file) as session:
        session.runner().run_seeded(*wish.start.run_in(session), context.progress)


def _session(wish: Wish, context: Context) -> tuple[Session, bool]:
    """Of the open experiment, unless only the point's copy of one still gives its program."""
    state, point = context.state, wish.point
    assert state.experiment is not None
    if not (point and point.experiment):
        return Session(state.experiment, **wish.setup(state), progress=context.progress), False
    setup = wish.stored_setup()
    how = {name: setup[name] for name in ("seed", "max_cycles", "rng")}
    with suppress(InputError):  # the open one may be any other, and need not compile
        own = Session(state.experiment, **state.build_values, progress=context.progress)
        if own.program.image_hash == point.image_hash and own.core.name == setup["core"]:
            values = replace(wish, options=how).setup(state)
            return Session(state.experiment, **values, progress=context.progress), False
    return Session(point.experiment, **setup, progress=context.progress), True
