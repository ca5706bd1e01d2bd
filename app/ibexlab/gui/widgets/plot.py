"""A plot, with its read-out and its tools."""

from __future__ import annotations

import importlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QMenu

from ibexlab import files
from ibexlab.gui.widgets import dialogs
from ibexlab.gui.widgets.basics import ElidedLabel, action, button, column, menu_button, row
from ibexlab.gui.widgets.figure import Figure

if TYPE_CHECKING:
    from ibexlab.gui.widgets.plot_canvas import Canvas

Export = Callable[[Path, Callable[[], object], Callable[[], None]], None]
"""Has a file written away from the window's thread, as `Workbench.export` does."""

_FORMATS = {".png": "PNG", ".svg": "SVG", ".csv": "CSV"}


def preload() -> None:
    """Importing pyqtgraph is slow, so a job does it before it has a first figure to show."""
    importlib.import_module("ibexlab.gui.widgets.plot_canvas")


class Plot(QFrame):
    clicked = Signal(float)
    """At this x."""

    def __init__(self, name: str, export: Export) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.setAccessibleName(name)
        self._export = export
        self.canvas: Canvas | None = None

        self.readout = ElidedLabel()
        self.cursors = button("Cursors", self._show_cursors, "link", "Two to drag (1 and 2)")
        self.cursors.setCheckable(True)
        self.fit = button("Fit", self._fit, "link", "Show all (0). The wheel, + and - zoom")
        formats = QMenu(self)
        for suffix, kind in _FORMATS.items():
            formats.addAction(action(self, f"{kind}…", partial(self._save, suffix)))
        self.save = menu_button("Save", formats)
        tools = row(self.readout, self.cursors, self.fit, self.save, spacing=12)
        tools.setStretch(0, 1)
        self._layout = column(tools, spacing=2, margins=(8, 5))
        self.setLayout(self._layout)

    def show_figure(self, figure: Figure) -> None:
        if self.canvas is None:
            from ibexlab.gui.widgets.plot_canvas import Canvas

            self.canvas = Canvas(figure)
            self.canvas.setAccessibleName(self.accessibleName())
            self.canvas.read.connect(self.readout.setText)
            self.canvas.clicked.connect(self.clicked)
            self.canvas.cursors_shown.connect(self.cursors.setChecked)
            self._layout.addWidget(self.canvas, 1)
        self.canvas.show_figure(figure)

    def reset(self) -> None:
        """Give up zoom and cursors, which otherwise last while a figure grows."""
        if self.canvas:
            self.canvas.reset()

    def _fit(self) -> None:
        if self.canvas:
            self.canvas.fit()

    def _show_cursors(self) -> None:
        if self.canvas:
            self.canvas.show_cursors(self.cursors.isChecked())

    def _save(self, suffix: str) -> None:
        if (canvas := self.canvas) is None:
            return
        start, kind = Path(canvas.figure.name + suffix), f"{_FORMATS[suffix]} (*{suffix})"
        if not (path := dialogs.ask_destination(self, "Save plot", start, kind)):
            return
        if suffix == ".csv":
            write = partial(canvas.figure.save_csv, path)
        else:
            picture = canvas.png() if suffix == ".png" else canvas.svg()
            write = partial(files.write_bytes, path, picture)
        self._export(path, write, partial(self.readout.setText, f"✓ Saved {path}"))
