"""A drop-down list for each parameter of the manifest, more compiler flags, and the core."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from itertools import pairwise

from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from ibexlab.experiment.manifest import Parameter
from ibexlab.experiment.parameters import describe, holds
from ibexlab.gui.model.state import State
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.panels.core_chooser import CoreChooser
from ibexlab.gui.widgets.basics import (
    clear,
    column,
    drop_down,
    grid,
    heading,
    label,
    show_text,
    tooltip,
)


class ParameterForm(QWidget):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self._workbench = workbench
        self._parameters: Mapping[str, Parameter] = {}
        self.lists: dict[str, QComboBox] = {}
        self._grid = grid(stretching=1)
        self._none = label("None. An experiment.toml can declare some.", "muted", wrap=True)
        self.flags = QLineEdit(placeholderText="Extra compiler flags")
        self.flags.setAccessibleName("Extra compiler flags")
        self.flags.setToolTip("They follow the manifest's, as in -Os -funroll-loops")
        self.flags.textEdited.connect(workbench.set_flags)
        self.core = CoreChooser(workbench)
        parts = heading("Parameters"), self._grid, self._none, self.flags, self.core, None
        self.setLayout(column(*parts, margins=(12, 10)))
        workbench.changed.connect(self._draw)

    def _draw(self, state: State) -> None:
        parameters = state.experiment.manifest.parameters if state.experiment else {}
        if parameters != self._parameters:
            self._rebuild(parameters)
        show_text(self.flags, state.recipe.flags)
        self.flags.setEnabled(state.ready and not (state.experiment and state.experiment.prebuilt))
        chosen = state.recipe.parameters
        for name, box in self.lists.items():
            parameter = parameters[name]
            applies = holds(parameter.only_when, chosen)
            box.setCurrentText(chosen[name])
            box.setEnabled(state.idle and applies)
            reason = "" if applies else f"Applies only with {describe(parameter.only_when)}."
            box.setToolTip(tooltip(f"{parameter.description}\n{reason}".strip()))

    def _rebuild(self, parameters: Mapping[str, Parameter]) -> None:
        self._parameters = parameters
        self._none.setVisible(not parameters)
        clear(self._grid)
        self.lists = {name: drop_down() for name in parameters}
        for index, (name, box) in enumerate(self.lists.items()):
            box.addItems(parameters[name].values)
            box.setAccessibleName(name)
            box.textActivated.connect(partial(self._choose, name))
            self._grid.addWidget(label(name), index, 0)
            self._grid.addWidget(box, index, 1)
        for before, after in pairwise(
            [self._none, *self.lists.values(), self.flags, self.core.button]
        ):
            self.setTabOrder(before, after)

    def _choose(self, name: str, value: str) -> None:
        self._workbench.choose({name: value})
