"""The order in which a window is read, which is the order in which Tab should go through it."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QGridLayout,
    QLayout,
    QMainWindow,
    QScrollArea,
    QSplitter,
    QTabWidget,
    QWidget,
)


def reading_order(widget: QWidget) -> Iterator[QWidget]:
    """The widget and all that is laid out in it, hidden or not."""
    yield widget
    for part in filter(None, _parts(widget)):
        yield from reading_order(part)


def order_tab_stops(window: QWidget) -> None:
    """Qt's own order is that in which the widgets were made, and forms are remade all the time."""
    stops = (
        each
        for each in reading_order(window)
        if each.focusPolicy() & Qt.FocusPolicy.TabFocus and not isinstance(each, QTabWidget)
    )
    for before, after in pairwise(stops):
        QWidget.setTabOrder(before, after)


class Dialog(QDialog):
    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)

    def focusNextPrevChild(self, forwards: bool) -> bool:
        order_tab_stops(self)
        return super().focusNextPrevChild(forwards)


def _parts(widget: QWidget) -> list[QWidget | None]:
    if isinstance(widget, QMainWindow):
        return [widget.centralWidget(), widget.statusBar()]
    if isinstance(widget, QScrollArea):
        return [widget.widget()]
    if isinstance(widget, QSplitter):
        return [widget.widget(index) for index in range(widget.count())]
    if isinstance(widget, QTabWidget):
        pages = (widget.widget(index) for index in range(widget.count()))
        return [widget.tabBar(), widget.cornerWidget(), *pages]
    return list(_laid_out(layout)) if (layout := widget.layout()) else []


def _laid_out(layout: QLayout) -> Iterator[QWidget]:
    indices = list(range(layout.count()))
    if isinstance(layout, QGridLayout):
        indices.sort(key=layout.getItemPosition)  # type: ignore[arg-type]
    for item in filter(None, map(layout.itemAt, indices)):
        if widget := item.widget():
            yield widget
        elif inner := item.layout():
            yield from _laid_out(inner)
