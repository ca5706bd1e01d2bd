"""Run by an installation's Python: starts `ibexlab gui aes`, presses Run and F1, and reports."""

import json
import re
import runpy
import shutil
import sys
import time

from PySide6.QtCore import QTimer
from PySide6.QtGui import QAction, QPixmap
from PySide6.QtWidgets import QApplication, QLabel, QMainWindow, QTextBrowser


def wait_until(condition):
    deadline = time.monotonic() + 600
    while not condition():
        assert time.monotonic() < deadline
        application.processEvents()
        time.sleep(0.01)


def use(window):
    wait_until(lambda: window.editors.editor and window.header.run.isEnabled())
    window.header.run.click()
    wait_until(lambda: window.workbench.state.idle)
    next(each for each in window.findChildren(QAction) if each.shortcut() == "F1").trigger()
    images = re.findall(r'url\("?([^")]+)', application.styleSheet() + window.styleSheet())
    icon = window.windowIcon().pixmap(32).toImage()
    return {
        "package": sys.modules["ibexlab"].__file__,
        "labels": [label.text() for label in window.findChildren(QLabel) if label.isVisible()],
        "manual": [page.toPlainText() for page in window.findChildren(QTextBrowser)],
        "icon_drawn": not icon.isNull() and icon.pixelColor(16, 4).alpha() == 255,
        "desktop_file": application.desktopFileName(),
        "style_images": {image: not QPixmap(image).isNull() for image in images},
    }


def report():
    sys.excepthook = sys.__excepthook__  # the window would show a failure to nobody
    try:
        (window,) = (w for w in application.topLevelWidgets() if isinstance(w, QMainWindow))
        sys.stdout.write(json.dumps(use(window)))
    finally:
        application.quit()


application = QApplication(["ibexlab"])
QTimer.singleShot(0, report)
sys.argv = [shutil.which("ibexlab"), "gui", "aes"]
runpy.run_path(sys.argv[0], run_name="__main__")
