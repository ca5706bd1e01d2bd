"""The process around the window: start-up, Ctrl-C, and what happens to a bug's exception."""

from __future__ import annotations

import gc
import signal
import sys

from PySide6.QtCore import QSettings, QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from ibexlab import desktop
from ibexlab.gui.model.preferences import Preferences
from ibexlab.gui.theme import ICONS
from ibexlab.gui.window import MainWindow

# Qt calls Python many times for one picture, and each call waits this long for a job's thread.
_TURN_SECONDS = 0.001


def run(experiment: str | None) -> int:
    application = QApplication.instance() or QApplication(["ibexlab"])
    assert isinstance(application, QApplication)
    QApplication.setApplicationName("ibexlab")
    QApplication.setDesktopFileName(desktop.NAME)
    QApplication.setWindowIcon(QIcon(str(ICONS / "ibexlab.svg")))

    window = MainWindow(Preferences(QSettings("ibexlab", "window")), experiment)
    sys.excepthook = lambda _kind, error, _traceback: window.workbench.report(error)
    for number in signal.SIGHUP, signal.SIGINT, signal.SIGTERM:
        if signal.getsignal(number) != signal.SIG_IGN:  # as nohup arranges, for a night's capture
            signal.signal(number, lambda *_: QTimer.singleShot(0, window.closer.shut_down))
    # Python notices a signal only while it runs, and Qt may otherwise idle for ever.
    watchful = QTimer(window, interval=200)
    watchful.timeout.connect(lambda: None)
    watchful.start()

    window.show_on_screen()
    # All this lives as long as the process. Each full collection would stall the window to walk it.
    gc.freeze()
    sys.setswitchinterval(_TURN_SECONDS)
    return application.exec()
