"""The Verify page: many inputs, each checked against the reference or a file of vectors."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QCheckBox, QLineEdit, QRadioButton

from ibexlab.experiment.manifest import FILE_NAME
from ibexlab.gui.model.choices import typed_path, whole_number
from ibexlab.gui.model.command_line import build_options, command_line, input_options
from ibexlab.gui.model.state import Basis, State
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.pages.job_progress import JobProgress
from ibexlab.gui.pages.page import Page, mark_outdated
from ibexlab.gui.pages.verify.result import VerificationView, verdict
from ibexlab.gui.panels.options import HeldFields, OptionBoxes
from ibexlab.gui.widgets import dialogs
from ibexlab.gui.widgets.basics import action, button, column, frame, grid
from ibexlab.gui.widgets.notice import Notice
from ibexlab.measure.session import Session
from ibexlab.measure.verify import DEFAULT_RANDOM_RUNS, NothingToRunError, Verification, verify

_JOB = "Verifying"
_VECTOR_SUFFIXES = (".rsp", ".kat", ".txt", ".csv", ".tsv")
_INVITATION = (
    "Check the output for many inputs",
    "Random inputs are checked against the experiment's reference. A NIST .rsp, LWC KAT or CSV "
    "file brings its own answers, and you can drop one on this window.",
)
_NO_REFERENCE = (
    'Choose a file of vectors, or name a reference in experiment.toml: reference = "host" for the '
    'same C built for this computer, or reference = "FILE.py:FUNCTION".'
)


@dataclass(frozen=True)
class _Request:
    vectors: Path | None
    random: str
    """The number of inputs as it was typed. It counts only without vectors."""
    fields: Mapping[str, str]
    parity: bool

    @property
    def count(self) -> int | None:
        return whole_number(self.random, "number of inputs")


class VerifyPage(Page):
    title = verb = "Verify"

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        self.verification: Verification | None = None
        self._made_from: tuple[Basis, _Request] | None = None
        self._file_changed = False

        self.use_random = QRadioButton("Random inputs")
        self.use_random.setChecked(True)
        self.count = QLineEdit(placeholderText=str(DEFAULT_RANDOM_RUNS))
        self.count.setAccessibleName("Number of random inputs")
        self.use_file = QRadioButton("Vector file")
        self.file = QLineEdit(placeholderText=".rsp, KAT or CSV")
        self.file.setAccessibleName("Path of the vector file")
        self.browse = button("File…", self._browse, tip="Select a file of vectors")
        self._choose_file = action(self, "Choose a &vector file…", self._browse, "Ctrl+Shift+V")
        self.options = OptionBoxes(workbench, "seed", "max_cycles")
        self.hold = HeldFields(workbench, "They stay fixed, and fill what a file lacks")
        self.parity = QCheckBox("Parity: demand the simulator's output and cycles too")
        sources = grid(stretching=1)
        sources.addWidget(self.use_random, 0, 0)
        sources.addWidget(self.count, 0, 1, 1, 2)
        for place, widget in enumerate([self.use_file, self.file, self.browse]):
            sources.addWidget(widget, 1, place)
        self._form = frame(column(sources, self.options, self.hold, self.parity, spacing=6))

        self.advice, self.outdated = Notice(), Notice()
        self.progress = JobProgress(workbench, _JOB)
        self.view = VerificationView(workbench)
        self._invitation = self.invite(*_INVITATION)
        self.remembered = [self._form]
        parts = self._form, self.advice, self.progress, self.outdated
        self.setLayout(layout := column(*parts, margins=(14, 10)))
        layout.addWidget(self._invitation, 1)
        layout.addWidget(self.view, 1)

        self.count.textEdited.connect(lambda: self.use_random.setChecked(True))
        self.file.textEdited.connect(lambda: self.use_file.setChecked(True))
        for edit in self.count.textChanged, self.file.textChanged:
            edit.connect(self._draw)
        for tick in self.use_file.toggled, self.hold.toggled, self.parity.toggled:
            tick.connect(self._draw)
        workbench.changed.connect(self._draw)
        workbench.opened.connect(self._start_afresh)
        workbench.touched.connect(self._notice_edit)
        self._draw()

    def start(self) -> None:
        if self.use_file.isChecked() and not self._request.vectors and not self._browse():
            return
        request = self._request
        self.workbench.follow([request.vectors] if request.vectors else [])
        self.workbench.measure(_JOB, partial(self._verify, request), partial(self._finish, request))

    def command_line(self) -> str:
        state, request = self.workbench.state, self._request
        source = ("vectors", str(request.vectors)) if request.vectors else ("random", request.count)
        options = [*build_options(state), source, *input_options(state, request.fields)]
        return command_line("verify", state, options, *["--parity"] * request.parity)

    def menu_actions(self) -> Sequence[QAction]:
        return [self._choose_file]

    def take_file(self, path: Path) -> bool:
        if suits := path.suffix.lower() in _VECTOR_SUFFIXES and path.is_file():
            self._use(path)
        return suits

    @property
    def _request(self) -> _Request:
        fields, parity = self.hold.fields, self.parity.isChecked() and self.workbench.state.on_board
        if not self.use_file.isChecked():
            return _Request(None, self.count.text(), fields, parity)
        return _Request(typed_path(self.file.text()), "", fields, parity)

    def _browse(self) -> bool:
        if path := dialogs.ask_file(self, "Select a file of vectors", typed_path(self.file.text())):
            self._use(path)
        return path is not None

    def _use(self, path: Path) -> None:
        self.file.setText(str(path))
        self.use_file.setChecked(True)
        self.wanted.emit()

    def _verify(self, request: _Request, session: Session, _: State) -> Verification:
        self.workbench.jobs.post(self._forget)
        try:
            return verify(
                session,
                vectors=request.vectors,
                random=request.count,
                fields=request.fields,
                parity=request.parity,
            )
        except NothingToRunError as error:
            return error.verification  # its reasons read better as a list than as one message

    def _finish(self, request: _Request, verification: Verification, basis: Basis) -> None:
        self.verification, self._made_from = verification, (basis, request)
        self.view.show_verification(verification, request.vectors)
        self.workbench.logged.emit(f"{verification.source}: {verdict(verification)[1]}")

    def _start_afresh(self) -> None:
        self.advice.hide()  # its link is to one experiment's manifest
        self.file.clear()
        self.use_random.setChecked(True)
        self._forget()

    def _forget(self) -> None:
        self.verification = self._made_from = None
        self._file_changed = False
        self._draw()

    def _notice_edit(self, paths: frozenset[Path]) -> None:
        used = self._made_from[1] if self._made_from else self._request
        if used.vectors in paths:
            self._file_changed = True
            self._draw()

    def _why_outdated(self, state: State) -> str | None:
        if self._made_from is None:
            return None
        basis, request = self._made_from
        if request != self._request:
            return "The choice of inputs has changed"
        if self._file_changed:
            return "The vector file has changed"
        return state.outdates(basis, fields=bool(request.fields))

    def _draw(self) -> None:
        state = self.workbench.state
        busy = state.job == _JOB
        for control in self._form, self.advice, self._choose_file:
            control.setEnabled(state.ready)
        self.parity.setVisible(state.on_board)
        self._advise(state)
        shown = self.verification is not None and not busy
        self._invitation.content.setVisible(not busy)
        self._invitation.setVisible(not shown)
        self.view.setVisible(shown)
        reason = self._why_outdated(state) if shown else None
        mark_outdated(self.outdated, reason)
        self.view.set_current(reason is None)

    def _advise(self, state: State) -> None:
        configuration = state.configuration
        unchecked = configuration is not None and configuration.settings.reference is None
        needed = self.use_random.isChecked() and not self._request.parity
        if not (configuration and unchecked and needed) or state.error:
            self.advice.hide()
        elif self.advice.isHidden():
            manifest = {f"Edit {FILE_NAME}": self.workbench.edit_manifest} if state.editable else {}
            self.advice.say(
                "info",
                "Random inputs need a reference, and this experiment has none.",
                _NO_REFERENCE,
                {"Choose a vector file…": self._browse, **manifest},
            )
