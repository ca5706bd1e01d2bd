"""What all pages share: the experiment, its open files, the target, the job and the log."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from ibexlab.errors import CancelledError, IbexLabError, InputError
from ibexlab.experiment.experiment import Experiment, open_experiment
from ibexlab.experiment.manifest import FILE_NAME, Manifest
from ibexlab.experiment.parameters import applicable
from ibexlab.experiment.sources import SOURCE_SUFFIXES
from ibexlab.gui.model.connection import Connection
from ibexlab.gui.model.documents import Document, Documents
from ibexlab.gui.model.jobs import JobRunner
from ibexlab.gui.model.state import Basis, Recipe, Stage, State, Stimulus
from ibexlab.gui.model.watcher import Watcher
from ibexlab.progress import Progress
from ibexlab.toolchain.diagnostics import BuildError, Diagnostic

if TYPE_CHECKING:
    from ibexlab.measure.session import Session
    from ibexlab.targets import Target

T = TypeVar("T")
LineNotes = Mapping[Path, Mapping[int, str]]
"""By a file's resolved path, and then by line."""

CONNECTING = "Connecting"
_SHAPES_A_RESULT = (*SOURCE_SUFFIXES, ".h", ".toml", ".py", ".sv", ".vmem")


class Workbench(QObject):
    """Widgets call its methods and draw its `state`; they do not talk to each other."""

    changed = Signal(State)
    opened = Signal(object)
    """Another Experiment has been opened."""
    logged = Signal(str)
    revealed = Signal(object, object)
    """The editor should show a Document, at a line or None."""
    touched = Signal(object)
    """The set of watched files that have changed on disk."""
    annotated = Signal(object)
    """The editor's margin should show these LineNotes, and no others."""

    def __init__(self, parent: QObject, address: str) -> None:
        super().__init__(parent)
        self.state = State(address=address)
        self.jobs = JobRunner(self)
        self.jobs.noted.connect(self.logged)
        self.documents = Documents(self)
        self.documents.opened.connect(self._follow_document)
        self.documents.changed.connect(self._count_unsaved)
        self._connection = Connection(self._publish)
        self._watcher = Watcher(self)
        self._watcher.listed.connect(self._take_listing, Qt.ConnectionType.QueuedConnection)
        self._watcher.changed.connect(self._take_changes, Qt.ConnectionType.QueuedConnection)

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
        for document in self.documents:
            self.documents.close(document)
        self._watcher.watch(experiment.path)
        self._watcher.follow([experiment.path] if experiment.path.is_file() else [])
        self.state = replace(
            self.state,
            experiment=experiment,
            files=(),
            recipe=Recipe(experiment.path),
            stimulus=Stimulus(),
            program=None,
            built_from=None,
            diagnostics=(),
        )
        self._configure()
        self.opened.emit(experiment)
        self.logged.emit(f"Opened {experiment.path}.")
        if experiment.prebuilt:
            self.do_stage(Stage.COMPILE)  # only the program knows its fields
        return True

    def choose(self, parameters: Mapping[str, str]) -> None:
        wanted = {**self.state.recipe.parameters, **parameters}
        self.state = replace(self.state, recipe=replace(self.state.recipe, parameters=wanted))
        self._configure()

    def set_flags(self, flags: str) -> None:
        self.state = replace(self.state, recipe=replace(self.state.recipe, flags=flags))
        self._configure()

    def set_core(self, core: str) -> None:
        self.state = replace(self.state, recipe=replace(self.state.recipe, core=core))
        self._configure()

    def set_stimulus(self, stimulus: Stimulus) -> None:
        self._update(stimulus=stimulus)

    def set_secure_send(self, secure: bool) -> None:
        self._update(secure_send=secure)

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
            self._start_on_sources("Starting", work, lambda *_: None)

    def connect_to(self, address: str) -> None:
        """Make it the target, and connect afresh even if it is that already."""

        def work(state: State, progress: Progress) -> None:
            self._connection.close()
            self._connection.prepare(state, [Stage.CONNECT], progress)

        if self.state.idle:
            self.state = replace(self.state, address=address, identity=None, uploaded_hash=None)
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
            self._update(job=title, stage=None, error=None)
            self._launch(title, work, on_done)

    def export(self, path: Path, write: Callable[[], object], on_done: Callable[[], None]) -> None:
        def confirm(_: object) -> None:
            self.logged.emit(f"Exported to {path}.")
            on_done()

        self.start("Exporting", lambda _: write(), confirm)

    def stop(self) -> None:
        if not self.state.idle:
            self.jobs.stop()
            self._update(stopping=True)

    def report(self, error: BaseException) -> None:
        """Show an error in place. One that is not ours is a bug, and is called that."""
        if not isinstance(error, IbexLabError):
            error = IbexLabError(
                f"Ibex Lab has a bug: {type(error).__name__}: {error}",
                "Your files are unharmed. Please report this message and what led to it.",
            )
        self.logged.emit(error.output.rstrip() if isinstance(error, BuildError) else str(error))
        self._update(error=error)

    def dismiss_error(self) -> None:
        self._update(error=None, stage=None if self.state.idle else self.state.stage)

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
            self._configure()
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
            self._update(job=title, stage=None, error=None)
            self.jobs.start(title, lambda _: self._watcher.scan(), scanned, self._fail)

    def _launch(
        self, title: str, work: Callable[[Progress], T], on_done: Callable[[T], None]
    ) -> None:
        def succeed(value: T) -> None:
            try:
                on_done(value)
            finally:
                self._update(job=None, stage=None, stopping=False)

        self.jobs.start(title, partial(self._connection.guard, work), succeed, self._fail)

    def _fail(self, error: Exception) -> None:
        compiling = self.state.stage is Stage.COMPILE
        self.state = replace(self.state, job=None, stopping=False)
        if isinstance(error, CancelledError):
            self.logged.emit(error.cause)
            self._update(stage=None)
            return
        if compiling:
            self.state = replace(self.state, built_from=None, diagnostics=_diagnostics(error))
        self.report(error)
        in_sources = compiling or self.state.configuration is None
        if in_sources and isinstance(error, InputError) and error.file:
            with suppress(InputError):  # the error on show matters more than why it cannot open
                self.revealed.emit(self.documents.open(error.file), error.line)

    # Keeping the state true

    def _update(self, **changes: Any) -> None:
        self.state = replace(self.state, **changes)
        if program := changes.get("program"):
            self._watcher.follow(program.dependencies)
        self.changed.emit(self.state)

    def _publish(self, **changes: Any) -> None:
        self.jobs.post(partial(self._update, **changes))

    def _configure(self, *, keep_error: bool = False) -> None:
        """Read the manifest again, and apply the chosen parameters to it."""
        experiment, recipe = self.state.experiment, self.state.recipe
        assert experiment is not None
        configuration, error = None, self.state.error if keep_error else None
        try:
            experiment = open_experiment(experiment.path)
            recipe = replace(recipe, parameters=applicable(experiment.manifest, recipe.parameters))
            configuration = experiment.configure(recipe.parameters, recipe.flags, recipe.core)
        except InputError as fault:
            error = fault
        self._update(experiment=experiment, recipe=recipe, configuration=configuration, error=error)

    def _follow_document(self, document: Document) -> None:
        document.noted.connect(self.logged)
        # At once, or an old result would pass for current until the watcher comes round.
        document.saving.connect(lambda: self._count_revision({document.path}))
        self._watcher.follow([document.path])

    def _count_unsaved(self) -> None:
        if (unsaved := bool(self.documents.unsaved)) != self.state.unsaved:
            self._update(unsaved=unsaved)

    def _take_listing(self, root: Path, files: tuple[Path, ...]) -> None:
        if root != self.state.recipe.path:
            return
        first = not self.state.files
        self._update(files=files)
        sources = [file for file in files if file.suffix in SOURCE_SUFFIXES]
        if first and sources and not list(self.documents):
            with suppress(InputError):
                main = min(sources, key=lambda file: (file.stem != "main", len(file.parts)))
                self.revealed.emit(self.documents.open(main), None)

    def _take_changes(self, root: Path, paths: frozenset[Path]) -> None:
        state = self.state
        if root != state.recipe.path:
            return
        for document in self.documents:
            if document.path in paths:
                document.refresh()
        self.touched.emit(paths)
        if paths & state.stimulus.files:
            self._update(stimulus=replace(state.stimulus, revision=state.stimulus.revision + 1))
        if self._count_revision(paths):
            self._configure(keep_error=state.configuration is not None)

    def _count_revision(self, paths: Collection[Path]) -> bool:
        """Note that files have changed. False if none of them can make a difference."""
        recipe, program = self.state.recipe, self.state.program
        read = {recipe.path, *(program.dependencies if program else ())}
        matters = any(path in read or path.suffix in _SHAPES_A_RESULT for path in paths)
        if matters:
            self._update(recipe=replace(recipe, revision=recipe.revision + 1))
        return matters


def _diagnostics(error: Exception) -> tuple[Diagnostic, ...]:
    return tuple(error.diagnostics) if isinstance(error, BuildError) else ()
