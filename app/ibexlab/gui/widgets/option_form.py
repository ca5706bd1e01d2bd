"""A form whose controls follow from declared options."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QCheckBox,
    QLabel,
    QLayout,
    QLineEdit,
    QPlainTextEdit,
    QWidget,
)

from ibexlab.base.options import (
    ChoiceOption,
    FileOption,
    ListOption,
    Option,
    QuantityOption,
    SwitchOption,
)
from ibexlab.gui.model.state import read_options
from ibexlab.gui.widgets import dialogs
from ibexlab.gui.widgets.basics import button, drop_down, grid, label, relist, row, tooltip
from ibexlab.gui.widgets.form_values import set_text, text_of
from ibexlab.gui.widgets.knob import Knob
from ibexlab.measure.options import ONE_A_LINE

_BOX_LETTERS = 16  # in fewer, a box no longer shows what it means when empty


class OptionForm(QWidget):
    """A labelled control for each option, `columns` of them in a row if there is room.

    An option that is `listed` gets a drop-down list, which `list_values` fills.
    """

    changed = Signal()
    refilled = Signal()
    """Boxes have been filled in, shown or hidden, though not by the user."""

    def __init__(
        self, options: Iterable[Option], columns: int = 1, listed: Collection[str] = ()
    ) -> None:
        super().__init__()
        self._listed = listed
        self.options = {option.name: option for option in options}
        self.boxes: dict[str, Any] = {}
        self.cells: dict[str, list[QWidget]] = {}
        """Each option's control, with its label and its button."""
        self.grid = layout = grid(stretching=1, down=6)
        self.setLayout(layout)
        layout.setContentsMargins(0, 0, 0, 0)
        self._rows: list[tuple[QWidget, QLayout]] = []
        self._most_columns, self._columns = columns, 0
        for name, option in self.options.items():
            box = self.boxes[name] = self._make_box(option)
            box.setAccessibleName(option.label)
            box.setToolTip(tooltip(option.help.removesuffix(" Repeat it.")))
            title = label("" if isinstance(box, QCheckBox) else option.label, "muted")
            controls: list[QWidget] = [box]
            if isinstance(option, FileOption):
                controls.append(browse := button("File…", partial(self.browse, name)))
                browse.setAccessibleName(f"Choose: {option.label}")
            elif isinstance(box, Knob) and box.slider:
                controls.append(box.slider)
            self._rows.append((title, row(*controls, spacing=5)))
            self.cells[name] = [title, *controls]
        self._arrange(columns)

    def resizeEvent(self, event: QResizeEvent) -> None:
        box = _BOX_LETTERS * self.fontMetrics().horizontalAdvance("n")
        widths = [
            widget.sizeHint().width() if isinstance(widget, QLabel | QAbstractButton) else box
            for cell in self.cells.values()
            for widget in cell
        ]
        fitting = self.width() * len(self.cells) // max(sum(widths), 1)
        self._arrange(min(self._most_columns, max(fitting, 2)))

    def _arrange(self, most: int) -> None:
        """In as few rows as `most` columns allow, and those evenly filled."""
        lines = math.ceil(len(self._rows) / most) or 1
        if (columns := math.ceil(len(self._rows) / lines)) == self._columns:
            return
        self._columns = columns
        for title, controls in self._rows:
            self.grid.removeWidget(title)
            self.grid.removeItem(controls)
        for index, (title, controls) in enumerate(self._rows):
            line, place = divmod(index, columns)
            self.grid.addWidget(title, line, 2 * place)
            span = 2 * (columns - place) - 1 if index == len(self._rows) - 1 else 1
            self.grid.addLayout(controls, line, 2 * place + 1, 1, span)
        for place in range(self._most_columns):
            self.grid.setColumnStretch(2 * place + 1, int(place < columns))

    @property
    def texts(self) -> dict[str, str]:
        """What the controls hold. One that is disabled or hidden in the form counts as empty."""
        boxes = self.boxes.items()
        used = {n: box for n, box in boxes if box.isEnabledTo(self) and box.isVisibleTo(self)}
        return {name: text_of(box) or "" for name, box in used.items()}

    @property
    def labels(self) -> list[str]:
        """Of the options on offer."""
        return [each.label for n, each in self.options.items() if self.boxes[n].isVisibleTo(self)]

    @property
    def choices(self) -> list[str]:
        """In words, each option that is not at its default, as in "Seed: 5"."""
        texts = {name: text.strip() for name, text in self.texts.items()}
        changed = {n: text for n, text in texts.items() if text not in ("", self._default(n))}
        return [f"{self.options[name].label}: {text}" for name, text in changed.items()]

    def values(self) -> dict[str, Any]:
        """Those that are not at their default, checked. Raises InputError."""
        texts = self.texts
        picked = {name: texts.pop(name, "") for name in self._listed}
        values = read_options(self.options.values(), texts)
        for name, text in picked.items():
            if text and self.boxes[name].currentIndex() > 0:
                values[name] = self.options[name].parse([text])
        return values

    def list_values(self, name: str, values: Iterable[str]) -> None:
        """What is chosen stays so, if it is among them."""
        box = self.boxes[name]
        items = [box.itemText(0), *dict.fromkeys(values)]
        if items != [box.itemText(index) for index in range(box.count())]:
            relist(box, items)

    def words(self) -> list[str]:
        """The same for the command line."""
        values = self.values().items()
        return [word for name, value in values for word in self.options[name].command_words(value)]

    def fill(self, texts: Mapping[str, str]) -> None:
        """An option that `texts` lacks goes back to its default."""
        for name, box in self.boxes.items():
            set_text(box, texts.get(name) or self._default(name))

    def reset(self) -> None:
        self.fill({})

    def offer(self, name: str, offered: bool) -> None:
        """Show or hide an option. A hidden one has its default."""
        for widget in self.cells[name]:
            widget.setVisible(offered)
        self.refilled.emit()

    def browse(self, name: str) -> None:
        option, box = self.options[name], self.boxes[name]
        ask = dialogs.ask_folder if option.metavar == "DIR" else dialogs.ask_file
        if path := ask(self, option.label, dialogs.typed_path(box.text())):
            box.setText(str(path))

    def _default(self, name: str) -> str:
        """What the option's control holds at first."""
        option = self.options[name]
        if isinstance(option, SwitchOption):
            return "on" if option.default else "off"
        if isinstance(option, ChoiceOption):
            return option.default or ""
        if isinstance(option, QuantityOption):
            return f"{option.default:.12g}"
        return self.boxes[name].itemText(0) if name in self._listed else ""

    def _make_box(self, option: Option) -> QWidget:
        if isinstance(option, QuantityOption):
            knob = Knob(option)
            knob.valueChanged.connect(self.changed)
            return knob
        if isinstance(option, SwitchOption):
            tick = QCheckBox(option.label)
            tick.setChecked(bool(option.default))
            tick.toggled.connect(self.changed)
            return tick
        if isinstance(option, ChoiceOption) or option.name in self._listed:
            choice = drop_down()
            if isinstance(option, ChoiceOption):
                choice.addItems([""] * (option.default is None) + list(option.choices))
                choice.setCurrentText(option.default or "")
            else:
                choice.addItem(f"({option.empty or 'default'})")
            choice.currentIndexChanged.connect(self.changed)
            return choice
        box: QLineEdit | QPlainTextEdit
        if isinstance(option, ListOption) and option.item == ONE_A_LINE:
            box = QPlainTextEdit(tabChangesFocus=True, placeholderText="One on each line")
            box.setProperty("role", "field")
            box.setFixedHeight(2 * self.fontMetrics().lineSpacing() + 14)
        else:
            default = () if option.default in (None, (), {}) else option.spell(option.default)
            box = QLineEdit(placeholderText=option.empty or " ".join(default))
        box.textChanged.connect(self.changed)
        return box
