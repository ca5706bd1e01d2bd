"""The keys of the window, read from its menus so that the list cannot go stale."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QLayout, QMenu, QWidget

from ibexlab.gui.editor.commands import OTHER_KEYS
from ibexlab.gui.help.dialog import HelpDialog
from ibexlab.gui.plots.plot import FLAME_KEY_BINDINGS, KEY_BINDINGS
from ibexlab.gui.widgets.basics import column, grid, heading, label, row

_COLUMNS = 3


def _keys(menu: QMenu) -> Iterator[tuple[str, str]]:
    for action in menu.actions():
        if isinstance(inner := action.menu(), QMenu):
            title = _plain(inner.title())
            yield from ((f"{title}: {text}", keys) for text, keys in _keys(inner))
        elif keys := action.shortcut().toString(QKeySequence.SequenceFormat.NativeText):
            yield _plain(action.text()), keys


def _plain(text: str) -> str:
    return text.replace("&", "").removesuffix("…")


def _section(title: str, keys: Sequence[tuple[str, str]]) -> QLayout:
    table = grid(stretching=0, across=12, down=3)
    for index, (text, key) in enumerate(keys):
        table.addWidget(label(text), index, 0)
        table.addWidget(label(key, "muted"), index, 1, Qt.AlignmentFlag.AlignRight)
    return column(heading(title), table, spacing=4)


class Shortcuts(HelpDialog):
    def __init__(self, parent: QWidget, menus: Sequence[QMenu]) -> None:
        super().__init__(parent, "Keyboard shortcuts", letters=130, lines=44)
        sections = {_plain(menu.title()): list(_keys(menu)) for menu in menus} | OTHER_KEYS
        sections["In a plot"] = [(binding.text, key) for key, binding in KEY_BINDINGS.items()]
        sections["In a flame graph"] = [(b.text, key) for key, b in FLAME_KEY_BINDINGS.items()]
        columns, lengths = [column(spacing=14) for _ in range(_COLUMNS)], [0] * _COLUMNS
        for title, keys in sections.items():
            shortest = lengths.index(min(lengths))
            columns[shortest].addLayout(_section(title, keys))
            lengths[shortest] += len(keys) + 2
        for each in columns:
            each.addStretch()
        self.lay_out(row(*columns, spacing=32, margins=(4, 0)))
