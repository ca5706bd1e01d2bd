"""The jobs that can be done with the open experiment and the target."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Signal

from ibexlab.base.errors import CancelledError, IbexLabError, InputError
from ibexlab.base.log import report_bug
from ibexlab.experiment.experiment import Experiment
from ibexlab.gui.model.command_line import build_command
from ibexlab.gui.model.connection import Connection
from ibexlab.gui.model.job import Context, Job, Needs
from ibexlab.gui.model.jobs import FOREGROUND, JobRunner
from ibexlab.gui.model.state import Background, Stage, State, as_sentence
from ibexlab.gui.model.workspace import Workspace
from ibexlab.measure.session import Session
from ibexlab.toolchain.diagnostics import BuildError, Diagnostic

T = TypeVar("T")

CONNECTING = "Connecting"


class HeldError(IbexLabError):
    """A job in the background has what another one needs."""

    def __init__(self, reason: str, *, board: bool) -> None:
        remedy = "Work on the simulator meanwhile, or stop it." if board else "Wait, or stop it."
        super().__init__(reason, remedy)
        self.board = board


def _ignore(_: object) -> None:
    pass


def _export(folder: Path, context: Context) -> list[str]:
    state = context.state
    assert state.experiment is not None
    session = Session(state.experiment, **state.build_values, progress=context.progress)
    return list(session.program.export(folder))


class Workbench(Workspace):
    """Widgets call its methods and draw its `state`; they do not talk to each other."""

    summoned = Signal(str)
    """The user wants to see this place, which has a job in the background."""
    run_requested = Signal(object)
    """The Run page should make the run of this RunPoint."""
    long_job_begins = Signal()
    """One that will go to the background."""
    builds_forgotten = Signal()
    """Nothing that was built so far may be used any more."""

    def __init__(self, parent: QObject, address: str) -> None:
        super().__init__(parent, address)
        self.jobs = JobRunner(self)
        self.jobs.noted.connect(self.log)
        self.jobs.noted_at.connect(self._log_from)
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
        on_files: Callable[[Collection[Path]], object] = _ignore,
    ) -> None:
        """Start a job, unless one is in the foreground. If it fails, the window shows why.

        The callbacks run on the window's thread. `on_begin` gets the State that the work gets,
        `on_partial` what the work publishes, and `on_files` what it says that it depends on.
        """
        on_sources = job.needs.program or job.needs is Needs.SOURCES
        if not (self.state.ready if on_sources else self.state.idle):
            return
        holds = job.holds(self.state)
        if self._refuse(*holds) or (on_sources and not self.save_all()):
            return

        def begin() -> None:
            state, publish = self.state, self.jobs.relay(on_partial)
            board = state.address if state.address in holds else None
            moved = job.background and replace(job.background, holds=holds, board=board)
            detach = self.jobs.relay(partial(self._detach, moved))
            window = publish, detach, self.jobs.relay(on_files)
            on_begin(state)
            self.jobs.start(
                job.title,
                lambda told: self._connection.run(job, Context(state, told, *window)),
                partial(self._succeed, on_done),
                self._fail,
            )

        if job.background:
            self.dismiss(job.background.place)
            self.long_job_begins.emit()
        self._store.update(job=job.title, stage=None, error=None)
        if on_sources:  # first catch up with the disk, so that the State says what is built
            self.jobs.start(
                job.title,
                lambda _: self._watcher.scan(),
                lambda *_: self._begin_if_sound(job.needs, begin),
                self._fail,
            )
        else:
            begin()

    def stop(self, place: str = FOREGROUND) -> None:
        self.jobs.stop(place)
        if place in self.state.ongoing:
            self._note_background(place, stopping=True)
        elif place == FOREGROUND and not self.state.idle:
            self._store.update(stopping=True)

    def stop_all(self) -> None:
        for place in FOREGROUND, *self.state.ongoing:
            self.stop(place)

    def dismiss(self, place: str) -> None:
        """Forget how the job in the background there has ended, if it has."""
        if place in self.state.background and place not in self.state.ongoing:
            others = {name: each for name, each in self.state.background.items() if name != place}
            self._store.update(background=others)

    def do_stage(self, stage: Stage) -> None:
        """Do one stage on its own. An upload needs the other two, and so includes them."""
        target = (self.state.address,)
        if stage is Stage.CONNECT:
            self.submit(Job(CONNECTING, self._connection.connect, uses=target))
        elif stage is Stage.COMPILE:
            self.echo(partial(build_command, self.state))
            self.submit(Job("Compiling", _ignore, Needs.PROGRAM))
        else:
            self.submit(Job("Uploading", self._connection.upload, Needs.PROGRAM, target))

    def connect_to(self, address: str) -> None:
        """Make it the target, and connect afresh even if it is that already."""
        if self.state.idle and not self._refuse(address):
            self._store.update(address=address, identity=None, uploaded_hash=None)
            self.submit(Job(CONNECTING, self._connection.connect, Needs.FREE_TARGET))

    def disconnect_target(self) -> None:
        said = f"Disconnected from {self.state.address}."
        job = Job("Disconnecting", _ignore, Needs.FREE_TARGET, (self.state.address,))
        self.submit(job, lambda _: self.log(said))

    def save_program(self, folder: Path, on_done: Callable[[str], object]) -> None:
        """Compile, and copy the ELF, the listing and the VMEM images there."""

        def confirm(saved: list[str]) -> None:
            self.logged.emit(said := f"Saved {', '.join(saved)} in {folder}.")
            on_done(said)

        self.echo(partial(build_command, self.state, "--out", str(folder)))
        self.submit(Job("Saving the program", partial(_export, folder), Needs.PROGRAM), confirm)

    def forget_builds(self) -> None:
        """Their files are about to leave the cache."""
        self._store.update(program=None, built_from=None, uploaded_hash=None)
        self.builds_forgotten.emit()

    def export(self, path: Path, write: Callable[[], object], on_done: Callable[[], None]) -> None:
        def confirm(_: object) -> None:
            self.log(f"Exported to {path}.")
            on_done()

        self.submit(Job("Exporting", lambda _: write()), confirm)

    def _refuse(self, *wanted: str) -> bool:
        """True, with the reason on show, if a job in the background has one of these."""
        if reason := self.state.why_held(*wanted):
            boards = (each.board for each in self.state.ongoing.values())
            self.report(HeldError(reason, board=any(board in wanted for board in boards)))
        return reason is not None

    def _begin_if_sound(self, needs: Needs, begin: Callable[[], None]) -> None:
        self._store.configure(self.state.recipe)
        if self.state.stopping:
            self._fail(FOREGROUND, CancelledError())
        elif self.state.error and needs.program:
            self._fail(FOREGROUND, self.state.error)
        else:
            self.dismiss_error()
            begin()

    def _detach(self, job: Background | None) -> None:
        assert job is not None, "the job does not say what it is in the background"
        self.jobs.move(job.place)
        background = {
            **self.state.background,
            job.place: replace(job, stopping=self.state.stopping),
        }
        self._store.update(job=None, stage=None, stopping=False, background=background)

    def _note_background(self, place: str, **changes: Any) -> None:
        known = self.state.background
        self._store.update(background={**known, place: replace(known[place], **changes)})

    def _log_from(self, place: str, text: str) -> None:
        """With its source, since it stands between the lines of other jobs."""
        self.log(f"{as_sentence(self.state.background[place].subject)}: {text}")

    def _succeed(self, on_done: Callable[[T], object], place: str, value: T) -> None:
        try:
            on_done(value)
        finally:
            if place == FOREGROUND:
                self._store.update(job=None, stage=None, stopping=False)
            else:
                self._end_in_background(place, None)

    def _end_in_background(self, place: str, error: Exception | None) -> None:
        """Its error stays with it: the State's own would go with the next job in the foreground."""
        if error is not None and not isinstance(error, IbexLabError):
            error = report_bug(error)
        if error is not None:
            self._log_from(place, str(error))
        fault = None if isinstance(error, CancelledError) else error
        self._note_background(place, ended=True, error=fault)
        if self.state.background[place].stopping and not fault:  # the user knows
            self.dismiss(place)
        if isinstance(self.state.error, HeldError):
            self.dismiss_error()

    def _fail(self, place: str, error: Exception) -> None:
        if place != FOREGROUND:
            self._end_in_background(place, error)
            return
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
