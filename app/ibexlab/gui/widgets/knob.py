"""The control of an instrument's setting: its number with the unit, and a slider beside it."""

from __future__ import annotations

from PySide6.QtCore import QLocale, QSignalBlocker, Qt
from PySide6.QtGui import QValidator, QWheelEvent
from PySide6.QtWidgets import QAbstractSpinBox, QDoubleSpinBox, QSlider

from ibexlab.base.options import QuantityOption

_MOST_SLIDER_STEPS = 200
_DECIMALS = 6


class _Slider(QSlider):
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling through the form must not change the instrument


class Knob(QDoubleSpinBox):
    """What is typed counts once it is entered, so that an instrument never gets half a number."""

    def __init__(self, option: QuantityOption) -> None:
        super().__init__(decimals=0 if option.whole else _DECIMALS)
        self._option = option
        self.setKeyboardTracking(False)
        self.setLocale(QLocale.c())
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setButtonSymbols(QAbstractSpinBox.ButtonSymbols.NoButtons)
        self.setRange(option.least, option.most)
        self.setSingleStep(option.step)
        self.setSuffix(f" {option.unit}".rstrip())
        self.setValue(option.default)
        self.setMinimumWidth(self.fontMetrics().horizontalAdvance("0" * 12))
        self.slider: QSlider | None = None
        """For the form to place. A range of very many steps has none."""
        if (option.most - option.least) / option.step <= _MOST_SLIDER_STEPS:
            self.slider = slider = _Slider(Qt.Orientation.Horizontal)
            slider.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # the box has the arrow keys
            slider.setAccessibleName(f"Slide: {option.label}")
            slider.setRange(round(option.least / option.step), round(option.most / option.step))
            slider.valueChanged.connect(lambda steps: self.setValue(steps * option.step))
            self.valueChanged.connect(self._move_slider)
            self._move_slider()

    def textFromValue(self, value: float) -> str:
        return f"{value:.{_DECIMALS}f}".rstrip("0").rstrip(".")

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        return super().validate(text.replace(",", "."), position)  # or 1,5 would become 15

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()

    def _move_slider(self) -> None:
        if self.slider:
            with QSignalBlocker(self.slider):
                self.slider.setValue(round(self.value() / self._option.step))
