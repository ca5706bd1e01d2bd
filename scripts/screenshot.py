"""Take the pictures of the docs: the real window, after the work of its pages.

xvfb-run -s "-screen 0 2560x1600x24" .venv/bin/python scripts/screenshot.py [FOLDER]
"""

from __future__ import annotations

import argparse
import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QApplication

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "app"))

from ibexlab.gui.model.preferences import Preferences  # noqa: E402
from ibexlab.gui.pages.code.page import CodePage  # noqa: E402
from ibexlab.gui.pages.debug.page import DebugPage  # noqa: E402
from ibexlab.gui.pages.profile.page import ProfilePage  # noqa: E402
from ibexlab.gui.pages.sweep.page import SweepPage  # noqa: E402
from ibexlab.gui.pages.timing import TimingPage  # noqa: E402
from ibexlab.gui.pages.traces.page import TracesPage  # noqa: E402
from ibexlab.gui.theme import THEME  # noqa: E402
from ibexlab.gui.window import MainWindow  # noqa: E402

SIZE = 1280, 720
SWEEP = "table10-block"
ROUND_INSTRUCTION = 2


def wait_until(condition: Callable[[], object]) -> None:
    while not condition():
        QApplication.processEvents()
        time.sleep(0.01)


def work(window: MainWindow) -> None:
    window.header.run.click()
    wait_until(lambda: window.workbench.state.at_rest)
    if error := window.workbench.state.error:
        sys.exit(str(error))


def photograph(window: MainWindow, file: Path) -> None:
    log = window.messages.log  # some of its lines name folders of this computer
    lines = [line for line in log.toPlainText().splitlines() if " /" not in line]
    log.setPlainText("\n".join(lines))
    log.moveCursor(QTextCursor.MoveOperation.End)
    window.header.run.setFocus()
    window.header.run.clearFocus()
    settled = time.monotonic() + 0.5
    wait_until(lambda: time.monotonic() > settled)
    if not window.grab().save(str(file)):
        sys.exit(f"Cannot write {file}")
    print(f"Wrote {file}")


def photograph_code(window: MainWindow, file: Path) -> None:
    page = window.page_area.page(CodePage)
    window.editors.close_current()  # the file that the profile has led to
    window.page_area.show_page(page)
    wait_until(lambda: page.result and window.workbench.state.idle)
    work(window)
    photograph(window, file)


def photograph_debugger(window: MainWindow, file: Path) -> None:
    page = window.page_area.page(DebugPage)
    window.page_area.show_page(page)
    window.workbench.choose({"IMPL": "compact"})
    page.for_debugging.setChecked(True)
    work(window)
    debugger = page.debugger
    assert debugger is not None
    wait_until(lambda: debugger.machine.idle and page.timeline.survey)
    assert page.timeline.survey is not None
    debugger.go_to(page.timeline.survey.last * 11 // 20)
    wait_until(lambda: debugger.machine.idle)
    place = debugger.halt.place if debugger.halt else None
    assert place and place.line
    window.workbench.breakpoints.put(place.file.resolve(), place.line)
    debugger.resume("continue")
    debugger.resume("next")
    wait_until(lambda: debugger.machine.idle)
    photograph(window, file)
    page.end()
    window.workbench.breakpoints.clear()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", nargs="?", type=Path, default=ROOT / "docs/images")
    arguments = parser.parse_args()

    os.environ.setdefault("QT_SCALE_FACTOR", "2")
    QApplication([])
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["IBEXLAB_DATA"] = scratch  # an empty history
        preferences = Preferences(QSettings(f"{scratch}/window.ini", QSettings.Format.IniFormat))
        preferences.theme = "light"
        window = MainWindow(preferences, "aes")
        window.resize(*SIZE)
        window.show()
        wait_until(lambda: window.editors.editor)
        work(window)
        photograph(window, arguments.folder / "window.png")

        sweep = window.page_area.page(SweepPage)
        window.page_area.show_page(sweep)
        sweep.choice.setCurrentIndex(sweep.choice.findText(SWEEP, Qt.MatchFlag.MatchStartsWith))
        work(window)
        photograph(window, arguments.folder / "sweep.png")

        profile = window.page_area.page(ProfilePage)
        window.page_area.show_page(profile)
        for implementation in "opt0", "opt2":
            window.workbench.choose({"IMPL": implementation})
            work(window)
        wait_until(lambda: "against" in profile.view.verdict.detail.text())
        profile.view.tabs.setCurrentWidget(profile.view.plot)
        profile.code.select(ROUND_INSTRUCTION)
        window.workbench.go_to(profile.code.table.places[ROUND_INSTRUCTION])
        photograph(window, arguments.folder / "profile.png")

        photograph_code(window, arguments.folder / "code.png")

        traces = window.page_area.page(TracesPage)
        window.page_area.show_page(traces)
        work(window)
        wait_until(traces.campaign.source.split.isVisible)
        traces.campaign.source.split.click()
        wait_until(lambda: window.workbench.state.idle)
        photograph(window, arguments.folder / "traces.png")

        photograph_debugger(window, arguments.folder / "debugger.png")

        THEME.choose("dark")
        window.workbench.open("timing-leaks")
        wait_until(lambda: window.editors.editor)
        window.workbench.choose({"EXAMPLE": "power"})
        window.page_area.show_page(window.page_area.page(TimingPage))
        work(window)
        photograph(window, arguments.folder / "timing.png")
        window.close()


if __name__ == "__main__":
    main()
