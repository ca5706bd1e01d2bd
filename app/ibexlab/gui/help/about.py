"""The versions that a report of a bug, or of a result, should name."""

from __future__ import annotations

import platform

import PySide6
from PySide6.QtCore import qVersion
from PySide6.QtWidgets import QApplication, QWidget

from ibexlab.base import paths
from ibexlab.gui.help.dialog import HelpDialog
from ibexlab.gui.model.state import State
from ibexlab.gui.pages.result_view import FactsView
from ibexlab.gui.widgets.basics import button, column, label
from ibexlab.version import VERSION

_PURPOSE = "Exact cycle counts for cryptographic C and assembly, on a chip with two Ibex cores."


class About(HelpDialog):
    def __init__(self, parent: QWidget, state: State) -> None:
        super().__init__(parent, "About Ibex Lab", letters=74, lines=22)
        title = f"Ibex Lab {VERSION}"
        facts = {
            "Chip design": state.identity.design_hash if state.identity else "not connected",
            "Python": platform.python_version(),
            "Qt": f"{qVersion()}, through PySide6 {PySide6.__version__}",
            "System": platform.platform(),
            "Builds": str(paths.cache_dir()),
            "History, campaigns": str(paths.data_dir()),
        }
        (table := FactsView()).show_facts(facts.items())
        tools = label("Help > Check the installation names the compiler and tools.", "muted")
        text = "\n".join([title, *(f"{name}: {value}" for name, value in facts.items())])
        self.lay_out(
            column(label(title, "figure"), label(_PURPOSE, wrap=True), table, tools, None),
            button("Copy", lambda: QApplication.clipboard().setText(text)),
        )
