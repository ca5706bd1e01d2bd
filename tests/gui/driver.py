"""A user at the window: what the tests do, they do through its widgets."""

from __future__ import annotations

import json
import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtCore import QMimeData, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDropEvent, QTextCursor
from PySide6.QtWidgets import QApplication, QComboBox, QLabel, QMenu, QPushButton, QWidget
from pytestqt.qtbot import QtBot

from ibexlab.gui.editor.code_edit import CodeEdit
from ibexlab.gui.model.state import Stage, State
from ibexlab.gui.pages.run.page import RunPage
from ibexlab.gui.widgets.data_edit import DataEdit
from ibexlab.gui.widgets.hex_view import HexView
from ibexlab.gui.widgets.table_view import TableView
from ibexlab.gui.window import MainWindow

MAIN = Path(__file__).resolve().parents[2] / "main.py"
PATIENCE_MS = 300_000  # the first job may have to build the simulator

ENDLESS = {
    "main.c": "int main(void) {\n    for (;;) PROACT_OUT[0]++;\n}\n",
    "experiment.toml": "format = 1\nmax_cycles = 1_000_000_000_000\n",
}
INVERT = """\
int main(void) {
    Trigger(1);
    for (unsigned i = 0; i < proact_input_length(); i++)
        PROACT_OUT[i] = ~PROACT_IN[i];
    Trigger(0);
    return 0;
}
"""


class Driver:
    def __init__(self, qtbot: QtBot, window: MainWindow) -> None:
        self.qtbot = qtbot
        self.window = window
        self.page = window.page_area.page(RunPage)

    @property
    def state(self) -> State:
        return self.window.workbench.state

    @property
    def editor(self) -> CodeEdit:
        self.wait(lambda: self.window.editors.editor)
        assert self.window.editors.editor
        return self.window.editors.editor

    def wait(self, condition: Callable[[], object], patience_ms: int = 20_000) -> None:
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=patience_ms)

    def click(self, widget: QWidget) -> None:
        assert widget.isVisible() and widget.isEnabled()
        if not widget.width():  # just shown, and its layout is still to give it room
            self.wait(widget.width, 2000)
        self.qtbot.mouseClick(widget, Qt.MouseButton.LeftButton)

    def click_row(self, table: TableView, row: int) -> None:
        centre = table.visualRect(table.model().index(row, 0)).center()
        self.qtbot.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=centre)

    def do(self, widget: QWidget) -> None:
        """Click, and wait for the job that this starts, also in the background."""
        self.click(widget)
        self.wait(lambda: self.state.at_rest, PATIENCE_MS)

    def run(self) -> None:
        self.do(self.window.header.run)

    def turn_to(self, title: str) -> Any:
        self.wait(lambda: self.window.editors.editor)
        area = self.window.page_area
        index = [page.title for page in area.pages].index(title)
        centre = area.tabs.tabRect(index).center()
        self.qtbot.mouseClick(area.tabs, Qt.MouseButton.LeftButton, pos=centre)
        return area.current

    def choose(self, text: str) -> None:
        """An entry of the menus."""
        actions = [each for menu in self.window.findChildren(QMenu) for each in menu.actions()]
        chosen = next(each for each in actions if each.text().replace("&", "") == text)
        assert chosen.isEnabled()
        chosen.trigger()

    def drop(self, path: Path) -> None:
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(path)])
        keys = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
        self.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, *keys))
        QApplication.processEvents()

    def run_copied_command(self, *, last: bool = False) -> Any:
        """Paste it into a shell that stands in another folder, and read its JSON."""
        self.choose("Copy the command line")
        if last:
            self.click(self.window.commands.last.copy_button)
        self.choose("Show the command line")  # hides it again
        script = (
            f'ibexlab() {{ "$PYTHON" "$MAIN" "$@" --json; }}; {QApplication.clipboard().text()}'
        )
        environment = {**os.environ, "PYTHON": sys.executable, "MAIN": str(MAIN)}
        done = subprocess.run(
            ["sh", "-c", script], cwd="/", env=environment, capture_output=True, check=False
        )
        return json.loads(done.stdout)

    def see(self, text: str) -> None:
        self.wait(lambda: text in self.shown())

    def follow_link(self, text: str) -> None:
        def links() -> list[QPushButton]:
            buttons = self.window.findChildren(QPushButton)
            return [each for each in buttons if each.isVisible() and text in each.text()]

        self.wait(links)
        self.click(links()[0])

    def field(self, name: str = "input") -> DataEdit:
        return self.page.inputs.rows[name].edit

    def fill(self, box: QWidget, text: str) -> None:
        self.qtbot.keyClick(box, Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier)
        self.qtbot.keyClick(box, Qt.Key.Key_Delete)
        self.qtbot.keyClicks(box, text)

    def turn(self, instrument: Any, name: str, text: str) -> None:
        """Type a value into one of a scope's knobs, once its driver has declared them."""
        self.wait(lambda: instrument.knobs and name in instrument.knobs.boxes)
        self.fill(knob := instrument.knobs.boxes[name], text)
        self.qtbot.keyClick(knob, Qt.Key.Key_Return)

    def pick(self, box: QComboBox, text: str) -> None:
        self.qtbot.keyClick(box, Qt.Key.Key_Home)
        for _ in range(box.findText(text)):
            self.qtbot.keyClick(box, Qt.Key.Key_Down)
        assert box.currentText() == text

    def append(self, text: str) -> None:
        self.editor.moveCursor(QTextCursor.MoveOperation.End)
        self.qtbot.keyClicks(self.editor, text)

    def on_dialog(self, answer: Callable[..., object]) -> None:
        """Have `answer` called with the dialog that the next action opens."""
        QTimer.singleShot(0, lambda: answer(QApplication.activeModalWidget()))

    def stages_done(self) -> set[Stage]:
        buttons = self.window.header.stages
        return {stage for stage, each in buttons.items() if each.status.text().startswith("✓")}

    def shown(self) -> str:
        """All that the labels say."""
        QApplication.processEvents()
        labels = self.window.findChildren(QLabel)
        return "\n".join(each.text() for each in labels if each.isVisible())

    def verdict(self) -> str:
        """That of the page on show, without the mark for its tone."""
        notice = self.window.page_area.current.view.verdict
        assert notice.isVisible()
        return f"{notice.title.text().lstrip('✓✗')} {notice.detail.text()}".strip()

    def output(self) -> str:
        return self.page.output.bytes.toPlainText()

    def marked_bytes(self, view: HexView | None = None) -> list[str]:
        marked = []
        block = (view or self.page.output.bytes).document().begin()
        while block.isValid():
            for span in block.textFormats():
                if span.format.fontUnderline():
                    marked.append(block.text()[span.start : span.start + span.length])
            block = block.next()
        return marked


def column_of(table: TableView, heading: str) -> list[str]:
    model = table.model()
    for column in range(model.columnCount()):
        if model.headerData(column, Qt.Orientation.Horizontal).rstrip(" ▲▼") == heading:
            return [model.index(row, column).data() for row in range(model.rowCount())]
    return []


def pixel_of(plot, x, y):
    return plot.canvas.view.mapFromScene(plot.canvas.box.mapViewToScene(QPointF(x, y)))


def save_by_renaming(file: Path, text: str) -> None:
    """As Vim and most IDEs do."""
    draft = file.with_name(".draft")
    draft.write_text(text)
    draft.replace(file)
