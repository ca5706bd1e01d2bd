"""Take the README's picture: the bundled AES after a run, in the real window.

xvfb-run -s "-screen 0 2560x1600x24" .venv/bin/python scripts/screenshot.py [--theme dark] [FILE]
"""

from __future__ import annotations

import argparse
import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "app"))

from ibexlab.gui.model.preferences import Preferences  # noqa: E402
from ibexlab.gui.window import MainWindow  # noqa: E402


def wait_until(condition: Callable[[], object]) -> None:
    while not condition():
        QApplication.processEvents()
        time.sleep(0.01)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("file", nargs="?", default=ROOT / "docs/images/window.png")
    parser.add_argument("--theme", choices=["light", "dark"], default="light")
    arguments = parser.parse_args()

    os.environ.setdefault("QT_SCALE_FACTOR", "2")
    QApplication([])
    with tempfile.TemporaryDirectory() as folder:
        preferences = Preferences(QSettings(f"{folder}/window.ini", QSettings.Format.IniFormat))
        preferences.theme = arguments.theme
        window = MainWindow(preferences, "aes")
        window.show()
        wait_until(lambda: window.editors.editor)
        window.messages.log.clear()  # it names this checkout's path
        window.header.run.click()
        wait_until(lambda: window.workbench.state.idle)
        window.header.run.setFocus()
        window.header.run.clearFocus()
        QTest.qWait(200)
        error = window.workbench.state.error
        saved = error is None and window.grab().save(str(arguments.file))
        window.close()
    print(f"Wrote {arguments.file}" if saved else error or f"Cannot write {arguments.file}")
    return 0 if saved else 1


if __name__ == "__main__":
    sys.exit(main())
