"""The axes of a custom sweep."""

from __future__ import annotations

from collections.abc import Mapping

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QLineEdit, QPlainTextEdit, QWidget

from ibexlab.chip.core import MEMORY_OPTIONS
from ibexlab.chip.extensions import BUILT_IN, BUNDLES
from ibexlab.experiment.manifest import Manifest, Parameter
from ibexlab.gui.model.sweep_choice import CustomSweep
from ibexlab.gui.widgets.basics import clear, column, drop_down, grid, label, relist, tooltip
from ibexlab.gui.widgets.tick_list import TickList

_TICKS_LETTERS = 28
_HINT = "Choose the values to compare."


class MatrixForm(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._parameters: Mapping[str, Parameter] = {}
        self._baselines: dict[str, dict[str, str]] = {}
        self.ticks: dict[str, TickList] = {}
        self._hint = label(_HINT, "muted", wrap=True)
        self._hint.setToolTip("A parameter with none chosen keeps its default")
        self._hint.hide()
        self._tick_grid = grid(stretching=1)

        self.flags = QPlainTextEdit(tabChangesFocus=True, placeholderText="One set on each line")
        self.flags.setProperty("role", "field")
        self.flags.setFixedHeight(2 * self.fontMetrics().lineSpacing() + 14)
        self.lengths = QLineEdit(placeholderText="Bytes, as 16, 64, 1024")
        self.cores = QLineEdit(placeholderText="As ibex, ibex+zkn")
        self.area = QCheckBox("Area of each core")
        self.area.setToolTip("In gate equivalents. A core's first synthesis takes minutes")
        self.counted = drop_down()
        self.baseline = drop_down()
        others = self._other_grid = grid(stretching=1)
        options = ", ".join([*BUNDLES, *BUILT_IN, *MEMORY_OPTIONS])
        boxes: list[tuple[str, QWidget, str]] = [
            ("Flags", self.flags, "Sets of compiler flags, which follow the manifest's"),
            ("Lengths", self.lengths, "Of the primary input"),
            ("Cores", self.cores, f"With commas between them. The options: {options}"),
            ("Window", self.counted, "What counts per block, per byte and against the baseline"),
            ("Baseline", self.baseline, "Each cell is compared with its like that has this value"),
        ]
        for index, (title, box, tip) in enumerate(boxes):
            box.setAccessibleName(title)
            box.setToolTip(tooltip(tip))
            others.addWidget(label(title), index, 0)
            others.addWidget(box, index, 1)
        others.addWidget(self.area, len(boxes), 1)
        self.setLayout(column(self._hint, self._tick_grid, others, None))

        for typed in self.flags.textChanged, self.lengths.textChanged, self.cores.textChanged:
            typed.connect(self._take_edit)
        for picked in self.counted.activated, self.baseline.activated, self.area.toggled:
            picked.connect(self._take_edit)
        self._list_baselines()

    @property
    def sweep(self) -> CustomSweep:
        lines = (line.strip() for line in self.flags.toPlainText().splitlines())
        return CustomSweep(
            {name: each.ticked for name, each in self.ticks.items() if each.ticked},
            tuple(dict.fromkeys(filter(None, lines))),
            self.lengths.text(),
            tuple(self.cores.text().replace(",", " ").split()),
            self.counted.currentText() if self.counted.currentIndex() > 0 else None,
            self._baselines.get(self.baseline.currentText(), {}),
            self.area.isChecked(),
        )

    def show_manifest(self, manifest: Manifest) -> None:
        """What was ticked or chosen stays so, as far as it still exists."""
        if manifest.parameters != self._parameters:
            self._rebuild(manifest.parameters)
        windows = (name for part in (manifest, *manifest.case) for name in part.windows or ())
        relist(self.counted, ["(default)", *dict.fromkeys(windows)])
        self._list_baselines()

    def reset(self) -> None:
        self._rebuild({})
        for box in self.flags, self.lengths, self.cores:
            box.clear()
        self.counted.setCurrentIndex(0)
        self.area.setChecked(False)

    def _rebuild(self, parameters: Mapping[str, Parameter]) -> None:
        ticked = self.sweep.parameters
        self._parameters, self.ticks = parameters, {}
        self._hint.setVisible(bool(parameters))
        clear(self._tick_grid)
        width = _TICKS_LETTERS * self.fontMetrics().horizontalAdvance("n")
        for index, (name, parameter) in enumerate(parameters.items()):
            ticks = self.ticks[name] = TickList(name, parameter.values, width)
            ticks.changed.connect(self._take_edit)
            title = label(name)
            title.setToolTip(tooltip(parameter.description))
            title.setContentsMargins(0, 3, 0, 0)
            self._tick_grid.addWidget(title, index, 0, Qt.AlignmentFlag.AlignTop)
            self._tick_grid.addWidget(ticks, index, 1)
            for value, each in ticks.buttons.items():
                each.setChecked(value in ticked.get(name, ()))
        titles = map(self.fontMetrics().horizontalAdvance, [*parameters, "Baseline"])
        widest = max(titles) + 2
        for each_grid in self._tick_grid, self._other_grid:  # so that they line up
            each_grid.setColumnMinimumWidth(0, widest)

    def _take_edit(self) -> None:
        self._list_baselines()
        self.changed.emit()

    def _list_baselines(self) -> None:
        self._baselines = {
            f"{axis}={value}": {axis: value}
            for axis, values in self.sweep.axes.items()
            if len(values) > 1
            for value in values
        }
        relist(self.baseline, ["(none)", *self._baselines])
