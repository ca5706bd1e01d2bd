"""Local and global variables and the user's expressions, as a tree in which changes stand out."""

from __future__ import annotations

import re

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QResizeEvent
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem

from ibexlab.debugger.values import Variable
from ibexlab.gui.pages.debug.debugger import Halt
from ibexlab.gui.theme import THEME, code_font
from ibexlab.gui.widgets.basics import tooltip

_NAME, _VALUE, _TYPE = range(3)
_MOST_SHOWN = 200
_WIDTH_SHARES = {_NAME: 0.28, _VALUE: 0.48}
_SIGNED_BITS = {f"int{bits}_t": bits for bits in (8, 16, 32, 64)}
_SIGNED_BITS |= {"signed char": 8, "short": 16, "int": 32, "long": 32, "long long": 64}
_UNSIGNED = re.compile(r"uint\d+_t|size_t|unsigned .*")
_Path = tuple[str, ...]


class _Item(QTreeWidgetItem):
    def __init__(
        self, path: _Path, value: Variable | None = None, before: Variable | None = None
    ) -> None:
        super().__init__([path[-1]])
        self.path, self.value, self.before = path, value, before
        self.changed = bool(value and before and value.text != before.text)
        colours = THEME.colours
        if value is None:
            self.setForeground(_NAME, QColor(colours.muted))
            return
        self.setText(_VALUE, shown(value))
        self.setText(_TYPE, value.type)
        self.setFont(_VALUE, code_font())
        self.setForeground(_TYPE, QColor(colours.muted))
        was = f"\nIt was {shown(before)}" if before and self.changed else ""
        self.setToolTip(_VALUE, tooltip(shown(value) + was))
        if value.text.startswith("<"):
            self.setForeground(_VALUE, QColor(colours.muted))
        elif self.changed:
            font = code_font()
            font.setBold(True)
            self.setFont(_VALUE, font)
            self.setForeground(_VALUE, QColor(colours.bad))
        if value.is_compound:
            self.setChildIndicatorPolicy(QTreeWidgetItem.ChildIndicatorPolicy.ShowIndicator)


def _decimal(value: Variable) -> int | None:
    """None if its top bit may be a sign, since an element or an expression comes without a type."""
    number, kind = int(value.text, 16), re.sub(r"const |volatile ", "", value.type)
    if (bits := number.bit_length()) == _SIGNED_BITS.get(kind):
        return number - (1 << bits)
    is_known = kind in _SIGNED_BITS or _UNSIGNED.fullmatch(kind)
    return number if is_known or bits not in (8, 16) else None


def shown(value: Variable) -> str:
    if re.fullmatch("0x[0-9a-f]+", value.text):
        number = _decimal(value) or 0
        helps = number not in range(10) and abs(number) < 1 << 16 and "*" not in value.type
        return f"{value.text}  ({number})" if helps else value.text
    text = value.text[:_MOST_SHOWN] + "…" * (len(value.text) > _MOST_SHOWN)
    # Without 0x, twice as much of an array fits.
    return re.sub(r"\b0x([0-9a-f]+),?", lambda found: found[1].zfill(2), text)


class Variables(QTreeWidget):
    def __init__(self) -> None:
        super().__init__(columnCount=3)
        self.setUniformRowHeights(True)
        self.setIndentation(14)
        self.setAccessibleName("Variables")
        self.setHeaderLabels(["name", "value, in hex", "type"])
        self.setProperty("role", "dense")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._open: set[_Path] = {("Expressions",), ("Locals",), ("Globals",)}
        self.itemExpanded.connect(self._expand)
        self.itemCollapsed.connect(lambda item: self._open.discard(item.path))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            for column, share in _WIDTH_SHARES.items():
                self.setColumnWidth(column, round(share * event.size().width()))

    @property
    def chosen(self) -> Variable | None:
        item = self.currentItem()
        return item.value if isinstance(item, _Item) else None

    def show_halt(self, halt: Halt, before: Halt | None) -> None:
        current, scrolled = (
            getattr(self.currentItem(), "path", ()),
            self.verticalScrollBar().value(),
        )
        self.clear()
        for title, values in halt.variables.items():
            comparable = before and (title == "Globals" or _function(before) == _function(halt))
            earlier = before.variables[title] if before and comparable else ()
            known = {value.expression: value for value in earlier}
            if values:
                self.addTopLevelItem(group := _Item((title,)))
                group.addChildren(
                    [_Item((title, v.name), v, known.get(v.expression)) for v in values]
                )
                self._reopen(group, current)
        self.doItemsLayout()
        self.verticalScrollBar().setValue(scrolled)

    def _reopen(self, item: _Item, current: _Path) -> None:
        if item.path == current:
            self.setCurrentItem(item)
        item.setExpanded(item.path in self._open)
        for child in map(item.child, range(item.childCount())):
            assert isinstance(child, _Item)
            self._reopen(child, current)

    def _expand(self, item: _Item) -> None:
        self._open.add(item.path)
        if item.value and not item.childCount():
            known = {part.name: part for part in item.before.parts()} if item.before else {}
            parts = item.value.parts()
            item.addChildren([_Item((*item.path, p.name), p, known.get(p.name)) for p in parts])


def _function(halt: Halt) -> str:
    return halt.frames[halt.level].function if halt.frames else ""
