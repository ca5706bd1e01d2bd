"""A drop-down list for each parameter of the manifest, the compiler, its flags, and the core."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial

from PySide6.QtWidgets import QComboBox, QLabel, QWidget

from ibexlab.base.options import options_of
from ibexlab.experiment.manifest import FILE_NAME, Parameter
from ibexlab.experiment.parameters import describe, holds
from ibexlab.gui.model.state import State
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.panels.core_chooser import CoreChooser
from ibexlab.gui.widgets import dialogs
from ibexlab.gui.widgets.basics import (
    button,
    clear,
    column,
    drop_down,
    frame,
    grid,
    heading,
    label,
    line_edit,
    relist,
    row,
    tooltip,
)
from ibexlab.gui.widgets.form_values import set_text
from ibexlab.measure.session import Session
from ibexlab.toolchain.choice import COMPILERS

_OTHER_COMPILER = "Another compiler…"


class ParameterForm(QWidget):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self._workbench = workbench
        self._parameters: Mapping[str, Parameter] = {}
        self.lists: dict[str, QComboBox] = {}
        self._titles: dict[str, QLabel] = {}
        self._dormant = label(role="muted", wrap=True)
        self._grid = grid(stretching=1)
        declare = partial(workbench.form_requested.emit, "parameters")
        self.declare = button("Declare some…", declare, "link", f"In {FILE_NAME}")
        self._none = frame(row(label("None.", "muted"), self.declare, None, spacing=5))
        tip = "They follow the manifest's, as in -Os -funroll-loops"
        self.flags = line_edit("Extra compiler flags", "Extra compiler flags", tip)
        self.flags.textEdited.connect(workbench.set_flags)
        self.compiler = drop_down("Compiler")
        self.compiler.setToolTip(tooltip(options_of(Session)["compiler"].help))
        self.compiler.textActivated.connect(self._choose_compiler)
        self.core = CoreChooser(workbench)
        chosen = column(self._grid, self._none, self._dormant, spacing=6)
        built = column(row(heading("Build"), (self.compiler, 1)), self.flags, self.core, spacing=6)
        self.setLayout(column(chosen, built, None, spacing=12, margins=(12, 4)))
        workbench.changed.connect(self._draw)

    def _draw(self, state: State) -> None:
        parameters = state.experiment.manifest.parameters if state.experiment else {}
        if parameters != self._parameters:
            self._rebuild(parameters)
        self.declare.setVisible(state.editable)
        self.declare.setEnabled(state.idle)
        set_text(self.flags, state.recipe.flags)
        self.flags.setEnabled(state.ready and not (state.experiment and state.experiment.prebuilt))
        self._draw_compiler(state)
        chosen, dormant = state.recipe.parameters, []
        for name, box in self.lists.items():
            parameter = parameters[name]
            if not (applies := holds(parameter.only_when, chosen)):
                dormant.append(f"{name} applies with {describe(parameter.only_when)}.")
            box.setCurrentText(chosen.get(name, ""))
            box.setEnabled(state.idle and applies)
            for part in box, self._titles[name]:
                part.setVisible(applies)
        self._dormant.setText(f"{len(dormant)} more with other choices")
        self._dormant.setToolTip(tooltip("\n".join(dormant)))
        self._dormant.setVisible(bool(dormant))

    def _draw_compiler(self, state: State) -> None:
        own = state.configuration and state.configuration.settings.compiler
        chosen = state.recipe.compiler
        names = dict.fromkeys(filter(None, [*COMPILERS, chosen]))
        items = [f"{own or COMPILERS[0]} (default)", *names, _OTHER_COMPILER]
        if items != [self.compiler.itemText(index) for index in range(self.compiler.count())]:
            relist(self.compiler, items)
        self.compiler.setCurrentText(chosen or items[0])
        self.compiler.setEnabled(self.flags.isEnabled())

    def _choose_compiler(self, name: str) -> None:
        if name == _OTHER_COMPILER:
            path = dialogs.ask_file(self, "Compiler", dialogs.typed_path("/usr/bin"))
            name = str(path or self._workbench.state.recipe.compiler)
        self._workbench.set_compiler(name if self.compiler.currentIndex() else "")
        self._draw_compiler(self._workbench.state)

    def _rebuild(self, parameters: Mapping[str, Parameter]) -> None:
        self._parameters = parameters
        self._none.setVisible(not parameters)
        clear(self._grid)
        self.lists = {name: drop_down(name) for name in parameters}
        self._titles = {name: label(name) for name in parameters}
        for index, (name, box) in enumerate(self.lists.items()):
            box.setToolTip(tooltip(parameters[name].description))
            box.addItems(parameters[name].values)
            box.textActivated.connect(partial(self._choose, name))
            self._grid.addWidget(self._titles[name], index, 0)
            self._grid.addWidget(box, index, 1)

    def _choose(self, name: str, value: str) -> None:
        self._workbench.choose({name: value})
