"""Asking before a file or folder of the experiment is renamed or deleted."""

from __future__ import annotations

from pathlib import Path

from PySide6.QtWidgets import QWidget

from ibexlab.base.errors import InputError
from ibexlab.base.presentation import Message, Tone, count
from ibexlab.experiment.manifest import FILE_NAME
from ibexlab.gui.model.documents import qt_length
from ibexlab.gui.model.file_moves import FileMoves, NoTrashError
from ibexlab.gui.model.workspace import Workspace
from ibexlab.gui.widgets.basics import button, column, label, line_edit, row
from ibexlab.gui.widgets.notice import Notice
from ibexlab.gui.widgets.reading_order import Dialog


def may_move(workspace: Workspace, path: Path | None) -> bool:
    state, root = workspace.state, workspace.state.recipe.path
    is_within = bool(path and root and root in path.parents and path.exists())
    return is_within and state.idle and state.editable


def ask_rename(parent: QWidget, workspace: Workspace, path: Path | None) -> None:
    if path and may_move(workspace, path):
        _run(RenameDialog(parent, workspace, path))


def ask_delete(parent: QWidget, workspace: Workspace, path: Path | None) -> None:
    if path and may_move(workspace, path):
        _run(DeleteDialog(parent, workspace, path))


def _run(dialog: Dialog) -> None:
    dialog.exec()
    dialog.deleteLater()


class _FileDialog(Dialog):
    def __init__(self, parent: QWidget, title: str, workspace: Workspace, path: Path) -> None:
        super().__init__(parent, title)
        self.setMinimumWidth(60 * self.fontMetrics().horizontalAdvance("n"))
        self._path, self._moves = path, FileMoves(workspace)
        self._name = str(path.relative_to(self._moves.folder))
        self.notice = Notice()
        self.confirm = button(title, self._try, "primary")
        self.confirm.setDefault(True)
        self.cancel = button("Cancel", self.reject)

    def _lay_out(self, *parts: QWidget, remarks: list[str]) -> None:
        about = label("\n".join(remarks), "muted", wrap=True)
        buttons = row(None, self.cancel, self.confirm)
        self.setLayout(column(*parts, about, self.notice, None, buttons, margins=(16, 16)))
        self.fit_height()

    def _try(self) -> None:
        try:
            self._do()
        except InputError as error:
            self.notice.show_message(Message.of_error(error))
            self.adjustSize()
        else:
            self.accept()

    def _do(self) -> None:
        raise NotImplementedError


class RenameDialog(_FileDialog):
    def __init__(self, parent: QWidget, workspace: Workspace, path: Path) -> None:
        super().__init__(parent, "Rename", workspace, path)
        self.name = line_edit("New name", "")
        self.name.setText(self._name)
        stem = path.name if path.is_dir() else path.stem
        self.name.setSelection(qt_length(self._name.removesuffix(path.name)), qt_length(stem))
        remarks = [
            "Another folder before the name moves it there.",
            "Any lines that include it stay as they are, and are listed afterwards.",
        ]
        if keys := self._moves.mentions(path):
            remarks.append(f"{FILE_NAME} names it under {', '.join(keys)}, and will follow.")
        if patterns := ", ".join(self._moves.patterns_for(path)):
            cause = f"{FILE_NAME} reaches it through a parameter, which will not follow."
            self.notice.say(Tone.WARNING, cause, f"These will no longer find it: {patterns}")
        if path == self._moves.folder / FILE_NAME:
            remarks.append("Under another name, it is no longer the experiment's manifest.")
        self._lay_out(label(f"New name of {self._name}", wrap=True), self.name, remarks=remarks)

    def _do(self) -> None:
        if self.name.text() != self._name:
            self._moves.rename(self._path, self._moves.destination(self._path, self.name.text()))


class DeleteDialog(_FileDialog):
    def __init__(self, parent: QWidget, workspace: Workspace, path: Path) -> None:
        super().__init__(parent, "Delete", workspace, path)
        self._for_good = False
        self.confirm.setText("Move to the trash")
        within = sum(file.is_relative_to(path) for file in workspace.state.files)
        what = f"{self._name}/ and its {count(within, 'file')}" if path.is_dir() else self._name
        remarks = []
        if any(document.unsaved for document in self._moves.documents_in(path)):
            remarks.append("Your unsaved edits are saved first, and go with it.")
        if keys := self._moves.mentions(path):
            remarks.append(f"{FILE_NAME} names it under {', '.join(keys)}.")
        self._lay_out(label(f"Delete {what}?", "strong", wrap=True), remarks=remarks)
        self.confirm.setFocus()

    def _do(self) -> None:
        try:
            self._moves.delete(self._path, for_good=self._for_good)
        except NoTrashError as error:
            self._for_good = True
            self.confirm.setText("Delete for good")
            self.cancel.setDefault(True)  # or a second Enter would answer this too
            self.cancel.setFocus()
            raise InputError(error.cause, "If you delete it, it cannot be brought back.") from error
