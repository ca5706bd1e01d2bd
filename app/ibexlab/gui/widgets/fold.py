"""Options that are seldom needed, folded away behind one line."""

from __future__ import annotations

from PySide6.QtWidgets import QWidget

from ibexlab.base.presentation import Tone
from ibexlab.gui.widgets.basics import ElidedButton, column, set_tone, tooltip
from ibexlab.gui.widgets.option_form import OptionForm


class Fold(QWidget):
    """Its `link` opens and closes it, and the page gives that a place too.

    What is folded away still counts, so the link names each option that is not at its default.
    """

    def __init__(self, *forms: OptionForm) -> None:
        super().__init__()
        self._forms: list[OptionForm] = []
        self._column = column(spacing=6)
        self.setLayout(self._column)
        self.link = ElidedButton("link")
        self.link.setAccessibleName("More options")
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
        self.link.show_caption(f"{'▸' if self.isHidden() else '▾'} {text}")
        self.link.setToolTip(tooltip(text))
        set_tone(self.link, Tone.WARNING if chosen else None)
