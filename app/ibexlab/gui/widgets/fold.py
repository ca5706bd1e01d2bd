"""Options that are seldom needed, folded away behind one line."""

from __future__ import annotations

from PySide6.QtCore import Qt
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import (
    QPushButton,
    QSizePolicy,
    QStyle,
    QStyleOptionButton,
    QStylePainter,
    QWidget,
)

from ibexlab.base.presentation import Tone
from ibexlab.gui.widgets.basics import column, literal, set_tone, tooltip
from ibexlab.gui.widgets.option_form import OptionForm


class _Link(QPushButton):
    """It gives way to its neighbours."""

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "link")
        self.setAccessibleName("More options")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.caption = ""

    def paintEvent(self, event: QPaintEvent) -> None:
        self.initStyleOption(option := QStyleOptionButton())
        shown = self.fontMetrics().elidedText(
            self.caption, Qt.TextElideMode.ElideRight, self.width()
        )
        option.text = literal(shown)
        painter = QStylePainter(self)
        with painter:
            painter.drawControl(QStyle.ControlElement.CE_PushButton, option)


class Fold(QWidget):
    """Its `link` opens and closes it, and the page gives that a place too.

    What is folded away still counts, so the link names each option that is not at its default.
    """

    def __init__(self, *forms: OptionForm) -> None:
        super().__init__()
        self._forms: list[OptionForm] = []
        self._column = column(spacing=6)
        self.setLayout(self._column)
        self.link = _Link()
        self.link.clicked.connect(self.toggle)
        self.hide()
        for form in forms:
            self.add(form)

    def add(self, form: OptionForm) -> None:
        self._forms.append(form)
        self._column.addWidget(form)
        for change in form.changed, form.refilled:
            change.connect(self.describe)
        self.describe()

    def toggle(self) -> None:
        self.setVisible(self.isHidden())
        self.describe()

    def describe(self) -> None:
        forms = [form for form in self._forms if form.isVisibleTo(self)]
        chosen = [choice for form in forms for choice in form.choices] if self.isHidden() else []
        names = ", ".join(name for form in forms for name in form.labels)
        text = " · ".join(chosen) or names
        self.link.caption = f"{'▸' if self.isHidden() else '▾'} {text}"
        self.link.setAccessibleDescription(text)
        self.link.setToolTip(tooltip(text))
        set_tone(self.link, Tone.WARNING if chosen else None)
        self.link.update()
