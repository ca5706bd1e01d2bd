"""The experiment's files, and those elsewhere that its build reads."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QBrush, QColor, QContextMenuEvent, QKeyEvent
from PySide6.QtWidgets import QMenu, QTreeWidget, QTreeWidgetItem

from ibexlab.gui.editor import file_dialogs
from ibexlab.gui.editor.code_edit import dimmed_ink
from ibexlab.gui.model.documents import after_move, short_names
from ibexlab.gui.model.state import State
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.theme import THEME
from ibexlab.gui.widgets.basics import action, tooltip

_PATH = Qt.ItemDataRole.UserRole
_MAX_SHOWN = 3000
_MAX_UNFOLDED = 40
_KEYS = {Qt.Key.Key_F2: file_dialogs.ask_rename, Qt.Key.Key_Delete: file_dialogs.ask_delete}


class SourceTree(QTreeWidget):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self.setProperty("role", "sidebar")
        self.setAccessibleName("Source files")
        self.setHeaderHidden(True)
        self.setIndentation(12)
        self._workbench = workbench
        self._shown: tuple[object, ...] = ()
        self._selected: Path | None = None
        self.entries: dict[Path, QTreeWidgetItem] = {}
        """Of files and folders."""
        self.itemClicked.connect(self._open)
        self.itemActivated.connect(self._open)
        workbench.changed.connect(self._draw)
        workbench.documents.moved.connect(self._follow_move)
        for change in workbench.present_build.changed, THEME.changed:
            change.connect(self._dim)

    @property
    def chosen(self) -> Path | None:
        return next((path for path, item in self.entries.items() if item.isSelected()), None)

    def select(self, file: Path | None) -> None:
        self._selected = file
        if file in self.entries:
            self.setCurrentItem(self.entries[file])
        else:
            self.clearSelection()

    def event(self, event: QEvent) -> bool:
        """Elsewhere F2 sets a breakpoint."""
        is_ours = isinstance(event, QKeyEvent) and event.key() in _KEYS and not event.modifiers()
        if is_ours and event.type() == QEvent.Type.ShortcutOverride:
            event.accept()
        elif is_ours and isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            _KEYS[Qt.Key(event.key())](self, self._workbench, self.chosen)
        else:
            return super().event(event)
        return True

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if not (path := self.chosen):
            return
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for text, ask in zip(("Rename…\tF2", "Delete…\tDel"), _KEYS.values(), strict=True):
            menu.addAction(made := action(menu, text, partial(ask, self, self._workbench, path)))
            made.setEnabled(file_dialogs.may_move(self._workbench, path))
        menu.popup(event.globalPos())

    def _open(self, item: QTreeWidgetItem) -> None:
        if name := item.data(0, _PATH):
            self._workbench.reveal(Path(name))

    def _follow_move(self, old: Path, new: Path) -> None:
        self._selected = self._selected and after_move(self._selected, old, new)

    def _draw(self, state: State) -> None:
        root, read = state.recipe.path, state.program.dependencies if state.program else ()
        if root is None or (root, state.files, read) == self._shown:
            return
        self._shown = (root, state.files, read)
        unfolded = {file for file, item in self.entries.items() if item.isExpanded()}
        self.clear()
        self.entries = {root: self.invisibleRootItem()}
        for file in state.files[:_MAX_SHOWN]:
            self._add(self._folder(file.parent), file, file.name)
        if (hidden := len(state.files) - _MAX_SHOWN) > 0:
            QTreeWidgetItem(self, [f"and {hidden:,} more"])
        if elsewhere := [file for file in read if not file.is_relative_to(root)]:
            group = QTreeWidgetItem(self, ["Outside the folder"])
            for file, name in short_names(elsewhere, elsewhere).items():
                self._add(group, file, name)
        del self.entries[root]
        for path, item in self.entries.items():
            item.setExpanded(path in unfolded or len(self.entries) <= _MAX_UNFOLDED)
        self.select(self._selected)
        self._dim()

    def _dim(self) -> None:
        """What the present build leaves out. A folder counts if all in it does."""
        extent, needed = self._workbench.present_build.extent, set[Path]()
        for path, item in self.entries.items():
            if item.data(0, _PATH) and not (extent and extent.leaves_out(path.resolve())):
                needed.update([path, *path.parents])
        dimmed = QBrush(QColor(dimmed_ink()))
        for path, item in self.entries.items():
            is_out, font = path not in needed, item.font(0)
            font.setItalic(is_out)
            item.setFont(0, font)
            item.setData(0, Qt.ItemDataRole.ForegroundRole, dimmed if is_out else None)
            item.setToolTip(0, tooltip(str(path) + "\nNot in the present build" * is_out))

    def _folder(self, path: Path) -> QTreeWidgetItem:
        if path not in self.entries:
            self.entries[path] = QTreeWidgetItem(self._folder(path.parent), [f"{path.name}/"])
        return self.entries[path]

    def _add(self, parent: QTreeWidgetItem, file: Path, name: str) -> None:
        self.entries[file] = QTreeWidgetItem(parent, [name])
        self.entries[file].setData(0, _PATH, str(file))
