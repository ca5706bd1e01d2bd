"""The order in which a window is read, which is the order in which Tab should go through it."""

from __future__ import annotations

from collections.abc import Iterator

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import (
    QDialog,
    QDockWidget,
    QGridLayout,
    QLayout,
    QMainWindow,
    QScrollArea,
    QSplitter,
    QStatusBar,
    QTabWidget,
    QToolBar,
    QWidget,
)


def reading_order(widget: QWidget) -> Iterator[QWidget]:
    """The widget and all that is laid out in it, hidden or not."""
    yield widget
    for part in filter(None, _parts(widget)):
        yield from reading_order(part)


def focus_next(window: QWidget, forwards: bool) -> bool:
    """Qt's own order is that in which the widgets were made, and forms are remade all the time."""
    order = list(reading_order(window))[:: 1 if forwards else -1]
    here: QWidget | None = window.focusWidget()
    while here is not None and here not in order:
        here = here.parentWidget()
    after = order.index(here) + 1 if here else 0
    stop = next(filter(_takes_tab, order[after:] + order[:after]), None)
    if stop:
        reasons = Qt.FocusReason
        stop.setFocus(reasons.TabFocusReason if forwards else reasons.BacktabFocusReason)
    return stop is not None


def _takes_tab(widget: QWidget) -> bool:
    wanted = bool(widget.focusPolicy() & Qt.FocusPolicy.TabFocus) and not widget.focusProxy()
    return wanted and widget.isVisible() and widget.isEnabled()


class Dialog(QDialog):
    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)

    def resize_for(self, parent: QWidget, letters: int, lines: int) -> None:
        """To hold so much text, but no larger than `parent`."""
        metrics = self.fontMetrics()
        wanted = QSize(letters * metrics.horizontalAdvance("n"), lines * metrics.lineSpacing())
        self.resize(wanted.boundedTo(parent.size()))

    def fit_height(self) -> None:
        """Qt's own is that of its texts wrapped at a much smaller width."""
        self.resize(width := self.minimumWidth(), self.heightForWidth(width))

    def focusNextPrevChild(self, forwards: bool) -> bool:
        return focus_next(self, forwards)


def _parts(widget: QWidget) -> list[QWidget | None]:
    if isinstance(widget, QMainWindow):
        own = Qt.FindChildOption.FindDirectChildrenOnly
        docks = widget.findChildren(QDockWidget, options=own)
        return [
            *sorted(docks, key=lambda dock: (dock.x(), dock.y())),
            *widget.findChildren(QToolBar, options=own),
            widget.centralWidget(),
            *widget.findChildren(QStatusBar, options=own),
        ]
    if isinstance(widget, QScrollArea | QDockWidget):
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
