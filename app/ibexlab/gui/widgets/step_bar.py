"""A step of a job, as a bar."""

from __future__ import annotations

from PySide6.QtWidgets import QProgressBar

from ibexlab.base.progress import Step

_TICKS = 1000  # a count of cycles does not fit the bar's 32 bits


class StepBar(QProgressBar):
    def __init__(self) -> None:
        super().__init__(textVisible=False)
        self.setAccessibleName("Progress")

    def show_step(self, step: Step) -> None:
        self.setRange(0, _TICKS if step.total else 0)
        if step.total:
            self.setValue(_TICKS * min(step.done, step.total) // step.total)
