"""Checks that hold for every widget of every window. Each yields what it finds wrong."""

import re
from collections import Counter

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QLabel,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QScrollArea,
    QTabBar,
    QTextEdit,
    QToolButton,
    QWidget,
)

from ibexlab.gui.widgets.basics import ElidedLabel
from ibexlab.gui.widgets.data_edit import DataEdit

MARKUP = "<i>&amp;"
"""What the tests put into users' texts. As rich text it would show as a slanted ampersand."""
_CONTROLS = QAbstractButton, QComboBox, QLineEdit, QPlainTextEdit, QTextEdit, QAbstractItemView


def faults(window):
    QApplication.processEvents()
    QApplication.processEvents()  # a layout that has changed tells its parent in the next round
    return [
        fault for check in (_unnamed, _marked_up, _clipped, _skipped) for fault in check(window)
    ]


def visible(window, kinds=QWidget):
    found = window.findChildren(QWidget)
    return [w for w in found if isinstance(w, kinds) and w.isVisible() and w.window() is window]


def controls(window):
    """Without the parts that Qt puts inside them."""
    found = visible(window, (*_CONTROLS, QTabBar))
    inner = (*_CONTROLS, QTabBar)
    return [
        w for w in found if not isinstance(w.parent(), inner) and not isinstance(w, QToolButton)
    ]


def name_of(widget):
    caption = widget.text() if isinstance(widget, QAbstractButton | QLabel) else ""
    return widget.accessibleName() or caption


def _unnamed(window):
    for control in controls(window):
        if not name_of(control):
            yield f"A {type(control).__name__} in a {type(control.parent()).__name__} has no name"


def _marked_up(window):
    for label in window.findChildren(QLabel):
        if label.textFormat() != Qt.TextFormat.PlainText:
            yield f"Rich text: {label.text()}"
    tips = [each.toolTip() for each in window.findChildren(QWidget)]
    for menu in filter(QMenu.toolTipsVisible, window.findChildren(QMenu)):
        tips += [each.toolTip() for each in menu.actions()]
    for view in visible(window, QAbstractItemView):
        model = view.model()
        cells = model.match(model.index(0, 0), Qt.ItemDataRole.DisplayRole, "", 20)
        for cell in cells:
            row = (cell.siblingAtColumn(column) for column in range(12))
            tips += [each.data(Qt.ItemDataRole.ToolTipRole) or "" for each in row]
    yield from (f"Markup in a tooltip: {tip}" for tip in tips if MARKUP in tip)
    captions = [each.text() for each in visible(window, QAbstractButton)]
    captions += [each.text() for each in window.findChildren(QAction)]
    captions += [bar.tabText(n) for bar in visible(window, QTabBar) for n in range(bar.count())]
    yield from (f"An & is taken for a key: {text}" for text in captions if MARKUP in text)


def _clipped(window):
    for label in visible(window, QLabel):
        if label.wordWrap():
            fits = label.heightForWidth(label.width()) <= label.height()
            words = re.findall(r"\w+", label.text())
            fits &= (
                max(map(label.fontMetrics().horizontalAdvance, words), default=0) <= label.width()
            )
        else:
            fits = isinstance(label, ElidedLabel) or label.sizeHint().width() <= label.width()
        if not fits:
            yield f"Clipped: {label.text()}"
    for control in controls(window):
        if isinstance(control, QAbstractButton):
            needed = control.fontMetrics().size(Qt.TextFlag.TextShowMnemonic, control.text())
            if needed.width() > control.width() or needed.height() > control.height():
                yield f"Clipped: {control.text()}"
    for box in visible(window, DataEdit):
        last = box.blockBoundingGeometry(box.document().lastBlock())
        if last.bottom() > box.height() and not box.verticalScrollBar().isVisible():
            yield f"Clipped: {name_of(box)}"
    for widget in visible(window, (QLabel, *_CONTROLS)):
        if not widget.parentWidget().rect().contains(widget.geometry()):
            yield f"Sticks out: {name_of(widget) or widget}"
    for area in visible(window, QScrollArea):
        if area.horizontalScrollBar().maximum():
            yield f"Too wide: {area.widget()}"


def tab_stops(window):
    """The widgets that Tab goes through, until it is back at the first."""
    stops = []
    while window.focusNextPrevChild(True) and window.focusWidget() not in stops:
        stops.append(window.focusWidget())
    return stops


def _skipped(window):
    stops = tab_stops(window)
    for control in controls(window):
        by_arrows = isinstance(control, QAbstractButton) and control.autoExclusive()
        if control.isEnabled() and control not in stops and not by_arrows:
            yield f"Tab does not reach {name_of(control)}"


def repeated(values):
    return [value for value, number in Counter(filter(None, values)).items() if number > 1]
