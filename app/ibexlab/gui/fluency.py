"""Keeping Python from holding up the window while a job's threads are busy.

Both causes are the interpreter's lock. benchmarks/window.py measures what is left.
"""

from __future__ import annotations

import gc
import sys
from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

# A redraw enters Python hundreds of times, and each time waits this long for a busy thread.
# Python's own choice is 5 ms.
_SWITCH_SECONDS = 0.0002
_OLDEST = 2
_YOUNG_PER_FULL = 2  # collections. With Python's own 10, a full one has 30 ms of work waiting


def keep_fluid(application: QGuiApplication, is_idle: Callable[[], bool]) -> None:
    """A full collection of garbage stops all threads, for 50 ms and more once NumPy and Qt are in.

    So what has survived one is spared the next, until the user turns to another program.
    """

    def spare_survivors(phase: str, facts: Mapping[str, int]) -> None:
        if phase == "stop" and facts["generation"] == _OLDEST:
            gc.freeze()

    def tidy_up(state: Qt.ApplicationState) -> None:
        if state != Qt.ApplicationState.ApplicationActive and is_idle():
            gc.unfreeze()
            gc.collect()

    sys.setswitchinterval(_SWITCH_SECONDS)
    youngest, middle, _ = gc.get_threshold()
    gc.set_threshold(youngest, middle, _YOUNG_PER_FULL)
    gc.freeze()
    gc.callbacks.append(spare_survivors)
    application.applicationStateChanged.connect(tidy_up)
