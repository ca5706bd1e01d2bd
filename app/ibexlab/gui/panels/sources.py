"""The experiment's files, and those elsewhere that its build reads."""

from __future__ import annotations

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem

from ibexlab.gui.model.state import State
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.widgets.basics import tooltip

_PATH = Qt.ItemDataRole.UserRole
_MAX_SHOWN = 3000
_MAX_UNFOLDED = 40


class SourceTree(QTreeWidget):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self.setProperty("role", "sidebar")
        self.setAccessibleName("Source files")
        self.setHeaderHidden(True)
        self.setIndentation(12)
        self._workbench = workbench
        self._shown: tuple[object, ...] = ()
        self._items: dict[Path, QTreeWidgetItem] = {}
        self.itemClicked.connect(self._open)
        self.itemActivated.connect(self._open)
        workbench.changed.connect(self._draw)

    def select(self, file: Path | None) -> None:
        if file in self._items:
            self.setCurrentItem(self._items[file])
        else:
            self.clearSelection()

    def _open(self, item: QTreeWidgetItem) -> None:
        if name := item.data(0, _PATH):
            self._workbench.reveal(Path(name))

    def _draw(self, state: State) -> None:
        root, read = state.recipe.path, state.program.dependencies if state.program else ()
        if root is None or (root, state.files, read) == self._shown:
            return
        self._shown = (root, state.files, read)
        selected = [file for file, item in self._items.items() if item.isSelected()]
        unfolded = {file for file, item in self._items.items() if item.isExpanded()}
        self.clear()
        self._items = {root: self.invisibleRootItem()}
        for file in state.files[:_MAX_SHOWN]:
            self._add(self._folder(file.parent), file)
        if (hidden := len(state.files) - _MAX_SHOWN) > 0:
            QTreeWidgetItem(self, [f"and {hidden:,} more"])
        if elsewhere := [file for file in read if not file.is_relative_to(root)]:
            group = QTreeWidgetItem(self, ["Outside the folder"])
            for file in elsewhere:
                self._add(group, file)
        del self._items[root]
        for path, item in self._items.items():
            item.setExpanded(path in unfolded or len(self._items) <= _MAX_UNFOLDED)
        self.select(selected[0] if selected else None)

    def _folder(self, path: Path) -> QTreeWidgetItem:
        if path not in self._items:
            self._items[path] = QTreeWidgetItem(self._folder(path.parent), [f"{path.name}/"])
        return self._items[path]

    def _add(self, parent: QTreeWidgetItem, file: Path) -> None:
        item = self._items[file] = QTreeWidgetItem(parent, [file.name])
        item.setData(0, _PATH, str(file))
        item.setToolTip(0, tooltip(str(file)))
