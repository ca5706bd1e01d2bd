"""The bottom line: how far the job is, where the cursor is, and the ways to the panels."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtWidgets import QStatusBar, QWidget

from ibexlab.base.progress import Step
from ibexlab.base.progress_text import StepDescriber
from ibexlab.gui.model.state import State
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.widgets.basics import ElidedLabel, button, frame, label, row
from ibexlab.gui.widgets.step_bar import StepBar

_CONFIRMATION_MS = 8000


class StatusBar(QStatusBar):
    def __init__(self, workbench: Workbench, toggle_commands: Callable[[], object]) -> None:
        super().__init__(sizeGripEnabled=False)
        self._workbench = workbench
        self._describer = StepDescriber()
        self.bar = StepBar()
        self.bar.setFixedWidth(180)
        self.activity = ElidedLabel()
        self.position = label(role="muted")
        self.setContentsMargins(10, 0, 10, 0)
        self.addWidget(self.bar)
        self.addWidget(self.activity, 1)
        tip = "The ibexlab commands that do what the window does (Ctrl+L)"
        self.commands = button("Command line", toggle_commands, "link", tip)
        self._links = row(self.position, self.commands, spacing=18)
        self.addPermanentWidget(frame(self._links))
        workbench.changed.connect(self._draw)
        workbench.jobs.stepped.connect(self._show_step)

    def add_links(self, *links: QWidget) -> None:
        for link in links:
            self._links.insertWidget(self._links.indexOf(self.commands), link)

    def confirm(self, text: str) -> None:
        """For a while, since the log may be out of view."""
        self.showMessage(f"✓ {text}", _CONFIRMATION_MS)

    def _draw(self, state: State) -> None:
        if not state.idle:
            self.clearMessage()
        if self.bar.isHidden():
            self._describer = StepDescriber()
        self.bar.setVisible(not state.idle)
        if state.idle or state.stopping:
            self.activity.setText("Ready" if state.idle else "Stopping…")

    def _show_step(self, step: Step) -> None:
        self.bar.show_step(step)
        if not self._workbench.state.stopping:
            self.activity.setText(self._describer.describe(step))
