"""Where things stand in the window, what stays put, and what is remembered."""

import shutil
from pathlib import Path

import pytest
from PySide6.QtCore import QPoint, QRect, QSettings, Qt

from gui.audit import faults
from gui.driver import INVERT
from ibexlab.gui.theme import DARK, THEME

LAPTOP, DESKTOP = (1280, 680), (1920, 1040)  # less a title bar
LEFT = Qt.MouseButton.LeftButton


def place(widget):
    return QRect(widget.mapTo(widget.window(), QPoint()), widget.size())


def share(part, whole):
    assert part.isVisible()
    return part.width() * part.height() / (whole.width() * whole.height())


def resize(user, size):
    user.window.resize(*size)
    for _ in range(3):  # each layout tells the next in a round of its own
        user.shown()


def drag(user, widget, start, by):
    user.qtbot.mousePress(widget, LEFT, pos=start)
    user.qtbot.mouseMove(widget, start + by)
    user.qtbot.wait(10)  # Qt moves a dock's edge from a timer
    user.qtbot.mouseRelease(widget, LEFT, pos=start + by)
    user.shown()


def move(panel, side):
    next(each for each in panel.handle.actions() if each.text().endswith(side)).trigger()


@pytest.fixture
def folder(make_experiment):
    return make_experiment({"main.c": INVERT})


@pytest.mark.slow
def test_no_page_moves_the_tabs_the_log_or_the_panels(launch, folder):
    user = launch(folder)
    window, area = user.window, user.window.page_area
    fixed = area.tabs, window.messages.log, window.sources, window.header.run
    for size in LAPTOP, DESKTOP:
        resize(user, size)
        first = [place(each) for each in fixed]
        for page in area.pages:
            user.turn_to(page.title)
            for _ in range(2):
                user.click(area.editor_button)
                user.shown()
                assert window.editors.isVisible() != area.wide
                assert all(each.isVisible() for each in fixed)
                assert [place(each) for each in fixed] == first, page.title
        assert window.size().toTuple() == size
        assert window.messages.log.height() >= 4 * window.messages.log.fontMetrics().lineSpacing()


@pytest.mark.slow
def test_each_main_view_has_most_of_its_page(launch):
    user = launch("aes")
    area = user.window.page_area
    for title in "Profile", "Code", "Timing", "Traces":
        page = user.turn_to(title)
        user.shown()
        user.wait(lambda: user.state.idle)  # Code lists the build by itself
        if title in ("Timing", "Traces"):
            user.fill(page.form.boxes["runs"] if title == "Timing" else page.form.traces, "100")
        user.run()
        view = page.campaign.view if title == "Traces" else page.view
        user.wait(view.halves.isVisible)
        for size in DESKTOP, LAPTOP:
            resize(user, size)
            assert share(view.halves, area) > 0.5, title
            for _ in range(2 * (title in ("Timing", "Traces"))):
                assert view.plot.canvas.box.height() >= (180 if area.wide else 130), title
                user.click(area.editor_button)
                resize(user, size)


@pytest.mark.slow
def test_panels_are_moved_closed_remembered_and_reset(launch, folder):
    def places(window):
        parts = *window.docks.panels, window.editors
        return [each.isVisible() and place(each) for each in parts]

    user = launch(folder)
    window, docks = user.window, user.window.docks
    resize(user, LAPTOP)
    first, tabs = places(window), place(window.page_area.tabs)
    drag(user, docks, docks.messages.pos() + QPoint(300, -1), QPoint(0, -50))
    assert docks.messages.height() == first[2].height() + 50
    move(docks.parameters, "right")
    user.choose("Sources")  # brings it up
    docks.sources.toggleViewAction().trigger()
    resize(user, LAPTOP)
    assert docks.sources.isHidden()
    assert place(window.page_area).right() < place(docks.parameters).left() < tabs.left()
    assert place(window.page_area.tabs) == tabs
    handle, before = window.centre.handle(1), window.editors.width()
    drag(user, handle, handle.rect().center(), QPoint(-100, 0))
    assert window.editors.width() == pytest.approx(before - 100, abs=2)
    chosen = places(window)
    user.turn_to("Debug")
    assert places(window)[-1] != chosen[-1]  # that page has a share of its own
    user.turn_to("Run")
    assert faults(window) == []
    window.close()

    user = launch()
    resize(user, LAPTOP)
    again = places(user.window)
    assert again[0] is False
    for now, then in zip(again[1:], chosen[1:], strict=True):
        assert now.getRect() == pytest.approx(then.getRect(), abs=2)
    user.choose("Reset layout")
    resize(user, LAPTOP)
    for now, then in zip(places(user.window), first, strict=True):
        assert now.width() == pytest.approx(then.width(), abs=2)
        assert now.height() == pytest.approx(then.height(), abs=25)


def test_the_log_comes_back_and_lends_the_history_room(launch, folder):
    user = launch(folder)
    window, panel = user.window, user.window.docks.messages
    resize(user, LAPTOP)
    height = panel.height()
    user.click(window.log_button)
    assert (panel.isVisible(), window.log_button.text()) == (False, "Show log")
    user.choose("History")
    user.wait(lambda: panel.isVisible() and panel.height() > 2 * height)
    user.choose("Log")
    user.wait(lambda: panel.height() == height)


def test_a_folded_option_counts_and_is_named_on_every_page(launch, folder):
    user = launch(folder)
    inputs = user.page.inputs
    assert not inputs.options.isVisible()
    user.click(inputs.more.link)
    assert inputs.options.isVisible()
    user.fill(inputs.options.boxes["seed"], "5")
    user.pick(inputs.options.boxes["rng"], "zero")
    user.click(inputs.more.link)
    for title in "Run", "Verify", "Sweep", "Timing":
        page = user.turn_to(title)
        link = (inputs if title == "Run" else page).more.link
        assert link.isVisible() and link.caption == "▸ Seed: 5 · Random source: zero"
        assert "--seed 5" in page.command_line()


def test_the_settings_of_the_first_release_open(launch, tmp_path):
    shutil.copy(Path(__file__).with_name("window-of-release-1.conf"), tmp_path / ".window.ini")
    window = launch().window
    assert (window.page_area.current.title, THEME.colours) == ("Traces", DARK)
    assert all(each.isVisible() for each in (window.editors, window.commands, *window.docks.panels))


@pytest.mark.slow
def test_a_damaged_layout_loses_no_panel(launch, tmp_path):
    store = QSettings(str(tmp_path / ".window.ini"), QSettings.Format.IniFormat)
    window = launch().window
    store.setValue("layout/panels", window.docks.saveState().left(40))
    store.setValue("shares/editor beside Run", "nan")
    again = launch().window
    assert all(each.isVisible() for each in again.docks.panels)
    assert again.editors.width() == pytest.approx(window.editors.width(), rel=0.2)
