"""What all pages share: the experiment, its open files, the target, the job and the log."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from PySide6.QtCore import QObject, Signal

from ibexlab.errors import CancelledError, InputError
from ibexlab.experiment.experiment import Experiment, open_experiment
from ibexlab.experiment.manifest import FILE_NAME, Manifest
from ibexlab.gui.model.command_line import build_command
from ibexlab.gui.model.connection import Connection
from ibexlab.gui.model.documents import Document, Documents
from ibexlab.gui.model.drafts import Drafts
from ibexlab.gui.model.jobs import JobRunner
from ibexlab.gui.model.state import Basis, Recipe, Stage, State, Stimulus
from ibexlab.gui.model.store import Store
from ibexlab.gui.model.tracker import Tracker
from ibexlab.progress import Progress
from ibexlab.toolchain.diagnostics import BuildError, Diagnostic

if TYPE_CHECKING:
    from ibexlab.measure.session import Session
    from ibexlab.targets import Target

T = TypeVar("T")
LineNotes = Mapping[Path, Mapping[int, str]]
"""By a file's resolved path, and then by line."""

CONNECTING = "Connecting"


class Workbench(QObject):
    """Widgets call its methods and draw its `state`; they do not talk to each other."""

    leaving = Signal()
    """Another experiment is about to be opened."""
    opened = Signal(object)
    """Another Experiment has been opened."""
    revealed = Signal(object, object)
    """The editor should show a Document, at a line or None."""
    annotated = Signal(object)
    """The editor's margin should show these LineNotes, and no others."""

    def __init__(self, parent: QObject, address: str) -> None:
        super().__init__(parent)
        self._store = Store(self, State(address=address))
        self.changed, self.logged = self._store.changed, self._store.logged
        self.jobs = JobRunner(self)
        self.jobs.noted.connect(self.logged)
        self.documents = Documents(self)
        self.drafts = Drafts(self.documents)
        tracker = Tracker(self._store, self.documents)
        self.touched, self._watcher = tracker.touched, tracker.watcher
        self._connection = Connection(self._publish)

    @property
    def state(self) -> State:
        return self._store.state

    def close(self) -> None:
        self._watcher.close()
        self._connection.close()

    # What the user chooses

    def open(self, where: str | os.PathLike[str] | Experiment) -> bool:
        """Change to another experiment. Open files are closed, saved or not."""
        try:
            experiment = open_experiment(where)
        except InputError as error:
            if error.file is None or error.file.name != FILE_NAME:
                self.report(error)
                return False
            experiment = Experiment(error.file.parent, Manifest())  # to mend it in the editor
        self.leaving.emit()
        for document in self.documents:
            self.documents.close(document)
        self._watcher.watch(experiment.path)
        self._watcher.follow([experiment.path] if experiment.path.is_file() else [])
        self._store.configure(
            Recipe(experiment.path),
            experiment=experiment,
            files=(),
            stimulus=Stimulus(),
            program=None,
            built_from=None,
            diagnostics=(),
        )
        self.opened.emit(experiment)
        self.logged.emit(f"Opened {experiment.path}.")
        for document in self.drafts.recover(experiment.path):
            self.logged.emit(f"Recovered your unsaved edits to {document.path.name}.")
        if experiment.prebuilt:
            self.do_stage(Stage.COMPILE)  # only the program knows its fields
        return True

    def choose(self, parameters: Mapping[str, str]) -> None:
        wanted = {**self.state.recipe.parameters, **parameters}
        self._store.configure(replace(self.state.recipe, parameters=wanted))

    def set_recipe(self, parameters: Mapping[str, str], flags: str, core: str) -> None:
        recipe = replace(self.state.recipe, parameters=parameters, flags=flags, core=core)
        self._store.configure(recipe)

    def set_flags(self, flags: str) -> None:
        self._store.configure(replace(self.state.recipe, flags=flags))

    def set_core(self, core: str) -> None:
        self._store.configure(replace(self.state.recipe, core=core))

    def set_stimulus(self, stimulus: Stimulus) -> None:
        self._store.update(stimulus=stimulus)

    def set_secure_send(self, secure: bool) -> None:
        self._store.update(secure_send=secure)

    def follow(self, paths: Collection[Path]) -> None:
        """Have `touched` report these files too, while this experiment is open."""
        self._watcher.follow(paths)

    def reveal(self, file: Path, line: int | None = None) -> None:
        try:
            self.revealed.emit(self.documents.open(file), line)
        except InputError as error:
            self.report(error)

    def save(self, documents: Collection[Document]) -> bool:
        for document in documents:
            try:
                document.save()
            except InputError as error:
                self.report(error)
                self.revealed.emit(document, None)
                return False
        return True

    # Jobs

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

    def report(self, error: BaseException) -> None:
        self._store.report(error)

    def echo(self, command_line: Callable[[], str]) -> None:
        """Say which command does what the user has just asked for."""
        with suppress(InputError):  # the work itself will say what is wrong
            if (line := command_line()) != self.state.last_command:
                self.logged.emit(f"$ {line}")
                self._store.update(last_command=line)

    def dismiss_error(self) -> None:
        self._store.update(error=None, stage=None if self.state.idle else self.state.stage)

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
