"""One of several figures, with its read-out, its tools and its keys."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QFrame, QMenu

from ibexlab.base import charts
from ibexlab.base.figure import Figure
from ibexlab.gui.plots.flames import Flames
from ibexlab.gui.widgets import dialogs
from ibexlab.gui.widgets.basics import (
    ElidedLabel,
    action,
    button,
    column,
    drop_down,
    menu_button,
    relist,
    row,
)

if TYPE_CHECKING:
    from ibexlab.gui.plots.canvas import Canvas

Export = Callable[[Path, Callable[[], object], Callable[[], None]], None]
"""Has a file written away from the window's thread, as `Workbench.export` does."""


class KeyBinding(NamedTuple):
    text: str
    do: Callable[[Any], object]
    """Gets the Canvas, or the Flames."""


KEY_BINDINGS = {
    "+": KeyBinding("Zoom in", lambda canvas: canvas.zoom(1)),
    "-": KeyBinding("Zoom out", lambda canvas: canvas.zoom(-1)),
    "0": KeyBinding("Show all", lambda canvas: canvas.fit()),
    "Left": KeyBinding("Step left", lambda canvas: canvas.step(-1)),
    "Right": KeyBinding("Step right", lambda canvas: canvas.step(1)),
    "Home": KeyBinding("Go to the start", lambda canvas: canvas.jump(-1)),
    "End": KeyBinding("Go to the end", lambda canvas: canvas.jump(1)),
    "1": KeyBinding("Hold cursor 1", lambda canvas: canvas.hold_cursor(0)),
    "2": KeyBinding("Hold cursor 2", lambda canvas: canvas.hold_cursor(1)),
    "Return": KeyBinding("Source at the held cursor", lambda canvas: canvas.choose()),
    "Esc": KeyBinding("Let go, then hide cursors", lambda canvas: canvas.let_go()),
}
FLAME_KEY_BINDINGS = {
    "+": KeyBinding("Zoom to the frame", Flames.zoom),
    "0": KeyBinding("Show all", Flames.fit),
    "Left": KeyBinding("Frame to the left", lambda flames: flames.step(-1, 0)),
    "Right": KeyBinding("Frame to the right", lambda flames: flames.step(1, 0)),
    "Up": KeyBinding("Caller", lambda flames: flames.step(0, -1)),
    "Down": KeyBinding("Dearest callee", lambda flames: flames.step(0, 1)),
    "Return": KeyBinding("Source of the frame", Flames.choose),
}
_FLAME_HINT = "Double-click to zoom"
_SAME_KEYS = {"=": "+", "Enter": "Return"}
_HINT, _ROWS_HINT = "Scroll to zoom, right-click for keys", "Point at a bar for its full name"


class Plot(QFrame):
    clicked = Signal(float)
    """On the point at this x."""
    followed = Signal(object)
    """A frame of a flame graph has been clicked. With the Place that it leads to, or None."""

    def __init__(self, name: str, export: Export) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._export = export
        self._figures: Mapping[str, Figure] = {}
        self.canvas: Canvas | None = None
        self.flames: Flames | None = None

        self.picker = drop_down("Plot on show")
        self.picker.setProperty("role", "slim")
        self.picker.setMinimumContentsLength(9)
        self.picker.activated.connect(self._show_picked)
        self.caption, self.readout = ElidedLabel("strong"), ElidedLabel()
        self.cursors = button("Cursors", self._show_cursors, "link", "Two to drag (1 and 2)")
        self.cursors.setCheckable(True)
        self.fit = button("Fit", partial(self._do, "0"), "link", "Show all (0)")
        formats = QMenu("Save", self)
        for suffix in *charts.FORMATS, ".csv":
            formats.addAction(action(self, f"{suffix[1:].upper()}…", partial(self._save, suffix)))
        self.save = menu_button("Save", formats, "link")
        top = row(self.picker, (self.caption, 1))
        bottom = row((self.readout, 1), self.cursors, self.fit, self.save, spacing=12)
        self._layout = column(top, bottom, spacing=2, margins=(8, 5))
        self.setLayout(self._layout)

    @property
    def figure(self) -> Figure | None:
        return self._figures.get(self.picker.currentText())

    def make_canvas(self) -> Canvas:
        """Import pyqtgraph, which is slow. Do so before a job starts: beside one, it is far slower.

        It must not be left to the job. PySide registers each subclass of a Qt class in a table
        that the window's thread reads without a lock, and now and then that crashes the process.
        """
        if self.canvas is None:
            from ibexlab.gui.plots.canvas import Canvas

            self.canvas = Canvas()
            self.canvas.read.connect(self._read_out)
            self.canvas.clicked.connect(self.clicked)
            self._layout.insertWidget(1, self.canvas, 1)
        return self.canvas

    def show_figures(self, figures: Mapping[str, Figure], title: str | None = None) -> None:
        """By title. On show is `title`, or else what the user has picked, or else the first."""
        if list(figures) != list(self._figures):
            picked = self.picker.currentIndex() > 0
            relist(self.picker, list(figures))
            if not picked:
                self.picker.setCurrentIndex(0)
        self._figures = figures
        if title:
            self.picker.setCurrentText(title)
        self.picker.setVisible(len(figures) > 1)
        self._show_picked()

    def mark(self, x: float | None) -> None:
        if self.canvas and self.canvas.figure.clock:
            self.canvas.mark(x)

    def clear(self) -> None:
        """Give up the figures, and the zoom and cursors that would last while they grow."""
        self.show_figures({})
        if self.canvas:
            self.canvas.reset()

    @property
    def _bindings(self) -> Mapping[str, KeyBinding]:
        return FLAME_KEY_BINDINGS if self.figure and self.figure.flames else KEY_BINDINGS

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = QKeySequence(event.key()).toString()
        key = _SAME_KEYS.get(key, key)
        chorded = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier
        if self.canvas and self.canvas.lying:
            self.canvas.scroll_bar.keyPressEvent(event)
        elif key in self._bindings and not event.modifiers() & chorded:
            self._do(key)
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self.canvas and self.canvas.lying:
            return
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for key, binding in self._bindings.items():
            menu.addAction(action(menu, f"{binding.text}\t{key}", partial(self._do, key)))
        menu.popup(event.globalPos())

    def _show_picked(self) -> None:
        if figure := self.figure:
            self.caption.setText(figure.caption)
            self.caption.setVisible(bool(figure.caption) or len(self._figures) > 1)
            self.fit.setVisible(not figure.x.categories)
            area = self._area(figure)
            for each in filter(None, [self.canvas, self.flames]):
                each.setVisible(each is area)
            area.show_figure(figure)
            self.cursors.setVisible(not isinstance(area, Flames) and area.measurable)

    def _area(self, figure: Figure) -> Canvas | Flames:
        if not figure.flames:
            return self.make_canvas()
        if self.flames is None:
            self.flames = Flames()
            self.flames.read.connect(self._read_out_frame)
            self.flames.followed.connect(self.followed)
            self._layout.insertWidget(1, self.flames, 1)
        return self.flames

    def _read_out_frame(self, text: str) -> None:
        hints = self.figure.hint if self.figure else "", _FLAME_HINT
        self.readout.setText(text or " · ".join(filter(None, hints)))

    def _do(self, key: str) -> None:
        if figure := self.figure:
            self.setFocus()
            self._bindings[key].do(self._area(figure))

    def _show_cursors(self) -> None:
        self.make_canvas().cursors.show(self.cursors.isChecked())

    def _read_out(self, text: str) -> None:
        canvas = self.make_canvas()
        hints = canvas.figure.hint, _ROWS_HINT if canvas.lying else _HINT
        self.readout.setText(text or " · ".join(filter(None, hints)))
        self.cursors.setChecked(canvas.cursors.shown)

    def _save(self, suffix: str) -> None:
        if (figure := self.figure) is None:
            return
        figure = replace(figure, span=self._area(figure).zoomed_span)
        start, kind = Path(figure.name + suffix), f"{suffix[1:].upper()} (*{suffix})"
        if path := dialogs.ask_destination(self, "Save plot", start, kind):
            write = figure.save_csv if suffix == ".csv" else partial(charts.save, [figure])
            confirm = partial(self.readout.setText, f"✓ Saved {path}")
            self._export(path, partial(write, path), confirm)
