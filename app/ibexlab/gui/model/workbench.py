"""The jobs that can be done with the open experiment and the target, one at a time."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from PySide6.QtCore import QObject

from ibexlab.base.errors import CancelledError, InputError
from ibexlab.base.progress import Progress
from ibexlab.experiment.experiment import Experiment
from ibexlab.gui.model.command_line import build_command
from ibexlab.gui.model.connection import Connection
from ibexlab.gui.model.desk import Desk
from ibexlab.gui.model.jobs import JobRunner
from ibexlab.gui.model.state import Basis, Stage, State
from ibexlab.toolchain.diagnostics import BuildError, Diagnostic

if TYPE_CHECKING:
    from ibexlab.measure.session import Session
    from ibexlab.targets import Target

T = TypeVar("T")

CONNECTING = "Connecting"


class Workbench(Desk):
    """Widgets call its methods and draw its `state`; they do not talk to each other."""

    def __init__(self, parent: QObject, address: str) -> None:
        super().__init__(parent, address)
        self.jobs = JobRunner(self)
        self.jobs.noted.connect(self.logged)
        self._connection = Connection(self._publish)

    def open(self, where: str | os.PathLike[str] | Experiment) -> bool:
        opened = super().open(where)
        if opened and self.state.experiment and self.state.experiment.prebuilt:
            self.do_stage(Stage.COMPILE)  # only the program knows its fields
        return opened

    def close(self) -> None:
        super().close()
        self._connection.close()

    def do_stage(self, stage: Stage) -> None:
        """Do one stage on its own. An upload needs the other two, and so includes them."""

        def work(state: State, progress: Progress) -> None:
            stages = list(Stage) if stage is Stage.UPLOAD else [stage]
            self._connection.prepare(state, stages, progress)
            if stage is Stage.UPLOAD:
                self._connection.upload(self._connection.session(state, progress), always=True)

        if stage is Stage.CONNECT:
            self.start(CONNECTING, partial(work, self.state), lambda _: None)
        else:
            if stage is Stage.COMPILE:
                self.echo(partial(build_command, self.state))
            self._start_on_sources("Starting", work, lambda *_: None)

    def connect_to(self, address: str) -> None:
        """Make it the target, and connect afresh even if it is that already."""

        def work(state: State, progress: Progress) -> None:
            self._connection.close()
            self._connection.prepare(state, [Stage.CONNECT], progress)

        if self.state.idle:
            self._store.update(address=address, identity=None, uploaded_hash=None)
            self.start(CONNECTING, partial(work, self.state), lambda _: None)

    def disconnect_target(self) -> None:
        said = f"Disconnected from {self.state.address}."
        self.start_disconnected("Disconnecting", lambda _: None, lambda _: self.logged.emit(said))

    def start_connected(
        self, title: str, work: Callable[[Target, Progress], T], on_done: Callable[[T], None]
    ) -> None:
        """Do work that needs the chip, but no experiment."""
        lend = partial(self._connection.lend, self.state)
        self.start(title, lambda progress: work(lend(progress), progress), on_done)

    def start_disconnected(
        self, title: str, work: Callable[[Progress], T], on_done: Callable[[T], None]
    ) -> None:
        """Do work that needs the board to be free."""

        def alone(progress: Progress) -> T:
            self._connection.close()
            return work(progress)

        self.start(title, alone, on_done)

    def measure(
        self, title: str, work: Callable[[Session, State], T], on_done: Callable[[T, Basis], None]
    ) -> None:
        """Save, do the stages that are due, and call `work` on the job's thread."""

        def prepared(state: State, progress: Progress) -> T:
            self._connection.prepare(state, list(Stage), progress)
            session = self._connection.session(state, progress)
            self._connection.upload(session, always=False)
            return work(session, state)

        self._start_on_sources(title, prepared, on_done)

    def observe(
        self, title: str, work: Callable[[Session, State], T], on_done: Callable[[T, Basis], None]
    ) -> None:
        """As `measure`, for work that only the simulator can do. A board is left as it is."""

        def aside(state: State, progress: Progress) -> T:
            self._connection.prepare(state, [Stage.COMPILE], progress)
            with self._connection.session(state, progress, aside=True) as session:
                return work(session, state)

        if self.state.on_board:
            self._start_on_sources(title, aside, on_done)
        else:
            self.measure(title, work, on_done)

    def measure_variants(
        self, title: str, work: Callable[[State, Progress], T], on_done: Callable[[T, Basis], None]
    ) -> None:
        """Save, and call `work`, which builds its own programs: the chosen one may be broken."""

        def alone(state: State, progress: Progress) -> T:
            if state.on_board:
                self._connection.close()  # a board serves one connection, and `work` makes its own
            return work(state, progress)

        self._start_on_sources(title, alone, on_done, needs_configuration=False)

    def start(
        self, title: str, work: Callable[[Progress], T], on_done: Callable[[T], None]
    ) -> None:
        """Do any long work. If it fails, the window shows why."""
        if self.state.idle:
            self._store.update(job=title, stage=None, error=None)
            self._launch(title, work, on_done)

    def export(self, path: Path, write: Callable[[], object], on_done: Callable[[], None]) -> None:
        def confirm(_: object) -> None:
            self.logged.emit(f"Exported to {path}.")
            on_done()

        self.start("Exporting", lambda _: write(), confirm)

    def stop(self) -> None:
        if not self.state.idle:
            self.jobs.stop()
            self._store.update(stopping=True)

    def _start_on_sources(
        self,
        title: str,
        work: Callable[[State, Progress], T],
        on_done: Callable[[T, Basis], None],
        *,
        needs_configuration: bool = True,
    ) -> None:
        """Bring the state up to date with the disk first, so that the result's basis is true."""

        def scanned(_: None) -> None:
            self._store.configure(self.state.recipe)
            state = self.state
            if state.stopping:
                self._fail(CancelledError())
            elif state.error and needs_configuration:
                self._fail(state.error)
            else:
                self.dismiss_error()
                self._launch(title, partial(work, state), lambda value: on_done(value, state.basis))

        if self.state.ready and self.save(self.documents.unsaved):
            self._watcher.follow(self.state.stimulus.files)
            self._store.update(job=title, stage=None, error=None)
            self.jobs.start(title, lambda _: self._watcher.scan(), scanned, self._fail)

    def _launch(
        self, title: str, work: Callable[[Progress], T], on_done: Callable[[T], None]
    ) -> None:
        def succeed(value: T) -> None:
            try:
                on_done(value)
            finally:
                self._store.update(job=None, stage=None, stopping=False)

        self.jobs.start(title, partial(self._connection.guard, work), succeed, self._fail)

    def _fail(self, error: Exception) -> None:
        compiling = self.state.stage is Stage.COMPILE
        if isinstance(error, CancelledError):
            self.logged.emit(error.cause)
            self._store.update(job=None, stage=None, stopping=False)
            return
        unbuilt = {"built_from": None, "diagnostics": _diagnostics(error)} if compiling else {}
        self._store.report(error, job=None, stopping=False, **unbuilt)
        in_sources = compiling or self.state.configuration is None
        if in_sources and isinstance(error, InputError) and error.file:
            with suppress(InputError):  # the error on show matters more than why it cannot open
                self.revealed.emit(self.documents.open(error.file), error.line)

    def _publish(self, **changes: Any) -> None:
        """Change the state from the job's thread."""
        if program := changes.get("program"):
            self.jobs.post(partial(self._watcher.follow, program.dependencies))
        self.jobs.post(partial(self._store.update, **changes))


def _diagnostics(error: Exception) -> tuple[Diagnostic, ...]:
    return tuple(error.diagnostics) if isinstance(error, BuildError) else ()
