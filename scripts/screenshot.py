"""Take the pictures of the docs: the bundled AES after a run and a sweep, in the real window.

xvfb-run -s "-screen 0 2560x1600x24" .venv/bin/python scripts/screenshot.py [--theme dark] [FOLDER]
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
from PySide6.QtWidgets import QApplication

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "app"))

from ibexlab.gui.model.preferences import Preferences  # noqa: E402
from ibexlab.gui.pages.sweep import SweepPage  # noqa: E402
from ibexlab.gui.window import MainWindow  # noqa: E402

SWEEP = "table10-block"


def wait_until(condition: Callable[[], object]) -> None:
    while not condition():
        QApplication.processEvents()
        time.sleep(0.01)


def photograph(window: MainWindow, file: Path) -> None:
    """Do the work of the page on show, and save the window as it is afterwards."""
    window.header.run.click()
    wait_until(lambda: window.workbench.state.idle)
    window.header.run.setFocus()
    window.header.run.clearFocus()
    settled = time.monotonic() + 0.5
    wait_until(lambda: time.monotonic() > settled)
    if error := window.workbench.state.error:
        sys.exit(str(error))
    if not window.grab().save(str(file)):
        sys.exit(f"Cannot write {file}")
    print(f"Wrote {file}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", nargs="?", type=Path, default=ROOT / "docs/images")
    parser.add_argument("--theme", choices=["light", "dark"], default="light")
    arguments = parser.parse_args()

    os.environ.setdefault("QT_SCALE_FACTOR", "2")
    QApplication([])
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["IBEXLAB_DATA"] = scratch  # an empty history
        preferences = Preferences(QSettings(f"{scratch}/window.ini", QSettings.Format.IniFormat))
        preferences.theme = arguments.theme
        window = MainWindow(preferences, "aes")
        window.show()
        wait_until(lambda: window.editors.editor)
        window.messages.log.clear()  # it names this checkout's path
        photograph(window, arguments.folder / "window.png")

        sweep = next(page for page in window.page_area.pages if isinstance(page, SweepPage))
        window.page_area.show_page(sweep)
        sweep.choice.setCurrentIndex(sweep.choice.findText(SWEEP, Qt.MatchFlag.MatchStartsWith))
        photograph(window, arguments.folder / "sweep.png")
        window.close()


if __name__ == "__main__":
    main()
