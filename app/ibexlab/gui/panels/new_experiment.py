"""Making an experiment from a starter, or as a copy of a bundled one."""

from __future__ import annotations

import itertools
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QFormLayout, QWidget

from ibexlab.base.errors import InputError
from ibexlab.base.presentation import Message
from ibexlab.experiment.experiment import Experiment, open_experiment
from ibexlab.experiment.starters import create_experiment, templates
from ibexlab.gui.model.command_line import plain_command
from ibexlab.gui.widgets import dialogs
from ibexlab.gui.widgets.basics import button, column, label, line_edit, row
from ibexlab.gui.widgets.command_box import CommandBox
from ibexlab.gui.widgets.notice import Notice
from ibexlab.gui.widgets.reading_order import Dialog


class NewExperimentDialog(Dialog):
    """Once it is accepted, `created` is the new experiment."""

    def __init__(self, parent: QWidget, template: str) -> None:
        super().__init__(parent, "New experiment")
        self.setMinimumWidth(74 * self.fontMetrics().horizontalAdvance("n"))
        self.created: Experiment | None = None

        self.template = QComboBox()
        self.template.setAccessibleName("Start from")
        self.template.addItems(list(templates()))
        self.template.setCurrentText(template)
        self.folder = line_edit("New folder", "")
        self._suggested = ""
        self._about = label(role="muted", wrap=True)
        self._about.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        self._about.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.command = CommandBox()
        self.notice = Notice()
        self.create_button = button("Create", self._create, "primary")
        self.create_button.setDefault(True)

        form = QFormLayout()
        form.addRow("Start from", self.template)
        form.addRow("", self._about)
        form.addRow("New folder", row(self.folder, button("Choose…", self._choose)))
        buttons = row(None, button("Cancel", self.reject), self.create_button)
        parts = form, self.command, self.notice, None, buttons
        self.setLayout(column(*parts, spacing=12, margins=(16, 16)))

        self.template.currentTextChanged.connect(self._take_template)
        self.folder.textChanged.connect(self._show_command)
        self._take_template(template)
        self.fit_height()

    def _take_template(self, name: str) -> None:
        self._about.setText(open_experiment(templates()[name]).manifest.description)
        if self.folder.text() == self._suggested:
            self._suggested = str(_unused(Path.home() / f"my-{name}"))
            self.folder.setText(self._suggested)
        self._show_command()

    def _show_command(self) -> None:
        folder, template = dialogs.typed_path(self.folder.text()), self.template.currentText()
        line = plain_command("new", str(folder), "--template", template) if folder else ""
        self.command.show_line(line, "Name a folder")
        self.create_button.setEnabled(folder is not None)

    def _choose(self) -> None:
        if parent := dialogs.ask_folder(self, "Where should the new folder be?"):
            self.folder.setText(str(parent / Path(self.folder.text()).name))

    def _create(self) -> None:
        if (folder := dialogs.typed_path(self.folder.text())) is None:
            return
        try:
            self.created = create_experiment(folder, self.template.currentText())
        except InputError as error:
            self.notice.show_message(Message.of_error(error))
            self.fit_height()
        else:
            self.accept()


def _unused(folder: Path) -> Path:
    others = (folder.with_name(f"{folder.name}-{number}") for number in itertools.count(2))
    return next(path for path in itertools.chain([folder], others) if not path.exists())
