"""The shell around the pages."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QLabel, QScrollArea

from gui.driver import INVERT
from ibexlab import gui
from ibexlab.errors import ToolError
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


def test_nothing_is_clipped_at_1280_by_720_and_all_text_is_plain(launch):
    user = launch("aes")
    user.window.resize(1280, 680)  # what a title bar leaves
    for title, outcome in (
        ("Run", "cycles"),
        ("Verify", "100 passed"),
        ("Sweep", "Cycles, simulated"),
        ("Profile", "peak stack"),
        ("Timing", "Constant over"),
        ("Traces", "A first-order leak"),
    ):
        page = user.turn_to(title)
        if title == "Traces":
            user.fill(page.form.traces, "100")
        tabs = user.window.page_area.tabs
        assert tabs.width() >= tabs.sizeHint().width()
        user.run()
        user.see(outcome)
        assert user.window.size().toTuple() == (1280, 680)
        for area in filter(QScrollArea.isVisible, user.window.findChildren(QScrollArea)):
            assert area.widget().minimumSizeHint().width() <= area.viewport().width()
            assert area.verticalScrollBar().maximum() == 0
    for label in user.window.findChildren(QLabel):
        assert label.textFormat() == Qt.TextFormat.PlainText
