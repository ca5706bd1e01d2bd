"""The bottom line: how far the job is, and where the cursor is."""

from __future__ import annotations

from PySide6.QtCore import QElapsedTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar

from ibexlab.gui.model.state import State
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.widgets.basics import ElidedLabel, label
from ibexlab.progress import Step

_TICKS = 1000  # a count of cycles does not fit the bar's 32 bits


class StatusBar(QStatusBar):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__(sizeGripEnabled=False)
        self._workbench = workbench
        self._clock = QElapsedTimer()
        self.bar = QProgressBar(textVisible=False)
        self.bar.setAccessibleName("Progress")
        self.bar.setFixedWidth(180)
        self.activity = ElidedLabel()
        self.position = label(role="muted")
        self.setContentsMargins(10, 0, 10, 0)
        self.addWidget(self.bar)
        self.addWidget(self.activity, 1)
        self.addPermanentWidget(self.position)
        workbench.changed.connect(self._draw)
        workbench.jobs.stepped.connect(self._show_step)

    def _draw(self, state: State) -> None:
        if self.bar.isHidden():
            self._clock.start()
        self.bar.setVisible(not state.idle)
        if state.idle or state.stopping:
            self.activity.setText("Ready" if state.idle else "Stopping…")

    def _show_step(self, step: Step) -> None:
        self.bar.setRange(0, _TICKS if step.total else 0)
        amount = f": {step.done:,}" if step.done else "…"
        if step.total:
            self.bar.setValue(_TICKS * min(step.done, step.total) // step.total)
            amount = f": {step.done:,} of {step.total:,}"
        seconds = self._clock.elapsed() // 1000
        if not self._workbench.state.stopping:
            self.activity.setText(step.title + amount + (f"  ({seconds} s)" if seconds else ""))
