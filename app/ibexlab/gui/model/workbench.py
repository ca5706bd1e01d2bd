"""The jobs that can be done with the open experiment and the target, one at a time."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from PySide6.QtCore import QObject

from ibexlab.base.errors import CancelledError, InputError
from ibexlab.experiment.experiment import Experiment
from ibexlab.gui.model.command_line import build_command
from ibexlab.gui.model.connection import Connection
from ibexlab.gui.model.job import Context, Job, Needs
from ibexlab.gui.model.jobs import JobRunner
from ibexlab.gui.model.state import Stage, State
from ibexlab.gui.model.workspace import Workspace
from ibexlab.toolchain.diagnostics import BuildError, Diagnostic

T = TypeVar("T")

CONNECTING = "Connecting"


def _ignore(_: object) -> None:
    pass


class Workbench(Workspace):
    """Widgets call its methods and draw its `state`; they do not talk to each other."""

    def __init__(self, parent: QObject, address: str) -> None:
        super().__init__(parent, address)
        self.jobs = JobRunner(self, self._fail)
        self.jobs.noted.connect(self.log)
        self.jobs.printed.connect(self.logged)
        self._connection = Connection(self.jobs.relay(self._take_changes))

    def open(self, where: str | os.PathLike[str] | Experiment) -> bool:
        opened = super().open(where)
        if opened and self.state.experiment and self.state.experiment.prebuilt:
            self.do_stage(Stage.COMPILE)  # only the program knows its fields
        return opened

    def close(self) -> None:
        super().close()
        self._connection.close()

    def submit(
        self,
        job: Job[T],
        on_done: Callable[[T], object] = _ignore,
        on_partial: Callable[[Any], object] = _ignore,
        on_begin: Callable[[State], object] = _ignore,
    ) -> None:
        """Start a job, unless one is under way. If it fails, the window shows why.

        The callbacks run on the window's thread. `on_begin` gets the State that the work gets,
        and `on_partial` what the work publishes.
        """
        on_sources = job.needs.program or job.needs is Needs.SOURCES
        if not (self.state.ready if on_sources else self.state.idle):
            return
        if on_sources and not self.save_all():
            return

        def begin() -> None:
            state, publish = self.state, self.jobs.relay(on_partial)
            on_begin(state)
            self.jobs.start(
                job.title,
                lambda progress: self._connection.run(job, Context(state, progress, publish)),
                partial(self._succeed, on_done),
            )

        self._store.update(job=job.title, stage=None, error=None)
        if on_sources:  # first catch up with the disk, so that the State says what is built
            caught_up = partial(self._begin_if_sound, job.needs, begin)
            self.jobs.start(job.title, lambda _: self._watcher.scan(), lambda _: caught_up())
        else:
            begin()

    def stop(self) -> None:
        if not self.state.idle:
            self.jobs.stop()
            self._store.update(stopping=True)

    def do_stage(self, stage: Stage) -> None:
        """Do one stage on its own. An upload needs the other two, and so includes them."""
        if stage is Stage.CONNECT:
            self.submit(Job(CONNECTING, self._connection.connect))
        elif stage is Stage.COMPILE:
            self.echo(partial(build_command, self.state))
            self.submit(Job("Compiling", _ignore, Needs.PROGRAM))
        else:
            self.submit(Job("Uploading", self._connection.upload, Needs.PROGRAM))

    def connect_to(self, address: str) -> None:
        """Make it the target, and connect afresh even if it is that already."""
        if self.state.idle:
            self._store.update(address=address, identity=None, uploaded_hash=None)
            self.submit(Job(CONNECTING, self._connection.connect, Needs.FREE_TARGET))

    def disconnect_target(self) -> None:
        said = f"Disconnected from {self.state.address}."
        self.submit(Job("Disconnecting", _ignore, Needs.FREE_TARGET), lambda _: self.log(said))

    def export(self, path: Path, write: Callable[[], object], on_done: Callable[[], None]) -> None:
        def confirm(_: object) -> None:
            self.log(f"Exported to {path}.")
            on_done()

        self.submit(Job("Exporting", lambda _: write()), confirm)

    def _begin_if_sound(self, needs: Needs, begin: Callable[[], None]) -> None:
        self._store.configure(self.state.recipe)
        if self.state.stopping:
            self._fail(CancelledError())
        elif self.state.error and needs.program:
            self._fail(self.state.error)
        else:
            self.dismiss_error()
            begin()

    def _succeed(self, on_done: Callable[[T], object], value: T) -> None:
        try:
            on_done(value)
        finally:
            self._store.update(job=None, stage=None, stopping=False)

    def _fail(self, error: Exception) -> None:
        if isinstance(error, CancelledError):
            self.log(error.cause)
            self._store.update(job=None, stage=None, stopping=False)
            return
        # A user's own SystemVerilog is compiled in the later stages, with the simulator.
        stage, located = self.state.stage, isinstance(error, InputError) and error.file is not None
        unbuilt = stage is Stage.COMPILE or (stage is not None and located)
        changes = {"stage": Stage.COMPILE, "built_from": None, "diagnostics": _diagnostics(error)}
        self._store.report(error, job=None, stopping=False, **(changes if unbuilt else {}))
        in_sources = unbuilt or self.state.configuration is None
        if in_sources and isinstance(error, InputError) and error.file:
            with suppress(InputError):  # the error on show matters more than why it cannot open
                self.revealed.emit(self.documents.open(error.file), error.line)

    def _take_changes(self, **changes: Any) -> None:
        if program := changes.get("program"):
            self._watcher.follow(program.dependencies)
        self._store.update(**changes)


def _diagnostics(error: Exception) -> tuple[Diagnostic, ...]:
    if isinstance(error, BuildError):
        return error.diagnostics
    if isinstance(error, InputError) and error.file:
        return (Diagnostic("error", error.cause, error.file, error.line),)
    return ()
