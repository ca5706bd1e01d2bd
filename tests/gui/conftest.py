from __future__ import annotations

from collections.abc import Callable, Iterator
from pathlib import Path

import pytest
from PySide6.QtCore import QEvent, QSettings
from PySide6.QtWidgets import QApplication, QFileDialog
from pytestqt.qtbot import QtBot

from gui.driver import PATIENCE_MS, Driver
from ibexlab.gui.model.preferences import Preferences
from ibexlab.gui.window import MainWindow


@pytest.fixture
def launch(qtbot: QtBot, tmp_path: Path) -> Iterator[Callable[..., Driver]]:
    """Opens windows that share one settings file, as one user's launches do."""
    drivers: list[Driver] = []

    def open_window(experiment: Path | str | None = None) -> Driver:
        store = QSettings(str(tmp_path / ".window.ini"), QSettings.Format.IniFormat)
        window = MainWindow(Preferences(store), experiment and str(experiment))
        window.show()
        drivers.append(Driver(qtbot, window))
        return drivers[-1]

    yield open_window
    for driver in drivers:
        for document in driver.window.workbench.documents:
            document.content.setModified(False)
        driver.window.close()
        driver.wait(driver.window.isHidden, PATIENCE_MS)
    for widget in QApplication.topLevelWidgets():  # pyqtgraph's menus too, which have no parent
        widget.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    # A window is made twice as fast without a style sheet, as at a real launch. Clearing one is
    # safe only when no widget is left.
    if not QApplication.allWidgets():
        QApplication.instance().setStyleSheet("")


@pytest.fixture
def choose_file(monkeypatch: pytest.MonkeyPatch) -> Callable[[Path], None]:
    """Answers the desktop's file dialogs, which are not ours to drive."""

    def choose(path: Path) -> None:
        monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(path), ""))
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(path), ""))
        monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(path))

    return choose
