"""The axes of a custom sweep."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from ibexlab.base.errors import InputError
from ibexlab.base.options import Option
from ibexlab.experiment.manifest import Manifest, Parameter
from ibexlab.gui.widgets.basics import clear, column, grid, label, tooltip
from ibexlab.gui.widgets.option_form import OptionForm
from ibexlab.gui.widgets.tick_list import TickList

_TICKS_LETTERS = 28
_AXES = {"flags": "flags", "lengths": "length", "cores": "core", "compilers": "compiler"}
"""With how a baseline names each."""


class MatrixForm(QWidget):
    changed = Signal()

    def __init__(self, options: Mapping[str, Option]) -> None:
        super().__init__()
        self._parameters: Mapping[str, Parameter] = {}
        self.ticks: dict[str, TickList] = {}
        self._hint = label("Choose the values to compare.", "muted", wrap=True)
        self._hint.setToolTip("A parameter with none chosen keeps its default")
        self._hint.hide()
        self._tick_grid = grid(stretching=1)
        listed = "window", "baseline"
        self.others = OptionForm((options[n] for n in (*_AXES, *listed, "area")), listed=listed)
        self.setLayout(column(self._hint, self._tick_grid, self.others, None))
        self.setContentsMargins(0, 0, 4, 0)
        self.others.changed.connect(self._take_edit)

    def values(self) -> dict[str, Any]:
        """The arguments of a Plan. Raises InputError."""
        return {"parameters": self._ticked} | self.others.values()

    def show_manifest(self, manifest: Manifest) -> None:
        """What was ticked or chosen stays so, as far as it still exists."""
        if manifest.parameters != self._parameters:
            self._rebuild(manifest.parameters)
        windows = (name for part in (manifest, *manifest.case) for name in part.windows or ())
        self.others.list_values("window", windows)
        self._list_baselines()

    def reset(self) -> None:
        self._rebuild({})
        self.others.reset()

    @property
    def _ticked(self) -> dict[str, list[str]]:
        return {name: each.ticked for name, each in self.ticks.items() if each.ticked}

    def _rebuild(self, parameters: Mapping[str, Parameter]) -> None:
        ticked = self._ticked
        self._parameters, self.ticks = parameters, {}
        self._hint.setVisible(bool(parameters))
        clear(self._tick_grid)
        width = _TICKS_LETTERS * self.fontMetrics().horizontalAdvance("n")
        for index, (name, parameter) in enumerate(parameters.items()):
            ticks = self.ticks[name] = TickList(name, parameter.values, width)
            for value, each in ticks.buttons.items():
                each.setChecked(value in ticked.get(name, ()))
            ticks.changed.connect(self._take_edit)
            title = label(name)
            title.setToolTip(tooltip(parameter.description))
            title.setContentsMargins(0, 3, 0, 0)
            self._tick_grid.addWidget(title, index, 0, Qt.AlignmentFlag.AlignTop)
            self._tick_grid.addWidget(ticks, index, 1)
        widest = max(map(self.fontMetrics().horizontalAdvance, [*parameters, "Baseline"])) + 2
        for each_grid in self._tick_grid, self.others.grid:  # so that they line up
            each_grid.setColumnMinimumWidth(0, widest)

    def _take_edit(self) -> None:
        self._list_baselines()
        self.changed.emit()

    def _list_baselines(self) -> None:
        axes: dict[str, Sequence[object]] = {}
        with suppress(InputError):  # the page says what is wrong
            values = self.others.values()
            axes = {axis: values.get(name, ()) for name, axis in _AXES.items()}
        varied = {axis: each for axis, each in (axes | self._ticked).items() if len(each) > 1}
        self.others.list_values("baseline", (f"{a}={v}" for a in varied for v in varied[a]))
