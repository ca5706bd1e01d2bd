"""The dialog that offers a file's arrays as the traces, the fields and the classes."""

from __future__ import annotations

import itertools
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from ibexlab import traces
from ibexlab.base.errors import InputError
from ibexlab.base.options import options_of, words_for
from ibexlab.base.presentation import Message
from ibexlab.gui.model.command_line import plain_command
from ibexlab.gui.model.job import Context
from ibexlab.gui.pages.traces.work import unused_folder
from ibexlab.gui.widgets import dialogs
from ibexlab.gui.widgets.basics import (
    button,
    clear,
    column,
    drop_down,
    frame,
    grid,
    label,
    line_edit,
    row,
    scrolling,
)
from ibexlab.gui.widgets.command_box import CommandBox
from ibexlab.gui.widgets.notice import Notice
from ibexlab.gui.widgets.reading_order import Dialog

if TYPE_CHECKING:
    from ibexlab.traces.importing.source import Source

_MOST_OFFERED = 200


def survey(file: Path, _context: Context) -> Source:
    """The file's arrays, of which the dialog needs only the shapes."""
    from ibexlab.traces.importing.engine import open_source

    with open_source(file) as source:
        return replace(source)


class ImportDialog(Dialog):
    """Once it is accepted, `folder` and `values` are the arguments of `import_traces`."""

    def __init__(self, parent: QWidget, source: Source) -> None:
        super().__init__(parent, f"Import {source.file.name}")
        self.resize_for(parent.window(), letters=96, lines=32)
        self._source = source
        self._unasked: dict[str, str] = {}
        self.values: dict[str, Any] = {}
        self.names: dict[str, QLineEdit] = {}
        """The box for the field's name, or names, of each array."""

        self.traces, self.fixed = drop_down("Traces"), drop_down("Fixed class")
        self.traces.addItem("(choose an array)", None)
        for name, array in source.arrays.items():
            if array.may_be_traces:
                self.traces.addItem(f"{name}: {array}", name)
        with suppress(InputError):
            self.traces.setCurrentIndex(self.traces.findData(self._assign({}).traces))
        self.out = line_edit("New folder", "")
        self.out.setText(str(unused_folder(source.file.stem)))
        self._arrays = grid(stretching=2, across=12)
        self.command, self.notice = CommandBox(), Notice()
        self.import_button = button("Import", self.accept, "primary")
        self.import_button.setDefault(True)

        form = QFormLayout()
        form.addRow("Traces", self.traces)
        form.addRow("Fixed class", self.fixed)
        form.addRow("New folder", self.out)
        how = "Give a name to each array that is a field. To cut one up: plaintext[0:16] key[16:32]"
        fields = label(how, "muted", wrap=True), (scrolling(frame(column(self._arrays, None))), 1)
        buttons = row(None, button("Cancel", self.reject), self.import_button)
        self.setLayout(column(form, *fields, self.notice, self.command, buttons, margins=(16, 16)))

        self.traces.currentIndexChanged.connect(self._offer_arrays)
        self.fixed.activated.connect(self._check)
        self.out.textChanged.connect(self._check)
        self._offer_arrays()

    @property
    def folder(self) -> Path | None:
        return dialogs.typed_path(self.out.text())

    @property
    def words(self) -> list[str]:
        options = words_for(self.values, traces.import_traces)
        return ["import", str(self._source.file), "--out", str(self.folder), *options]

    def _assign(self, values: dict[str, Any]) -> Any:
        from ibexlab.traces.importing.mapping import assign

        asked = values.get("traces_from"), values.get("fields", {}), values.get("fixed")
        return assign(self._source, *asked)

    def _offer_arrays(self) -> None:
        source, chosen = self._source, self.traces.currentData()
        clear(self._arrays)
        self.fixed.clear()
        self.names, self._unasked, offered, stated = {}, {}, {}, None
        with suppress(InputError):
            found = self._assign({"traces_from": chosen})
            self._unasked, stated, rows = found.fields, found.fixed, source.arrays[chosen].shape[0]
            names = [*found.fields.values(), *found.left_out(source)]
            offered = {n: a for n in names if (a := source.arrays.get(n)) and a.may_be_field(rows)}
        self.fixed.addItem("where {} is {}".format(*stated) if stated else "(none is known)", None)
        field_of = {array: name for name, array in self._unasked.items()}
        for line, (name, array) in enumerate(itertools.islice(offered.items(), _MOST_OFFERED)):
            box = self.names[name] = line_edit(f"Field from {name}", "not imported")
            box.setText(field_of.get(name, ""))
            box.textChanged.connect(self._check)
            for place, part in enumerate([label(name), label(str(array), "muted"), box]):
                self._arrays.addWidget(part, line, place)
            for value in (1, 0) if array.shape[1:] in ((), (1,)) else ():
                self.fixed.addItem(f"where {name} is {value}", f"{name}={value}")
        unread = itertools.islice(source.unread.items(), _MOST_OFFERED)
        for line, (name, why) in enumerate(unread, len(self.names)):
            self._arrays.addWidget(label(name), line, 0)
            self._arrays.addWidget(label(why, "muted", wrap=True), line, 1, 1, 2)
        self._check()

    def _fields(self) -> dict[str, str]:
        """Only what differs from an import that is asked nothing."""
        typed = (
            f"{name}={array}{bracket}{rest}"
            for array, box in self.names.items()
            for name, bracket, rest in (
                w.partition("[") for w in box.text().replace(",", " ").split()
            )
        )
        wanted: dict[str, str] = options_of(traces.import_traces)["fields"].parse(list(typed))
        dropped = {name: "" for name, array in self._unasked.items() if array in self.names}
        return {
            n: array for n, array in (dropped | wanted).items() if self._unasked.get(n) != array
        }

    def _check(self) -> None:
        self.notice.hide()
        line, chosen = "", self.traces.currentData()
        try:
            if chosen or self.traces.count() == 1:
                fixed = self.fixed.currentData()
                self.values = {"traces_from": chosen, "fields": self._fields(), "fixed": fixed}
                self._assign(self.values)
                line = plain_command(*self.words) if self.folder else ""
        except InputError as error:
            self.notice.show_message(Message.of_error(error))
        self.command.show_line(line, "Choose the traces, and name a folder")
        self.import_button.setEnabled(bool(line))
