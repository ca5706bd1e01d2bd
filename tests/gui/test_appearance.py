"""What holds on every page and in every dialog: names, plain text, room, keys and colours."""

import re

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QAction, QColor, QGuiApplication, QKeyEvent, QPalette
from PySide6.QtWidgets import QApplication, QDialog, QMenu, QScrollArea

from gui.audit import MARKUP, controls, faults, name_of, repeated, visible
from gui.driver import ENDLESS, INVERT, PATIENCE_MS
from ibexlab.base import paths
from ibexlab.gui.theme import DARK, LIGHT, THEME
from ibexlab.gui.widgets.origin_badge import OriginBadge

SMALL_SCREEN = (1280, 680)  # what a title bar leaves of 720 lines
LONG = "W_ithout_a_break" * 6
PAGES = "Run", "Verify", "Sweep", "Profile", "Timing", "Traces"


def origins(page):
    return [
        badge.text() for badge in visible(page.window(), OriginBadge) if page.isAncestorOf(badge)
    ]


@pytest.mark.slow
def test_every_page_fits_a_small_screen_when_empty_and_when_full(launch):
    user = launch("aes")
    user.window.resize(*SMALL_SCREEN)
    outcomes = (
        "cycles",
        "100 runs passed",
        "Cycles, simulated",
        "peak stack",
        "Constant",
        "order leak",
    )
    for title, outcome in zip(PAGES, outcomes, strict=True):
        page = user.turn_to(title)
        assert (faults(user.window), origins(page)) == ([], [])
        if title in ("Timing", "Traces"):
            user.fill(page.form.boxes["runs"] if title == "Timing" else page.form.traces, "100")
        user.run()
        user.see(outcome)
        engine = "RTL" if title == "Sweep" else "MODEL"
        assert (faults(user.window), origins(page)) == ([], [f"SIMULATED · {engine}"])
        assert user.window.size().toTuple() == SMALL_SCREEN
        tabs = user.window.page_area.tabs
        assert tabs.height() >= tabs.sizeHint().height()
        for area in visible(user.window, QScrollArea):
            assert area.verticalScrollBar().maximum() == 0

    user.window.opener.open(paths.EXPERIMENTS / "chacha20-poly1305")  # whose inputs are long
    user.turn_to("Run")
    assert faults(user.window) == []


@pytest.mark.slow
def test_texts_of_users_and_compilers_stay_text_and_fit(launch, make_experiment):
    manifest = f"""
        description = "{MARKUP}"
        reference = "host"
        parameters.N = {{ values = [1, 2], description = "{MARKUP}" }}
        inputs.input = {{ example = "01", description = "{MARKUP}" }}
        sweeps.both = {{ description = "{MARKUP}", set.N = [1, 2] }}
    """
    source = f"#warning {MARKUP}\n{INVERT}".replace("Trigger(0);", f"Trigger(0); /* {MARKUP} */")
    folder = make_experiment({f"{MARKUP}.c": source, "experiment.toml": manifest}, MARKUP + LONG)
    user = launch(folder)
    user.window.resize(*SMALL_SCREEN)
    user.choose("Show the command line")
    user.window.menus.recent.aboutToShow.emit()
    for title in "Run", "Sweep", "Profile":
        user.turn_to(title)
        user.run()
        assert user.state.error is None
        assert faults(user.window) == []
    user.append(f"#error {MARKUP} {LONG}")
    user.run()
    assert f"#error {MARKUP}" in user.shown()
    assert faults(user.window) == []
    user.window.workbench.connect_to(f"serial:{folder}/no such port")
    user.see("There is no port")
    assert faults(user.window) == []
    assert user.window.size().toTuple() == SMALL_SCREEN


@pytest.mark.slow
def test_dialogs_are_named_and_have_room(launch):
    user = launch()
    help_menu = [each.text().replace("&", "") for each in user.window.menus.all[-1].actions()]
    for entry in "Choose a target…", "Bitstream…", *help_menu:
        user.choose(entry)
        user.wait(lambda: user.state.idle, PATIENCE_MS)
        [dialog] = filter(QDialog.isVisible, user.window.findChildren(QDialog))
        assert faults(dialog) == [], entry
        dialog.close()


def test_tab_goes_through_a_page_as_it_is_read(launch):
    user = launch("aes")
    user.click(user.page.inputs.more.link)
    user.choose("Run page")
    names = []
    for _ in range(12):
        user.qtbot.keyClick(user.window.focusWidget(), Qt.Key.Key_Tab)
        names.append(name_of(user.window.focusWidget()))
    fields = [
        name for each in ("key", "iv", "data") for name in (each, f"Choose a file for {each}")
    ]
    options = "Seed", "Cycle limit", "Random source", "Chunk", "Run seed"
    assert names == ["More options", *options, *fields]
    user.qtbot.keyClick(user.window.focusWidget(), Qt.Key.Key_Backtab)
    assert name_of(user.window.focusWidget()) == "data"


def test_every_command_has_keys_of_its_own(launch):
    window = launch().window
    assert repeated(each.shortcut().toString() for each in window.findChildren(QAction)) == []
    taken_by_boxes = set()
    for each in window.findChildren(QAction):
        if each.shortcut().count():
            keys = each.shortcut()[0]
            asking = QKeyEvent(QEvent.Type.ShortcutOverride, keys.key(), keys.keyboardModifiers())
            QApplication.sendEvent(window.parameters.flags, asking)
            taken_by_boxes |= {each.text().replace("&", "")} if asking.isAccepted() else set()
    assert taken_by_boxes == {"Undo", "Redo", "Cut", "Copy", "Paste"}
    for menu in window.menuBar(), *window.findChildren(QMenu):
        letters = (re.search(r"&(\w)|$", each.text().lower())[1] for each in menu.actions())
        assert repeated(letters) == []
    entries = [each for menu in window.menus.all for each in menu.actions() if each.text()]
    assert [each.text() for each in entries if not (each.menu() or each.shortcut().count())] == []


@pytest.mark.slow
def test_a_job_locks_whatever_could_change_its_meaning(launch, make_experiment):
    user = launch(make_experiment(ENDLESS))
    user.wait(lambda: user.window.editors.editor)
    user.click(user.window.header.run)
    user.wait(user.page.progress.isVisible, PATIENCE_MS)
    user.see("Running, cycles so far: ")
    harmless = {"Stop", "■  Stop", "Target", "Command line", "Hide editor", "Show editor"}
    harmless |= {"Pages", "Method", "Steps", "Messages", "Log", "Open files", "Source files"}
    harmless |= {"Views of the set-up", "Hide log", "Show log"}
    for title in PAGES:
        user.turn_to(title)
        enabled = {name_of(each) for each in controls(user.window) if each.isEnabled()}
        assert enabled - harmless <= {"Source of main.c"}


@pytest.mark.slow
def test_the_theme_follows_the_system_until_one_is_chosen(launch, monkeypatch):
    user, hints = launch(), QGuiApplication.styleHints()

    def background_when_the_system_turns(scheme):
        monkeypatch.setattr(type(hints), "colorScheme", lambda _: scheme)  # no desktop runs here
        hints.colorSchemeChanged.emit(scheme)
        user.shown()
        return user.window.palette().color(QPalette.ColorRole.Window).name()

    assert background_when_the_system_turns(Qt.ColorScheme.Dark) == DARK.window
    user.choose("Light")
    assert background_when_the_system_turns(Qt.ColorScheme.Dark) == LIGHT.window
    assert THEME.colours is LIGHT


@pytest.mark.parametrize("colours", [LIGHT, DARK], ids=["light", "dark"])
def test_text_has_the_contrast_that_wcag_asks_for(colours):
    def luminance(name):
        channels = QColor(getattr(colours, name)).getRgbF()[:3]
        linear = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels)
        return sum(weight * c for weight, c in zip((0.2126, 0.7152, 0.0722), linear, strict=True))

    tones = "info", "good", "warning", "bad", "simulated"
    inks = "text", "muted", "keyword", "type", "string", "number", *tones
    pairs = [(ink, paper) for ink in inks for paper in ("window", "surface")]
    pairs += [(ink, f"{tone}_wash") for tone in tones for ink in (tone, "text", "info")]
    for pair in [*pairs, ("text", "selection"), ("muted", "hover")]:
        darker, lighter = sorted(map(luminance, pair))
        assert (lighter + 0.05) / (darker + 0.05) >= 4.5, pair
