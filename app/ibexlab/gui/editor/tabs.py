"""The editor: a tab for each open document."""

from __future__ import annotations

import bisect
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QSplitter, QStackedWidget, QTabWidget, QWidget

from ibexlab.base.errors import InputError
from ibexlab.base.presentation import Place, Tone
from ibexlab.experiment.experiment import Experiment
from ibexlab.gui.editor import old_names
from ibexlab.gui.editor.code_edit import CodeEdit
from ibexlab.gui.editor.completion import Completion
from ibexlab.gui.editor.manifest_form import ask_declarations
from ibexlab.gui.editor.navigation import Navigator
from ibexlab.gui.editor.project import Project
from ibexlab.gui.editor.replace_bar import ReplaceBar
from ibexlab.gui.editor.search_panel import SearchPanel
from ibexlab.gui.model.documents import Document, short_names
from ibexlab.gui.model.state import State
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.model.workspace import LineNotes
from ibexlab.gui.widgets import dialogs
from ibexlab.gui.widgets.basics import ElidedLabel, button, column, frame, literal, row, tooltip
from ibexlab.gui.widgets.invitation import Invitation
from ibexlab.gui.widgets.notice import Notice
from ibexlab.toolchain.diagnostics import Diagnostic
from ibexlab.toolchain.extent import CODE_SUFFIXES

_PAUSE_MS = 300


def _why_empty(experiment: Experiment | None) -> tuple[str, str]:
    if experiment is None:
        return "Open an experiment", "Any folder of C or assembly is one. You can drop it here."
    if experiment.prebuilt:
        return "No sources", "This program is already built, and has no sources to edit."
    return "No file is open", "Choose one on the left, or drop a folder of C or assembly here."


def _index_at(line: str, column: int) -> int:
    """Of a column as GCC counts them: from 1, with a tab stop at every eighth."""
    return bisect.bisect_left(
        range(len(line)), column - 1, key=lambda n: len(line[:n].expandtabs())
    )


class EditorTabs(QWidget):
    copy_requested = Signal()
    """The user wants a copy of the bundled experiment, in order to edit it."""
    moved = Signal(str)
    """Where the cursor is, in words."""
    menu_requested = Signal(object, QPoint)
    """For this CodeEdit, at a point of its text."""

    def __init__(self, workbench: Workbench, *openers: QWidget) -> None:
        """`openers` are the buttons to show while no experiment is open."""
        super().__init__()
        self._workbench = workbench
        self._editors: dict[Document, CodeEdit] = {}
        self._diagnostics: Sequence[Diagnostic] = ()
        self._notes: LineNotes = {}
        self._listing: Sequence[Path] = ()
        self._dimming = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._dimming.timeout.connect(self._dim)

        self.tabs = QTabWidget(tabsClosable=True, movable=True)
        self.tabs.tabBar().setAccessibleName("Open files")
        self.tabs.currentChanged.connect(self._draw)
        self.tabs.currentChanged.connect(self._dim)
        self.tabs.tabCloseRequested.connect(lambda index: self._close(self._document_at(index)))
        self.notice = Notice()
        self._notice_frame = frame(column(self.notice, margins=(8, 6)))
        self.find_bar = ReplaceBar(lambda: self.editor)
        self._openers = frame(row(*openers))
        self._empty = Invitation("", "", self._openers)
        tip = "Bundled experiments stay as they are"
        self.copy_link = button("Make a copy to edit…", self.copy_requested.emit, "link", tip)
        self.tabs.setCornerWidget(frame(row(self.copy_link, margins=(10, 10))))
        self._stack = QStackedWidget()
        self._stack.addWidget(self._empty)
        self._stack.addWidget(self.tabs)
        self.remark = ElidedLabel()
        """What the build makes of the file on show, or why a jump led nowhere."""
        self._remark_frame = frame(row(self.remark, margins=(10, 3)), "footer")
        self.search_panel = SearchPanel(workbench)
        self.navigator = Navigator(workbench, lambda: self.editor)
        self.navigator.undecided.connect(self.search_panel.offer)
        self.navigator.missed.connect(self._remark)
        self.search_panel.chosen.connect(self.navigator.jump)
        self.search_panel.closed.connect(lambda: self.editor and self.editor.setFocus())
        parts = self._notice_frame, (self._stack, 1), self._remark_frame, self.find_bar
        halves = QSplitter(Qt.Orientation.Vertical, handleWidth=1, childrenCollapsible=False)
        halves.addWidget(frame(column(*parts, spacing=0)))
        halves.addWidget(self.search_panel)
        halves.setSizes([3000, 2000])
        self.setLayout(column(halves))

        workbench.documents.opened.connect(self._add)
        workbench.documents.closed.connect(self._remove)
        workbench.documents.changed.connect(self._draw)
        workbench.documents.moved.connect(self._follow_move)
        workbench.present_build.changed.connect(self._dim)
        workbench.form_requested.connect(self.declare)
        workbench.revealed.connect(self._reveal)
        workbench.pointed.connect(self._point)
        workbench.banded.connect(self._band)
        workbench.annotated.connect(self._annotate)
        workbench.changed.connect(self._follow)
        self._follow(workbench.state)
        self._draw()

    @property
    def document(self) -> Document | None:
        return self._document_at(self.tabs.currentIndex())

    @property
    def editor(self) -> CodeEdit | None:
        return self._editors[document] if (document := self.document) else None

    def save_current(self) -> None:
        if (document := self.document) and (document.unsaved or document.disk == "gone"):
            self._workbench.save([document])

    def close_current(self) -> None:
        self._close(self.document)

    def show_next(self) -> None:
        if self.tabs.count():
            self.tabs.setCurrentIndex((self.tabs.currentIndex() + 1) % self.tabs.count())

    def ask_line(self) -> None:
        if (editor := self.editor) and (
            line := dialogs.ask_line(self, editor.line, editor.blockCount())
        ):
            editor.go_to(line)
            editor.setFocus()

    def complete(self, editor: CodeEdit) -> None:
        if completion := editor.findChild(Completion):
            completion.ask()

    def declare(self, table: str = "inputs") -> None:
        if leftovers := ask_declarations(self, self._workbench, table):
            self.search_panel.point_out(leftovers, Project.of(self._workbench))

    def may_close(self, documents: Sequence[Document]) -> bool:
        """Ask about unsaved edits. True once they are saved, or the user has let them go."""
        if not (unsaved := [document for document in documents if document.unsaved]):
            return True
        answer = dialogs.ask_to_save(self, [document.path.name for document in unsaved])
        if answer == dialogs.Answer.Save:
            return self._workbench.save(unsaved)
        return answer == dialogs.Answer.Discard

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.find_bar.hide()
        super().keyPressEvent(event)

    def _document_at(self, index: int) -> Document | None:
        widget = self.tabs.widget(index)
        return next((each for each, editor in self._editors.items() if editor is widget), None)

    def _add(self, document: Document) -> None:
        editor = self._editors[document] = CodeEdit(document)
        editor.gutter.show_breakpoints(self._workbench.breakpoints, document.path.resolve())
        editor.refused.connect(self._explain_read_only)
        editor.cursorPositionChanged.connect(self._announce_position)
        editor.definition_requested.connect(self.navigator.go_to_definition)
        editor.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        editor.customContextMenuRequested.connect(partial(self.menu_requested.emit, editor))
        editor.textChanged.connect(self._dimming.start)
        Completion(editor, self._workbench)
        self.tabs.addTab(editor, "")
        self._mark_problems(document)
        self._annotate(self._notes)
        self._draw()

    def _close(self, document: Document | None) -> None:
        if document and self.may_close([document]):
            self._workbench.documents.close(document)

    def _remove(self, document: Document) -> None:
        editor = self._editors.pop(document)
        self.tabs.removeTab(self.tabs.indexOf(editor))
        editor.deleteLater()

    def _follow_move(self, old: Path, new: Path) -> None:
        for document, editor in self._editors.items():
            if document.lies_in(new):
                editor.follow_name()
                editor.gutter.show_breakpoints(self._workbench.breakpoints, document.path.resolve())
        project = Project.of(self._workbench).with_move(old, new)
        self.search_panel.point_out(old_names.includes_of(old), project)

    def _dim(self) -> None:
        """Only the file on show."""
        extent = self._workbench.present_build.extent
        if (editor := self.editor) and (document := self.document):
            file = document.path.resolve()
            editor.dim_lines(extent.skipped(file, document.text) if extent else [])
        self._remark()

    def _remark(self, text: str = "") -> None:
        build, document = self._workbench.present_build, self.document
        if document and not text and document.path.suffix in (*CODE_SUFFIXES, ".sv"):
            if build.extent and build.extent.leaves_out(document.path.resolve()):
                text = "The present build does not use this file."
            elif build.obstacle:
                text = f"Nothing is dimmed. {build.obstacle}"
        self.remark.setText(text)
        self._remark_frame.setVisible(bool(text))

    def _reveal(self, document: Document, line: int | None) -> None:
        editor = self._editors[document]
        self.tabs.setCurrentWidget(editor)
        if line:
            here = document.path, line
            problems = (each for each in self._diagnostics if (each.file, each.line) == here)
            column = next((each.column for each in problems if each.column), 1)
            editor.go_to(
                line, _index_at(editor.document().findBlockByNumber(line - 1).text(), column)
            )
            editor.setFocus()

    def _point(self, document: Document, line: int) -> None:
        self.tabs.setCurrentWidget(editor := self._editors[document])
        editor.show_line(line)

    def _band(self, file: Path | None, bands: Mapping[int, int]) -> None:
        for document, editor in self._editors.items():
            editor.band_lines(bands if document.path.resolve() == file else {})

    def _follow(self, state: State) -> None:
        experiment = state.experiment
        title, text = _why_empty(experiment)
        self._empty.title.setText(title)
        self._empty.text.setText(text)
        self._openers.setVisible(experiment is None)
        self.copy_link.setVisible(experiment is not None and experiment.bundled)
        self.copy_link.setEnabled(state.idle)
        if state.files is not self._listing:
            self._listing = state.files
            self._name_tabs()
        if state.diagnostics != self._diagnostics:
            self._diagnostics = state.diagnostics
            for document in self._editors:
                self._mark_problems(document)

    def _annotate(self, notes: LineNotes) -> None:
        self._notes = notes
        for document, editor in self._editors.items():
            editor.gutter.set_notes(notes.get(document.path.resolve(), {}))

    def _mark_problems(self, document: Document) -> None:
        self._editors[document].mark_lines(
            {
                problem.line: severity
                for severity in ("warning", "error")  # on one line, the later wins
                for problem in self._diagnostics
                if problem.severity == severity and problem.file == document.path and problem.line
            }
        )

    def _name_tabs(self) -> None:
        names = short_names([each.path for each in self._editors], self._listing)
        root = self._workbench.state.recipe.path
        for each, editor in self._editors.items():
            name = each.path.name if each.path.parent == root else names[each.path]
            mark = " (conflict)" if each.disk == "conflict" else " •" if each.unsaved else ""
            self.tabs.setTabText(index := self.tabs.indexOf(editor), literal(name) + mark)
            self.tabs.setTabToolTip(index, tooltip(str(each.path)))

    def _draw(self) -> None:
        self._stack.setCurrentWidget(self.tabs if self._editors else self._empty)
        self._name_tabs()
        document = self.document
        if document and document.disk == "conflict":
            self.notice.say(
                Tone.WARNING,
                f"{document.path.name} was changed by another program while you edited it.",
                "Whichever version you keep, Undo brings back the other.",
                {"Keep mine": self._keep_mine, "Load theirs": self._take_theirs},
            )
        elif document and document.disk == "gone":
            self.notice.say(
                Tone.WARNING,
                f"{document.path.name} is no longer on disk.",
                links={"Save it again": self.save_current, "Close it": self.close_current},
            )
        elif document and document.disk == "unreadable":
            cause = f"{document.path.name} has become a file that the editor cannot show."
            self.notice.say(Tone.WARNING, cause, links={"Close it": self.close_current})
        self._notice_frame.setVisible(document is not None and document.disk != "same")
        self._announce_position()

    def _keep_mine(self) -> None:
        try:
            if document := self.document:
                document.keep_mine()
                self._workbench.dismiss_error()
        except InputError as error:
            self._workbench.report(error)

    def _take_theirs(self) -> None:
        if document := self.document:
            document.take_theirs()
            self._workbench.dismiss_error()

    def _explain_read_only(self) -> None:
        document, experiment = self.document, self._workbench.state.experiment
        if document and document.bundled and experiment and experiment.bundled:
            self.notice.say(
                Tone.STRONG,
                f"{experiment.name} comes with Ibex Lab, and stays as it is.",
                links={"Make a copy to edit…": self.copy_requested.emit},
            )
        else:
            self.notice.say(Tone.STRONG, "This file is read-only.")
        self._notice_frame.show()

    def _announce_position(self) -> None:
        document, editor = self.document, self.editor
        if self.remark.text():
            self._remark()
        if document is None or editor is None:
            self.moved.emit("")
            self._workbench.cursor_moved.emit(None)
            return
        self._workbench.cursor_moved.emit(Place(document.path, editor.line))
        position = f"Line {editor.line}, column {editor.column + 1}"
        self.moved.emit(f"{position} · {document.format}" + " · read-only" * document.read_only)
