"""What the boxes of a form hold, by their accessible names, to be put back in a later launch."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from PySide6.QtWidgets import QAbstractButton, QComboBox, QLineEdit, QPlainTextEdit, QWidget

from ibexlab.gui.widgets.reading_order import reading_order

_AWAITED = "awaited"


def read_form(form: QWidget) -> dict[str, str]:
    values = {}
    for name, box in _named(form):
        if isinstance(box, QLineEdit):
            values[name] = box.text()
        elif isinstance(box, QPlainTextEdit):
            values[name] = box.toPlainText()
        elif isinstance(box, QComboBox):
            values[name] = box.property(_AWAITED) or box.currentText()
        elif isinstance(box, QAbstractButton) and box.isCheckable():
            values[name] = "on" if box.isChecked() else "off"
    return values


def fill_form(form: QWidget, values: Mapping[str, str]) -> None:
    """From the top down, since a box may offer its items according to those above it."""
    for name, box in _named(form):
        if (value := values.get(name)) is None:
            continue
        if isinstance(box, QLineEdit):
            box.setText(value)
        elif isinstance(box, QPlainTextEdit):
            box.setPlainText(value)
        elif isinstance(box, QComboBox):
            box.setCurrentText(value)
            if box.property(_AWAITED) is not None:
                box.setProperty(_AWAITED, value)
        elif isinstance(box, QAbstractButton) and box.isChecked() != (value == "on"):
            box.click()


def await_items(box: QComboBox) -> None:
    """For a list that is filled late: what `fill_form` chooses is kept until `items_arrived`."""
    box.setProperty(_AWAITED, "")


def items_arrived(box: QComboBox) -> None:
    box.setCurrentText(box.property(_AWAITED) or box.currentText())
    box.setProperty(_AWAITED, None)


def _named(form: QWidget) -> Iterator[tuple[str, QWidget]]:
    for widget in reading_order(form):
        caption = widget.text() if isinstance(widget, QAbstractButton) else ""
        if name := widget.accessibleName() or caption:
            yield name, widget
