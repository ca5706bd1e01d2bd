"""The form that declares fields, parameters and the reference, by editing experiment.toml."""

from __future__ import annotations

import difflib
import html
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QPlainTextEdit, QRadioButton, QWidget

from ibexlab.base import files
from ibexlab.base.errors import InputError
from ibexlab.base.presentation import Message, Tone
from ibexlab.experiment.manifest import FILE_NAME, Manifest
from ibexlab.experiment.manifest_edits import ManifestText, experiment_with
from ibexlab.experiment.upstream.manifest import HarnessManifest
from ibexlab.gui.editor import old_names
from ibexlab.gui.editor.declarations import EditedManifest, declare
from ibexlab.gui.editor.entry_grid import EntryGrid
from ibexlab.gui.editor.search import Query
from ibexlab.gui.model.workspace import Workspace
from ibexlab.gui.theme import THEME, code_font
from ibexlab.gui.widgets.basics import (
    button,
    column,
    frame,
    heading,
    label,
    line_edit,
    row,
    scrolling,
    tab_set,
    yielding,
)
from ibexlab.gui.widgets.notice import Notice
from ibexlab.gui.widgets.reading_order import Dialog
from ibexlab.toolchain import host

_PAUSE_MS = 250
_UNCHANGED = "None yet. Comments, and all that is not shown here, stay."
_ABOUT = {
    "inputs": "An input called key is proact_in.key in C, and proact_in_key in assembly. "
    "One called input is PROACT_IN, which is also what a program has if none is declared.",
    "outputs": "An output called tag is proact_out.tag in C, and proact_out_tag in assembly. "
    "One called output is PROACT_OUT, which is also what a program has if none is declared.",
    "parameters": "The sources see each as a macro. MODE with the value cbc also defines MODE_CBC.",
}


def ask_declarations(parent: QWidget, workspace: Workspace, table: str) -> Query | None:
    """Gives a search for the names that are no longer declared afterwards, if there are any."""
    if not (workspace.state.editable and (experiment := workspace.state.experiment)):
        return None
    try:
        text = workspace.manifest_text()
        before = experiment_with(text, experiment.path).manifest
    except InputError as error:  # the form could not show it faithfully
        manifest = experiment.manifest_path
        remedy = f"{error.remedy} The form opens once that is mended.".strip()
        workspace.report(InputError(error.cause, remedy, file=manifest, line=error.line))
        workspace.reveal(manifest, error.line)
        return None
    has_harness = isinstance(before, HarnessManifest)
    form = ManifestForm(parent, workspace, experiment.path, text, has_harness=has_harness)
    form.tabs.setCurrentIndex([*_ABOUT, "reference"].index(table))
    form.exec()
    form.deleteLater()
    return old_names.uses_of_lost_names(before, form.applied or before)


class ManifestForm(Dialog):
    def __init__(
        self, parent: QWidget, workspace: Workspace, folder: Path, text: str, *, has_harness: bool
    ) -> None:
        super().__init__(parent, "Fields, parameters and reference")
        self._workspace, self._folder, self._text = workspace, folder, text
        self.applied: Manifest | None = None
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self._check)

        manifest = ManifestText(text)
        content, self.grids = manifest.content(), dict[str, EntryGrid]()
        for table, about in _ABOUT.items():
            about += " The harness has its own, to which these add." * has_harness
            if changed := {str(key[-1]) for key, _ in manifest.find("case", "*", table, "*")}:
                about += f" A [[case]] overrides what stands here for {', '.join(sorted(changed))}."
            self.grids[table] = EntryGrid(table, content.get(table, {}), about)
            self.grids[table].edited.connect(self._schedule)
        pages: dict[str, QWidget] = {
            table.capitalize(): scrolling(grid) for table, grid in self.grids.items()
        }
        overridden = manifest.changed_by_cases("reference")
        pages["Reference"] = self._reference_page(content.get("reference", ""), overridden)
        self.tabs = tab_set("Declarations", pages)

        self.changes = yielding(QPlainTextEdit(readOnly=True), lines=4)
        self.changes.setProperty("role", "field")
        self.changes.setAccessibleName(f"Changes to {FILE_NAME}")
        self.changes.setPlaceholderText(_UNCHANGED)
        self.changes.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.changes.setTabChangesFocus(True)
        self.changes.setFont(code_font())
        self.notice = Notice()
        self.apply = button("Apply", self._apply, "primary", "Undo in the editor takes it back")
        self.apply.setDefault(True)
        preview = column(heading(f"Changes to {FILE_NAME}"), self.changes, spacing=4)
        buttons = row(None, button("Cancel", self.reject), self.apply)
        parts = (self.tabs, 2), (preview, 1), self.notice, buttons
        self.setLayout(column(*parts, spacing=10, margins=(16, 14)))
        self.resize_for(parent.window(), letters=128, lines=38)

    def _reference_page(self, reference: str, overridden: bool) -> QWidget:
        kind, _, rest = reference.partition(":")
        on_host = kind == host.KEYWORD
        self.no_reference = QRadioButton("None: outputs are not checked")
        self.in_python = QRadioButton("A function in Python")
        self.on_host = QRadioButton("The same C, built for this computer")
        in_use = self.on_host if on_host else self.in_python if reference else self.no_reference
        in_use.setChecked(True)
        self.function = line_edit("File and function", "FILE.py:FUNCTION")
        self.function.setText("reference.py:reference" if on_host or not reference else reference)
        self.variant = line_edit("Parameters on the host", "With other parameters, as in IMPL=ref")
        self.variant.setText(rest if on_host else "")
        for choice, box in (self.in_python, self.function), (self.on_host, self.variant):
            box.setEnabled(choice.isChecked())
            box.textEdited.connect(self._schedule)
            choice.toggled.connect(box.setEnabled)
            choice.toggled.connect(self._schedule)
        about = (
            "Every run is compared with the reference. The same C shares the algorithm's mistakes."
        )
        about += " A [[case]] overrides what stands here." * overridden
        parts = self.no_reference, self.in_python, self.function, self.on_host, self.variant
        return frame(column(label(about, "muted", wrap=True), *parts, None, margins=(2, 8)))

    def _reference(self) -> str:
        if self.on_host.isChecked():
            return ":".join(filter(None, [host.KEYWORD, self.variant.text().strip()]))
        return (self.function.text().strip() or ":") if self.in_python.isChecked() else ""

    def _schedule(self) -> None:
        self._pause.start()

    def _check(self) -> EditedManifest | None:
        self._pause.stop()
        tables = {table: grid.entries() for table, grid in self.grids.items()}
        chosen = self._workspace.state.recipe.parameters
        try:
            outcome = declare(self._text, self._folder, chosen, tables, self._reference())
        except InputError as error:
            self.changes.clear()
            self.changes.setPlaceholderText("They are shown once the mistake below is mended.")
            leave = partial(self._leave_for, error.line)
            links = {f"Cancel, and go to line {error.line}": leave} if error.line else None
            self.notice.show_message(Message.of_error(error), links)
            return None
        self._show_changes(outcome.text)
        self.notice.hide()
        for file in outcome.new_files:
            self.notice.say(Tone.STRONG, f"{file.name} will be made, for you to fill in.")
        return outcome

    def _leave_for(self, line: int | None) -> None:
        self.reject()
        self._workspace.reveal(self._folder / FILE_NAME, line)

    def _show_changes(self, text: str) -> None:
        colours = {"+": THEME.colours.good, "-": THEME.colours.bad}
        self.changes.clear()
        self.changes.setPlaceholderText(_UNCHANGED)
        diff = difflib.unified_diff(self._text.splitlines(), text.splitlines(), lineterm="", n=1)
        for line in list(diff)[3:]:
            style = f"white-space: pre; color: {colours.get(line[0], THEME.colours.muted)}"
            shown = "…" if line.startswith("@@") else f"{line[0]} {line[1:]}"
            self.changes.appendHtml(f"<span style='{style}'>{html.escape(shown)}</span>")
        self.changes.verticalScrollBar().setValue(0)

    def _apply(self) -> None:
        workspace = self._workspace
        try:
            if workspace.manifest_text() != self._text:
                cause = f"Another program has changed {FILE_NAME} meanwhile."
                raise InputError(cause, "Cancel, and open the form again.")
            if not (outcome := self._check()):
                return
            for file, text in outcome.new_files.items():
                files.write_bytes(file, text.encode())
        except InputError as error:
            self.notice.show_message(Message.of_error(error))
            return
        self.applied = outcome.configuration.experiment.manifest
        self.accept()
        if outcome.text != self._text:
            pairs = zip(self._text.split("\n"), outcome.text.split("\n"), strict=False)
            line = next((number for number, (a, b) in enumerate(pairs, 1) if a != b), 1)
            workspace.rewrite_manifest(outcome.text)
            workspace.reveal(self._folder / FILE_NAME, line)
        for file in outcome.new_files:
            workspace.reveal(file, 1)
