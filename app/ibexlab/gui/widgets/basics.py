"""Labels, buttons and layouts in our style. Whatever text they are given stays plain text."""

from __future__ import annotations

import html
from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtGui import QAction, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFrame,
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QMenu,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QStyle,
    QStyleOptionButton,
    QStyleOptionComboBox,
    QStylePainter,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from ibexlab.base.presentation import Tone
from ibexlab.gui.theme import colour_name

W = TypeVar("W", bound=QWidget)
Part = QWidget | QLayout | tuple[QWidget | QLayout, int] | None
"""An item of a row or column, perhaps with its share of the spare room. None is empty space."""


def label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setProperty("role", role)
    if wrap:
        widget.setMinimumWidth(1)  # or a long path would widen the window
        widget.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return widget


def heading(text: str) -> QLabel:
    return label(text.upper(), "heading")


def placeholder(text: str, margin: int = 30) -> QLabel:
    """What an empty place is for."""
    widget = label(text, "muted", wrap=True)
    widget.setAlignment(Qt.AlignmentFlag.AlignCenter)
    widget.setMargin(margin)
    return widget


class _ElidedComboBox(QComboBox):
    def paintEvent(self, event: QPaintEvent) -> None:
        option = QStyleOptionComboBox()
        self.initStyleOption(option)
        control, field = QStyle.ComplexControl.CC_ComboBox, QStyle.SubControl.SC_ComboBoxEditField
        room = self.style().subControlRect(control, option, field, self).width()
        right = Qt.TextElideMode.ElideRight
        option.currentText = self.fontMetrics().elidedText(self.currentText(), right, room)
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(control, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)

    def showPopup(self) -> None:
        view = self.view()
        wanted = view.sizeHintForColumn(0) + view.verticalScrollBar().sizeHint().width()
        view.setMinimumWidth(min(wanted, self.window().width()))
        super().showPopup()


def drop_down(name: str = "") -> QComboBox:
    """A list whose longest item does not widen the window, and is whole once it is open."""
    box = _ElidedComboBox(minimumContentsLength=4, maxVisibleItems=20)
    box.setAccessibleName(name)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    return box


def relist(box: QComboBox, items: Sequence[str]) -> None:
    """Replace the items without a signal. The chosen one stays chosen if it is among them."""
    chosen = box.currentText()
    with QSignalBlocker(box):
        box.clear()
        box.addItems(items)
        box.setCurrentText(chosen)


def button(text: str, on_click: Callable[[], object], role: str = "", tip: str = "") -> QPushButton:
    widget = QPushButton(text)
    widget.setProperty("role", role)
    widget.setToolTip(tooltip(tip))
    widget.clicked.connect(lambda: on_click())
    return widget


def action_button(of: QAction, text: str, role: str = "", tip: str = "") -> QPushButton:
    """It is enabled whenever its action is."""
    widget = button(text, of.trigger, role, tip)
    of.enabledChanged.connect(widget.setEnabled)
    return widget


def menu_button(text: str, menu: QMenu, role: str = "menu") -> QPushButton:
    widget = QPushButton(text)
    widget.setProperty("role", role)
    widget.setProperty("opens", "menu")
    widget.setMenu(menu)
    return widget


def line_edit(name: str, empty: str, tip: str = "") -> QLineEdit:
    """`empty` says what the box means while it is that."""
    box = QLineEdit(placeholderText=empty)
    box.setAccessibleName(name)
    box.setToolTip(tooltip(tip))
    return box


def action(parent: QWidget, text: str, on_trigger: Callable[[], object], keys: str = "") -> QAction:
    made = QAction(text, parent)
    made.setShortcut(QKeySequence(keys))
    made.triggered.connect(lambda: on_trigger())
    return made


def tooltip(text: str) -> str:
    """Qt takes a tooltip for HTML whenever it looks like it."""
    return f"<p style='white-space: pre-wrap'>{html.escape(text)}</p>" if text else ""


def literal(text: str) -> str:
    """For buttons, tabs and menus, where a single & would mark a shortcut."""
    return text.replace("&", "&&")


def set_tone(widget: QWidget, tone: Tone | str | None) -> None:
    name = colour_name(tone or Tone.PLAIN)
    if widget.property("tone") != name:
        widget.setProperty("tone", name)
        widget.style().unpolish(widget)
        widget.style().polish(widget)


def row(*parts: Part, spacing: int = 8, margins: tuple[int, int] = (0, 0)) -> QBoxLayout:
    return _fill(QHBoxLayout(), parts, spacing, margins)


def column(*parts: Part, spacing: int = 8, margins: tuple[int, int] = (0, 0)) -> QBoxLayout:
    return _fill(QVBoxLayout(), parts, spacing, margins)


def _fill(
    layout: QBoxLayout, parts: tuple[Part, ...], spacing: int, margins: tuple[int, int]
) -> QBoxLayout:
    layout.setSpacing(spacing)
    layout.setContentsMargins(*margins, *margins)
    for item in parts:
        part, share = item if isinstance(item, tuple) else (item, 0)
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QWidget):
            layout.addWidget(part, share)
        else:
            layout.addLayout(part, share)
    return layout


def grid(*, stretching: int, across: int = 8, down: int = 4) -> QGridLayout:
    """A table in which one column takes the spare width."""
    layout = QGridLayout()
    layout.setColumnStretch(stretching, 1)
    layout.setHorizontalSpacing(across)
    layout.setVerticalSpacing(down)
    return layout


def frame(layout: QLayout, role: str = "") -> QFrame:
    widget = QFrame()
    widget.setProperty("role", role)
    widget.setLayout(layout)
    return widget


def scrolling(content: QWidget) -> QScrollArea:
    """Scrolls where the window is too small for it."""
    area = QScrollArea(widgetResizable=True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(content)
    return area


def yielding(box: W, *, lines: int) -> W:
    """Have a box take the height that the others leave, but at least so many lines."""
    box.setMinimumHeight(lines * box.fontMetrics().lineSpacing() + 12)
    policy = QSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
    policy.setVerticalStretch(1)
    box.setSizePolicy(policy)
    return box


def tab_set(name: str, parts: Mapping[str, QWidget]) -> QTabWidget:
    """Small tabs within a page."""
    tabs = QTabWidget()
    tabs.setProperty("role", "bare")
    tabs.tabBar().setAccessibleName(name)
    for title, part in parts.items():
        tabs.addTab(part, title)
    return tabs


def clear(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()


class ElidedButton(QPushButton):
    """It gives way to its neighbours, however long its caption is."""

    def __init__(self, role: str = "") -> None:
        super().__init__()
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.caption = ""

    def show_caption(self, caption: str) -> None:
        self.caption = caption
        self.setAccessibleDescription(caption)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        self.initStyleOption(option := QStyleOptionButton())
        room = self.style().subElementRect(QStyle.SubElement.SE_PushButtonContents, option, self)
        right = Qt.TextElideMode.ElideRight
        option.text = literal(self.fontMetrics().elidedText(self.caption, right, room.width()))
        painter = QStylePainter(self)
        with painter:
            painter.drawControl(QStyle.ControlElement.CE_PushButton, option)


class ElidedLabel(QLabel):
    """One line that gives way to its neighbours. The tooltip has all of it."""

    def __init__(self, role: str = "muted") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setProperty("role", role)

    def setText(self, text: str) -> None:
        super().setText(" ".join(text.split()))
        self.setToolTip(tooltip(text))

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), text)
