"""Boxes for the options of a run. Several pages show them, and all show the same values."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from ibexlab.gui.model.state import State
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.widgets.basics import label, literal, row, show_text, tooltip

# By attribute of Stimulus: the title, what an empty box means, and the explanation.
_OPTIONS = {
    "seed": ("Seed", "0", "Decides the random inputs, and what proact_random() returns"),
    "max_cycles": ("Cycle limit", "default", "Ends a run that takes more cycles than this"),
    "chunk": (
        "Chunk",
        "off",
        "Cut a long input into independent runs of this many bytes. No IV or state carries over",
    ),
}


class HeldFields(QCheckBox):
    """Lets a page that makes its own inputs take the fields that were typed on the Run page."""

    def __init__(self, workbench: Workbench, tip: str) -> None:
        super().__init__()
        self._workbench = workbench
        self.setAccessibleName("Use the fields from the Run page")
        self.setToolTip(tooltip(tip))
        self.hide()
        workbench.changed.connect(self._draw)

    @property
    def fields(self) -> dict[str, str]:
        return self._workbench.state.edited_fields if self.isChecked() else {}

    def _draw(self, state: State) -> None:
        self.setText(literal(f"Use {', '.join(state.edited_fields)} from the Run page"))
        self.setVisible(bool(state.edited_fields))


class OptionBoxes(QWidget):
    def __init__(self, workbench: Workbench, *names: str) -> None:
        super().__init__()
        self._workbench = workbench
        self.boxes: dict[str, QLineEdit] = {}
        self.setLayout(layout := row())
        for name in names:
            title, empty, tip = _OPTIONS[name]
            box = self.boxes[name] = QLineEdit(placeholderText=empty)
            box.setToolTip(tooltip(tip))
            box.setAccessibleName(title)
            box.textEdited.connect(partial(self._set, name))
            layout.addWidget(label(title, "muted"))
            layout.addWidget(box, 2 if name == "max_cycles" else 1)
        workbench.changed.connect(self._draw)

    def _draw(self, state: State) -> None:
        for name, box in self.boxes.items():
            show_text(box, getattr(state.stimulus, name))

    def _set(self, name: str, text: str) -> None:
        change: dict[str, Any] = {name: text}
        self._workbench.set_stimulus(replace(self._workbench.state.stimulus, **change))
