"""The panel below the editor that finds in files, and lists places to choose from."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QColor, QKeyEvent
from PySide6.QtWidgets import QCheckBox, QTreeWidget, QTreeWidgetItem, QWidget

from ibexlab.gui.editor.code_edit import dimmed_ink
from ibexlab.gui.editor.project import Project
from ibexlab.gui.editor.search import Hits, Occurrence, Query
from ibexlab.gui.model.background import LatestAnswer
from ibexlab.gui.model.workspace import Workspace
from ibexlab.gui.theme import THEME, code_font
from ibexlab.gui.widgets.basics import (
    ElidedLabel,
    button,
    column,
    line_edit,
    row,
    tooltip,
    yielding,
)

_TITLE = "Find in files"
_PAUSE_MS = 250
_INDEX = Qt.ItemDataRole.UserRole


class SearchPanel(QWidget):
    chosen = Signal(object)
    """This Spot."""
    closed = Signal()
    wanted = Signal()
    """It has found something unasked, which the user should see."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._hits: list[Occurrence] = []
        self._unasked: Query | None = None
        """It holds while the box is empty, so that its list shrinks as the lines are mended."""
        self._answers = LatestAnswer(self, workspace.report)
        self._checks = LatestAnswer(self, workspace.report)
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self._search)

        self.query = line_edit(_TITLE, _TITLE)
        self.query.textEdited.connect(lambda: self._pause.start())
        self.query.returnPressed.connect(self._search)
        self.match_case, self.whole_word = QCheckBox("Case"), QCheckBox("Word")
        self.only_built = QCheckBox("Built")
        for box, tip in [
            (self.match_case, "Letter case counts"),
            (self.whole_word, "Only whole words"),
            (self.only_built, "Only in the files and branches of the present build"),
        ]:
            box.setToolTip(tooltip(tip))
            box.clicked.connect(self._search)
        self.summary = ElidedLabel()
        self.results = yielding(QTreeWidget(), lines=3)
        self.results.setHeaderHidden(True)
        self.results.setIndentation(12)
        self.results.setProperty("role", "dense")
        self.results.setAccessibleName("Places found")
        self.results.itemClicked.connect(self._choose)
        self.results.itemActivated.connect(self._choose)

        top = row(self.query, button("Close", self._close, tip="Escape"), spacing=6)
        options = row(self.match_case, self.whole_word, self.only_built, (self.summary, 1))
        self.setLayout(column(top, options, self.results, spacing=4, margins=(8, 6)))
        self.hide()
        workspace.leaving.connect(self._forget)
        for change in workspace.present_build.changed, workspace.touched:
            change.connect(self._refresh)
        THEME.changed.connect(self._draw)

    def begin(self, text: str) -> None:
        self._set_unasked(None)
        self.query.setText(text or self.query.text())
        self.show()
        self.query.setFocus()
        self.query.selectAll()
        self._search()

    def offer(self, hits: Hits) -> None:
        """Places that have been found in another way."""
        self._forget()
        self._take(hits)
        self.show()
        self._enter_results()

    def point_out(self, query: Query, project: Project) -> None:
        """List what it finds, if anything. The keyboard stays where it is."""

        def take(hits: Hits) -> None:
            if hits.found:
                self._forget()
                self._set_unasked(query)
                self.only_built.setChecked(False)
                self._take(hits)
                self.show()
                self.wanted.emit()
                self._workspace.log(f"{query.title}: {hits.summary}")

        self._checks.ask(partial(query.search, project), take)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._close()
        elif event.key() == Qt.Key.Key_Down and self.query.hasFocus():
            self._enter_results()
        else:
            super().keyPressEvent(event)

    def _enter_results(self) -> None:
        if self._hits:
            model = self.results.model()
            self.results.setCurrentIndex(model.index(0, 0, model.index(0, 0)))
            self.results.setFocus()

    def _refresh(self) -> None:
        if self.isVisible() and self._query():
            self._pause.start()

    def _set_unasked(self, query: Query | None) -> None:
        self._unasked = query
        self.query.setPlaceholderText(query.title if query else _TITLE)

    def _query(self) -> Query | None:
        case, word = self.match_case.isChecked(), self.whole_word.isChecked()
        text = self.query.text()
        query = Query.typed(text, match_case=case, whole_word=word) if text else self._unasked
        return query and replace(query, only_built=self.only_built.isChecked())

    def _search(self) -> None:
        self._pause.stop()
        if query := self._query():
            self._answers.ask(partial(query.search, Project.of(self._workspace)), self._take)
        else:
            self._answers.forget()
            self._take(Hits())

    def _take(self, hits: Hits) -> None:
        self.summary.setText(hits.summary)
        if hits.found != self._hits:
            self._hits = hits.found
            self._draw()

    def _draw(self) -> None:
        self.results.clear()
        files: dict[Path, QTreeWidgetItem] = {}
        project, font, dimmed = Project.of(self._workspace), code_font(), QColor(dimmed_ink())
        for index, (spot, excerpt, is_built) in enumerate(self._hits):
            if spot.file not in files:
                note = " (not in this build)" * project.leaves_out(spot.file)
                files[spot.file] = QTreeWidgetItem(
                    self.results, [project.name_of(spot.file) + note]
                )
            item = QTreeWidgetItem(files[spot.file], [f"{spot.line:4}  {excerpt}"])
            item.setFont(0, font)
            item.setData(0, _INDEX, index)
            if not is_built:
                item.setForeground(0, dimmed)
        self.results.expandAll()

    def _choose(self, item: QTreeWidgetItem) -> None:
        if (index := item.data(0, _INDEX)) is not None:
            self.chosen.emit(self._hits[index].spot)

    def _forget(self) -> None:
        self.query.clear()
        self._set_unasked(None)
        self._checks.forget()
        self._search()
        self.hide()

    def _close(self) -> None:
        self.hide()
        self.closed.emit()
