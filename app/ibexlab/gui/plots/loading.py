"""Importing pyqtgraph without holding up the window.

It cannot be left to a job's thread. PySide registers each Qt class, and each subclass, in a table
that the window's thread reads without a lock, and now and then that crashes the process. So the
window's thread does it, in portions between which it attends to its user.
"""

from __future__ import annotations

import builtins
import importlib
import sys
from functools import partial
from typing import Any

from PySide6.QtCore import QCoreApplication

from ibexlab.gui.model.jobs import JobRunner

_QT_MODULES = "QtCore", "QtGui", "QtWidgets", "QtOpenGL"


def load_canvas(jobs: JobRunner) -> None:
    """Call it on the job's thread."""
    importlib.import_module("numpy")
    for name in _QT_MODULES:
        jobs.wait_for(partial(_make_classes, f"PySide6.{name}"))
    jobs.wait_for(_import_pyqtgraph)
    jobs.wait_for(partial(importlib.import_module, "ibexlab.gui.plots.canvas"))


def _import_pyqtgraph() -> None:
    """It imports all its modules in one go, which takes 100 ms, so events go between them."""
    plain_import = builtins.__import__

    def attentive_import(*arguments: Any, **named: Any) -> Any:
        if sys._getframe(1).f_globals.get("__name__") == "pyqtgraph":
            QCoreApplication.processEvents()
        return plain_import(*arguments, **named)

    builtins.__import__ = attentive_import
    try:
        importlib.import_module("pyqtgraph")
    finally:
        builtins.__import__ = plain_import


def _make_classes(module_name: str) -> None:
    """PySide makes each at its first use, and pyqtgraph uses them all at once."""
    module = importlib.import_module(module_name)
    for name in dir(module):
        getattr(module, name)
