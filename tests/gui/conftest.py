from __future__ import annotations

import gc
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest
from PySide6.QtCore import QEvent, QSettings
from PySide6.QtWidgets import QApplication, QFileDialog
from pytestqt.qtbot import QtBot

from gui.debugging import MANIFEST, SUMS, Debugging
from gui.driver import PATIENCE_MS, Driver
from ibexlab.gui.model.preferences import Preferences
from ibexlab.gui.window import MainWindow


@pytest.fixture
def launch(qtbot: QtBot, tmp_path: Path) -> Iterator[Callable[..., Driver]]:
    """Opens windows that share one settings file, as one user's launches do."""
    drivers: list[Driver] = []
    _take_off_the_style_sheet()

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
        driver.window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def _take_off_the_style_sheet() -> None:
    """A launch begins without one, which makes a window twice as fast."""
    if QApplication.allWidgets():
        gc.collect()  # pyqtgraph's menus have no parent
    if not QApplication.allWidgets():  # or Qt would crash on them later
        QApplication.instance().setStyleSheet("")


@pytest.fixture
def choose_file(monkeypatch: pytest.MonkeyPatch) -> Callable[[Path], None]:
    """Answers the desktop's file dialogs, which are not ours to drive."""

    def choose(path: Path) -> None:
        monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(path), ""))
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(path), ""))
        monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(path))

    return choose


@pytest.fixture
def debugging(launch, make_experiment):
    def open_on(files):
        return Debugging(launch(make_experiment(files) if isinstance(files, dict) else files))

    return open_on


@pytest.fixture
def sums(debugging):
    return debugging({"main.c": SUMS, "experiment.toml": MANIFEST})
