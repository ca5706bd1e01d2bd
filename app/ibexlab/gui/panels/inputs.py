"""A box for each input field of the program, and the options of a run."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QWidget

from ibexlab.base.errors import InputError
from ibexlab.base.options import options_of
from ibexlab.base.presentation import Tone, count
from ibexlab.experiment.generate import left_to_generator
from ibexlab.experiment.hexdata import file_of, parse_hex
from ibexlab.experiment.interface import Field, Interface
from ibexlab.gui.model.state import RUN_SEED, State, Stimulus
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.panels.options import SessionForm
from ibexlab.gui.widgets.basics import (
    button,
    clear,
    column,
    grid,
    heading,
    label,
    row,
    set_tone,
    tooltip,
)
from ibexlab.gui.widgets.data_edit import DataEdit
from ibexlab.gui.widgets.fold import Fold
from ibexlab.measure.session import Session

CHUNK = options_of(Session.run)["chunk"]
_MAX_CHECKED = 50_000  # longer text is read when it is run, not at every key


class FieldRow:
    def __init__(self, name: str) -> None:
        self.title = label(name)
        self.edit = DataEdit(name, "")
        self.size = label(role="muted")
        self.browse = button("File…", self.edit.browse, tip="Read it from a hex or .bin file")
        self.browse.setAccessibleName(f"Choose a file for {name}")
        self.fault = label(wrap=True)
        set_tone(self.fault, Tone.BAD)

    def draw(self, field: Field, text: str, *, chunked: bool, generated: bool) -> None:
        self.title.setToolTip(tooltip(f"{field.description}\n{field.sizes}".strip()))
        source = "Generated unless you give one" if generated else "Hex or @FILE"
        self.edit.setPlaceholderText(f"{source}, {field.sizes}")
        self.edit.show_text(text)
        size, fault = ("", "") if generated else _inspect(field, text, chunked=chunked)
        self.size.setText(size)
        self.fault.setText(fault)
        self.fault.setVisible(bool(fault))
        set_tone(self.edit, Tone.BAD if fault else None)


def _inspect(field: Field, text: str, *, chunked: bool) -> tuple[str, str]:
    """The size of what has been typed, and what is wrong with it."""
    if file_of(text):
        return "file", ""
    if len(text) > _MAX_CHECKED:
        return "", ""
    try:
        size = len(parse_hex(text, "Not hex"))
    except InputError as error:
        return "", error.cause
    fits = chunked or field.accepts(size)
    return f"{size:,} B", "" if fits else f"Takes {field.sizes}, but has {count(size, 'byte')}."


class InputForm(QWidget):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self._workbench = workbench
        self._drawn: tuple[object, ...] = ()
        self.rows: dict[str, FieldRow] = {}
        self._grid = grid(stretching=1)
        self.examples = button("Reset to the example", self._reset, "link")
        self.examples.hide()

        self.options = SessionForm(workbench, CHUNK, RUN_SEED)
        self.more = Fold(self.options)

        top = row(heading("Input"), (self.more.link, 1), self.examples, spacing=14)
        self.setLayout(column(top, self.more, self._grid, spacing=6))
        workbench.changed.connect(self._draw)

    def _draw(self, state: State) -> None:
        self.setEnabled(state.ready)
        interface, stimulus, configuration = state.interface, state.stimulus, state.configuration
        # While the manifest is broken, what was typed stays where it is.
        if interface is None:
            return
        given = stimulus.fields
        generated = left_to_generator(configuration, interface, given) if configuration else set()
        if (interface, stimulus, generated) == self._drawn:
            return
        self._drawn = (interface, stimulus, generated)
        if [field.name for field in interface.inputs] != list(self.rows):
            self._rebuild(interface)
        for field in interface.inputs:
            chunked = CHUNK.name in stimulus.options and field.name == interface.primary
            self.rows[field.name].draw(
                field, stimulus.text(field), chunked=chunked, generated=field.name in generated
            )
        has_example = any(field.example_hex for field in interface.inputs)
        has_generator = bool(configuration and configuration.settings.generator)
        self.examples.setVisible((has_example or has_generator) and bool(given))

    def _rebuild(self, interface: Interface) -> None:
        clear(self._grid)
        self.rows = {field.name: FieldRow(field.name) for field in interface.inputs}
        for index, (name, each) in enumerate(self.rows.items()):
            each.edit.edited.connect(partial(self._set_field, name))
            for place, widget in enumerate([each.title, each.edit, each.size, each.browse]):
                self._grid.addWidget(widget, 2 * index, place)
            self._grid.addWidget(each.fault, 2 * index + 1, 1, 1, 3)

    def _set_field(self, name: str, text: str) -> None:
        stimulus = self._workbench.state.stimulus
        self._workbench.set_stimulus(replace(stimulus, fields={**stimulus.fields, name: text}))

    def _reset(self) -> None:
        options = dict(self._workbench.state.stimulus.options)
        options.pop(RUN_SEED.name, None)  # it came with the input
        self._workbench.set_stimulus(Stimulus({}, options))
