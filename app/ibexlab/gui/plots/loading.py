"""Importing pyqtgraph without holding up the window.

It cannot be left to a job's thread. PySide registers each Qt class, and each subclass, in a table
that the window's thread reads without a lock, and now and then that crashes the process. So the
window's thread does it, in portions between which it attends to its user.
"""

from __future__ import annotations

import importlib
from functools import partial

from ibexlab.gui.model.jobs import JobRunner

_QT_MODULES = "QtCore", "QtGui", "QtWidgets", "QtOpenGL"


def load_canvas(jobs: JobRunner) -> None:
    """Call it on the job's thread."""
    importlib.import_module("numpy")
    for name in _QT_MODULES:
        jobs.wait_for(partial(_make_classes, f"PySide6.{name}"))
    for name in "pyqtgraph", "ibexlab.gui.plots.canvas":
        jobs.wait_for(partial(importlib.import_module, name))


def _make_classes(module_name: str) -> None:
    """PySide makes each at its first use, and pyqtgraph uses them all at once."""
    module = importlib.import_module(module_name)
    for name in dir(module):
        getattr(module, name)
