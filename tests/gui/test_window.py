"""The shell around the pages."""

import os
import subprocess
import sys

import pytest
from PySide6.QtCore import QPoint, QUrl
from PySide6.QtGui import QPalette, QTextDocument

from gui.driver import INVERT, MAIN
from ibexlab import gui
from ibexlab.base.errors import ToolError
from ibexlab.gui.help.manual import Manual
from ibexlab.gui.theme import DARK


def test_without_a_display_there_is_a_remedy(monkeypatch):
    for name in "QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY":
        monkeypatch.delenv(name, raising=False)
    with pytest.raises(ToolError, match="ibexlab run aes"):
        gui.main()


def test_a_missing_experiment_is_explained_in_the_window(launch, tmp_path):
    user = launch(tmp_path / "nowhere")
    assert "There is no folder" in user.shown()
    assert not user.window.header.run.isEnabled()


@pytest.mark.slow
def test_a_dropped_folder_opens_and_is_remembered_with_the_theme(launch, make_experiment):
    folder = make_experiment({"main.c": INVERT})
    user = launch()
    user.drop(folder)
    assert user.editor.toPlainText() == INVERT
    user.choose("Dark")
    user.window.close()

    again = launch()
    assert again.state.experiment.path == folder
    assert again.window.palette().color(QPalette.ColorRole.Window).name() == DARK.window


def test_a_dropped_source_opens_with_its_folder(launch, make_experiment):
    folder = make_experiment({"main.c": INVERT, "other.c": "int other;", "sub/deep.h": "// deep"})
    user = launch()
    user.drop(folder / "other.c")
    assert (user.state.experiment.path, user.editor.toPlainText()) == (folder, "int other;")
    user.drop(folder / "sub/deep.h")
    assert (user.state.experiment.path, user.editor.toPlainText()) == (folder, "// deep")


def test_another_experiment_does_not_inherit_a_failure(launch, make_experiment):
    user = launch(make_experiment({"main.c": "broken"}))
    user.run()
    assert "✗ failed" in user.shown()
    user.drop(make_experiment({"main.c": INVERT}, "sound"))
    assert "failed" not in user.shown()


@pytest.mark.slow
def test_the_manual_shows_its_pictures_and_follows_its_links(launch):
    user = launch()
    user.choose("Manual")
    text = user.window.findChild(Manual).text
    picture = text.document().resource(
        QTextDocument.ResourceType.ImageResource, "images/window.png"
    )
    assert text.toPlainText().startswith("The window") and picture.width() > 500
    text.anchorClicked.emit(QUrl("chip.md"))
    assert text.toPlainText().startswith("The chip")
    text.anchorClicked.emit(QUrl("gui.md#verify"))
    assert text.cursorForPosition(QPoint(30, 5)).block().text() == "Verify"


SECOND_WINDOW = """
import sys
from PySide6.QtCore import QEvent, QSettings
from PySide6.QtWidgets import QApplication
from ibexlab.gui.model.preferences import Preferences
from ibexlab.gui.theme import DARK, THEME
from ibexlab.gui.window import MainWindow

application = QApplication([])
preferences = Preferences(QSettings(sys.argv[1], QSettings.Format.IniFormat))
first = MainWindow(preferences)
first.show()
second = MainWindow(preferences)
for window in first, second:
    while not window.close():
        application.processEvents()
    window.deleteLater()
application.sendPostedEvents(None, QEvent.Type.DeferredDelete)
THEME.choose("dark")
print(DARK.accent in application.styleSheet())
"""


@pytest.mark.slow
def test_the_theme_changes_after_windows_have_come_and_gone(tmp_path):
    # glibc then overwrites what is freed, so that a stale pointer in Qt crashes every time.
    environment = os.environ | {"MALLOC_PERTURB_": "165"}
    command = [sys.executable, "-c", SECOND_WINDOW, str(tmp_path / "window.ini")]
    assert subprocess.check_output(command, cwd=MAIN.with_name("app"), env=environment) == b"True\n"
