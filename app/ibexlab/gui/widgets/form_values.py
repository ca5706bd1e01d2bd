"""What the boxes of a form hold, by their accessible names, to be put back in a later launch."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from PySide6.QtWidgets import (
    QAbstractButton,
    QComboBox,
    QDoubleSpinBox,
    QLineEdit,
    QPlainTextEdit,
    QWidget,
)

from ibexlab.gui.widgets.reading_order import reading_order

_AWAITED = "awaited"


def text_of(box: QWidget) -> str | None:
    """What a control holds, or None for a widget that holds nothing."""
    if isinstance(box, QLineEdit):
        return box.text()
    if isinstance(box, QPlainTextEdit):
        return box.toPlainText()
    if isinstance(box, QDoubleSpinBox):
        return f"{box.value():.12g}"
    if isinstance(box, QComboBox):
        return str(box.property(_AWAITED) or box.currentText())
    if isinstance(box, QAbstractButton) and box.isCheckable():
        return "on" if box.isChecked() else "off"
    return None


def set_text(box: QWidget, text: str) -> None:
    if text_of(box) in (text, None):  # setting the same text would move the cursor
        return
    if isinstance(box, QLineEdit):
        box.setText(text)
    elif isinstance(box, QPlainTextEdit):
        box.setPlainText(text)
    elif isinstance(box, QDoubleSpinBox):
        box.setValue(float(text))
    elif isinstance(box, QComboBox):
        box.setCurrentText(text)
        if box.property(_AWAITED) is not None:
            box.setProperty(_AWAITED, text)
    elif isinstance(box, QAbstractButton):
        box.setChecked(text == "on")


def read_form(form: QWidget) -> dict[str, str]:
    return {name: text for name, box in _named(form) if (text := text_of(box)) is not None}


def fill_form(form: QWidget, values: Mapping[str, str]) -> None:
    """From the top down, since a box may offer its items according to those above it."""
    for name, box in _named(form):
        if name in values:
            set_text(box, values[name])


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
