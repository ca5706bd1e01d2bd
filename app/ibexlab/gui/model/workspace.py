"""The open experiment: its files, what the user has chosen for it, and the log."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from ibexlab.base import files, limits
from ibexlab.base.errors import InputError
from ibexlab.base.presentation import Place
from ibexlab.experiment.experiment import Experiment, open_experiment
from ibexlab.experiment.manifest import FILE_NAME, Manifest
from ibexlab.gui.model.breakpoints import Breakpoints
from ibexlab.gui.model.documents import Document, Documents
from ibexlab.gui.model.drafts import Drafts
from ibexlab.gui.model.present_build import PresentBuild
from ibexlab.gui.model.state import Recipe, State, Stimulus
from ibexlab.gui.model.store import Store
from ibexlab.gui.model.text_format import TextFormat
from ibexlab.gui.model.tracker import Tracker

LineNotes = Mapping[Path, Mapping[int, str]]
"""By a file's resolved path, and then by line."""

_BLANK_MANIFEST = """\
# The manual's page on experiments (F1) lists all keys.
format = 1
"""


class Workspace(QObject):
    """Opens, edits and saves an experiment. Its subclass Workbench adds the jobs."""

    leaving = Signal()
    """Another experiment is about to be opened."""
    closing = Signal()
    opened = Signal(object)
    """Another Experiment has been opened."""
    revealed = Signal(object, object)
    """The editor should show a Document, at a line or None."""
    debug_requested = Signal(object)
    """The debugger should open at this RunPoint."""
    annotated = Signal(object)
    """The editor's margin should show these LineNotes, and no others."""
    banded = Signal(object, object)
    """The editor should colour a file's lines, and no others: its path, and a band by line."""
    pointed = Signal(object, object)
    """The editor should show a Document's line, and leave the keyboard where it is."""
    cursor_moved = Signal(object)
    """The editor's cursor is at this Place now, or None."""
    form_requested = Signal(str)
    """The user wants to declare this part of the manifest, such as "parameters"."""
    measured = Signal(object)
    """A job has ended with this Result."""

    def __init__(self, parent: QObject, address: str) -> None:
        super().__init__(parent)
        self._store = Store(self, State(address=address))
        self.changed, self.logged = self._store.changed, self._store.logged
        self.glossary = self._store.glossary
        self.documents = Documents(self)
        self.breakpoints = Breakpoints(self.documents)
        self.drafts = Drafts(self.documents)
        tracker = Tracker(self._store, self.documents)
        self.touched, self._watcher = tracker.touched, tracker.watcher
        self.present_build = PresentBuild(self._store)
        self.touched.connect(self.present_build.notice)
        self.present_build.changed.connect(self._follow_build)
        self.documents.moved.connect(lambda *_: self.follow([each.path for each in self.documents]))

    @property
    def state(self) -> State:
        return self._store.state

    def close(self) -> None:
        self.closing.emit()
        self.present_build.close()
        self._watcher.close()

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
        self.breakpoints.clear()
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
            stage=None,
        )
        self.opened.emit(experiment)
        self.logged.emit(f"Opened {experiment.path}.")
        for document in self.drafts.recover(experiment.path):
            self.logged.emit(f"Recovered your unsaved edits to {document.path.name}.")
        return True

    def choose(self, parameters: Mapping[str, str]) -> None:
        wanted = {**self.state.recipe.parameters, **parameters}
        self._store.configure(replace(self.state.recipe, parameters=wanted))

    def set_recipe(
        self, parameters: Mapping[str, str], flags: str, core: str, compiler: str = ""
    ) -> None:
        recipe = replace(self.state.recipe, parameters=parameters, flags=flags, core=core)
        self._store.configure(replace(recipe, compiler=compiler))

    def set_compiler(self, compiler: str) -> None:
        self._store.configure(replace(self.state.recipe, compiler=compiler))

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

    def reveal(self, file: Path, line: int | None = None, *, read_only: bool = False) -> None:
        try:
            self.revealed.emit(self.documents.open(file, read_only=read_only), line)
        except InputError as error:
            self.report(error)

    def go_to(self, place: Place | None) -> None:
        """Reveal a place, if there is one and its file exists."""
        if place and place.file.is_file():
            self.reveal(*place)

    def point_to(self, place: Place | None) -> None:
        """As `go_to`, but the keyboard stays where it is."""
        if place and place.line and place.file.is_file():
            with suppress(InputError):  # a click on the row says why
                self.pointed.emit(self.documents.open(place.file), place.line)

    def add_file(self, file: Path) -> None:
        """Make it, unless it is there, and show it in the editor."""
        try:
            if not os.path.lexists(file):
                files.write_bytes(file, _BLANK_MANIFEST.encode() * (file.name == FILE_NAME))
        except InputError as error:
            self.report(error)
        else:
            self.reveal(file)

    def manifest_text(self) -> str:
        """With its unsaved edits, or that of a new one if there is none. Raises InputError."""
        assert self.state.experiment
        file = self.state.experiment.manifest_path
        if document := self.documents.find(file):
            return document.text
        if not os.path.lexists(file):
            return _BLANK_MANIFEST
        return TextFormat(files.read_bytes(file, limits.MANIFEST.most), file).text

    def rewrite_manifest(self, text: str) -> bool:
        """As one edit in the editor, which Undo takes back. False if it could not be saved."""
        assert self.state.experiment
        if not os.path.lexists(file := self.state.experiment.manifest_path):
            self.add_file(file)
        try:
            if (document := self.documents.open(file)).read_only:
                raise InputError(f"{FILE_NAME} is read-only, and stays as it is.", file=file)
        except InputError as error:
            self.report(error)
            return False
        document.replace_text(text)
        if saved := self.save([document]):
            self._store.configure(self.state.recipe)
        return saved

    def reconsider(self) -> None:
        """Files have come or gone. Results are out of date at once, before the watcher sees it."""
        self._store.configure(replace(self.state.recipe, revision=self.state.recipe.revision + 1))

    def save(self, documents: Collection[Document]) -> bool:
        for document in documents:
            try:
                document.save()
            except InputError as error:
                self.report(error)
                self.revealed.emit(document, None)
                return False
        return True

    def save_all(self) -> bool:
        """Save the edits, and apply those to the manifest. False if a file cannot be saved."""
        if unsaved := self.documents.unsaved:
            if not self.save(unsaved):
                return False
            self._store.configure(self.state.recipe)
        return True

    def log(self, text: str) -> None:
        self.logged.emit(self.glossary.translate(text))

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

    def _follow_build(self) -> None:
        if extent := self.present_build.extent:
            self.follow(extent.own)
