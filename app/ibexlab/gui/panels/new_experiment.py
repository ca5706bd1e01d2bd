"""Making an experiment from a starter, or as a copy of a bundled one."""

from __future__ import annotations

import itertools
from pathlib import Path

from PySide6.QtWidgets import QComboBox, QDialog, QFormLayout, QLineEdit, QWidget

from ibexlab.errors import InputError
from ibexlab.experiment.experiment import Experiment
from ibexlab.experiment.starters import create_experiment, templates
from ibexlab.gui.widgets import dialogs
from ibexlab.gui.widgets.basics import button, column, row
from ibexlab.gui.widgets.notice import Notice


class NewExperimentDialog(QDialog):
    """Once it is accepted, `created` is the new experiment."""

    def __init__(self, parent: QWidget, template: str) -> None:
        super().__init__(parent)
        self.setWindowTitle("New experiment")
        self.setMinimumWidth(520)
        self.created: Experiment | None = None

        self.template = QComboBox()
        self.template.addItems(list(templates()))
        self.template.setCurrentText(template)
        self.folder = QLineEdit(str(_unused(Path.home() / f"my-{template}")))
        self.folder.setAccessibleName("New folder")
        self.notice = Notice()
        self.create_button = button("Create", self._create, "primary")
        self.create_button.setDefault(True)

        form = QFormLayout()
        form.addRow("Start from", self.template)
        form.addRow("New folder", row(self.folder, button("Choose…", self._choose)))
        buttons = row(None, button("Cancel", self.reject), self.create_button)
        self.setLayout(column(form, self.notice, None, buttons, spacing=12, margins=(16, 16)))

    def _choose(self) -> None:
        if parent := dialogs.ask_folder(self, "Where should the new folder be?"):
            self.folder.setText(str(parent / Path(self.folder.text()).name))

    def _create(self) -> None:
        try:
            self.created = create_experiment(self.folder.text(), self.template.currentText())
        except InputError as error:
            self.notice.say("bad", error.cause, error.remedy)
        else:
            self.accept()


def _unused(folder: Path) -> Path:
    others = (folder.with_name(f"{folder.name}-{number}") for number in itertools.count(2))
    return next(path for path in itertools.chain([folder], others) if not path.exists())
