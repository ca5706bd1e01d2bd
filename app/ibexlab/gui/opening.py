"""The ways to another experiment or a new file: menus, buttons, and dropping it on the window."""

from __future__ import annotations

from pathlib import Path

from ibexlab.experiment.experiment import Experiment
from ibexlab.experiment.sources import CXX_SUFFIXES, SOURCE_SUFFIXES
from ibexlab.gui.panels.new_experiment import NewExperimentDialog
from ibexlab.gui.panes import Panes
from ibexlab.gui.widgets import dialogs


class Opener:
    def __init__(self, window: Panes) -> None:
        self._window = window
        self._workbench = window.workbench

    def open(self, path: Path) -> bool:
        return self.may_leave() and self._workbench.open(path)

    def may_leave(self) -> bool:
        """Asks about unsaved edits."""
        documents = list(self._workbench.documents)
        return self._workbench.state.idle and self._window.editors.may_close(documents)

    def ask_folder(self) -> None:
        title = "Select an experiment's folder"
        if folder := dialogs.ask_folder(self._window, title, self._nearby()):
            self.open(folder)

    def ask_elf(self) -> None:
        if file := dialogs.ask_file(self._window, "Select an ELF file", self._nearby()):
            self.open(file)

    def ask_new(self) -> None:
        if created := self._create("c"):
            self.open(created.path)

    def ask_new_file(self) -> None:
        if experiment := self._workbench.state.experiment:
            start = experiment.path / "new.c"
            if file := dialogs.ask_destination(self._window, "New file", start, "Any file (*)"):
                self._workbench.add_file(file)

    def ask_copy(self) -> None:
        """Go on in a copy of the bundled experiment, at the same line and with the same choices."""
        workbench, editors = self._workbench, self._window.editors
        before, document, editor = workbench.state, editors.document, editors.editor
        if not before.idle or not (original := before.experiment):
            return
        place = (document.path, editor.line) if document and editor else None
        if (copy := self._create(original.name)) and self.open(copy.path):
            recipe = before.recipe
            workbench.set_recipe(recipe.parameters, recipe.flags, recipe.core, recipe.compiler)
            workbench.set_stimulus(before.stimulus)
            if place and place[0].is_relative_to(original.path):
                workbench.reveal(copy.path / place[0].relative_to(original.path), place[1])

    def take_drop(self, path: Path) -> None:
        area = self._window.page_area
        if page := next((page for page in area.pages if page.take_file(path)), None):
            area.show_page(page)
        elif path.suffix in (*SOURCE_SUFFIXES, *CXX_SUFFIXES, ".h", ".hpp") and path.is_file():
            self._show_source(path.resolve())
        else:
            self.open(path)

    def _show_source(self, file: Path) -> None:
        """In the open experiment if it belongs there, and else in its own folder."""
        root = self._workbench.state.recipe.path
        if (root and file.is_relative_to(root)) or self.open(file.parent):
            self._workbench.reveal(file)

    def _create(self, template: str) -> Experiment | None:
        dialog = NewExperimentDialog(self._window, template)
        dialog.exec()
        dialog.deleteLater()
        if dialog.created:
            self._workbench.echo(lambda: dialog.command.line.text)
        return dialog.created

    def _nearby(self) -> Path | None:
        experiment = self._workbench.state.experiment
        return experiment.path.parent if experiment and not experiment.bundled else None
