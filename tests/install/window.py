"""Run by an installation's Python: starts its `ibexlab`, reports on the window, and closes it."""

import json
import re
import runpy
import shutil
import sys

from PySide6.QtCore import QTimer
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QApplication, QMainWindow


def report():
    try:
        (window,) = (w for w in application.topLevelWidgets() if isinstance(w, QMainWindow))
        assert window.isVisible()
        images = re.findall(r'url\("?([^")]+)', application.styleSheet() + window.styleSheet())
        icon = window.windowIcon().pixmap(32).toImage()
        seen = {
            "title": window.windowTitle(),
            "package": sys.modules["ibexlab"].__file__,
            "icon_drawn": not icon.isNull() and icon.pixelColor(16, 4).alpha() == 255,
            "desktop_file": application.desktopFileName(),
            "style_images": {image: not QPixmap(image).isNull() for image in images},
        }
        sys.stdout.write(json.dumps(seen))
    finally:
        application.quit()


application = QApplication(["ibexlab"])
QTimer.singleShot(0, report)
sys.argv = [shutil.which("ibexlab")]
runpy.run_path(sys.argv[0], run_name="__main__")
