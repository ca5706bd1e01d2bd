"""The collector of garbage. It is the whole process's, so this takes a process of its own."""

import subprocess
import sys

from gui.driver import MAIN

SCRIPT = """
import gc, weakref
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from ibexlab.gui.fluency import keep_fluid

class Ring:
    def __init__(self):
        self.itself = self

idle, application = False, QGuiApplication([])
keep_fluid(application, lambda: idle)
ring = Ring()
watched = weakref.ref(ring)
gc.collect()
del ring
gc.collect()
for idle in False, True:
    application.applicationStateChanged.emit(Qt.ApplicationState.ApplicationInactive)
    print("kept" if watched() else "freed")
"""


def test_old_garbage_waits_until_neither_a_job_nor_the_user_would():
    printed = subprocess.check_output([sys.executable, "-c", SCRIPT], cwd=MAIN.with_name("app"))
    assert printed.split() == [b"kept", b"freed"]
