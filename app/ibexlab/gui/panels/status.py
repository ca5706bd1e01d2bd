"""The bottom line: how far the job is, and where the cursor is."""

from __future__ import annotations

from PySide6.QtCore import QElapsedTimer
from PySide6.QtWidgets import QStatusBar

from ibexlab.gui.model.state import State
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.widgets.basics import ElidedLabel, label
from ibexlab.gui.widgets.step_bar import StepBar, describe_step
from ibexlab.progress import Step


class StatusBar(QStatusBar):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__(sizeGripEnabled=False)
        self._workbench = workbench
        self._clock = QElapsedTimer()
        self.bar = StepBar()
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
        self.bar.show_step(step)
        seconds = self._clock.elapsed() // 1000
        if not self._workbench.state.stopping:
            self.activity.setText(describe_step(step) + (f"  ({seconds} s)" if seconds else ""))
