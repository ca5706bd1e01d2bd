"""How far a page's own job is, in the place where its result will be."""

from __future__ import annotations

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame

from ibexlab.base.presentation import Tone
from ibexlab.base.progress import Step
from ibexlab.base.progress_text import StepDescriber
from ibexlab.gui.model.state import Stage, State
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.widgets.basics import ElidedLabel, button, column, label, row, set_tone
from ibexlab.gui.widgets.step_bar import StepBar

_NOTE_DELAY_MS = 1000  # most notes are overtaken sooner


class JobProgress(QFrame):
    def __init__(self, workbench: Workbench, *jobs: str, delay_ms: int = 0) -> None:
        """A job that ends within `delay_ms` leaves the page still."""
        super().__init__()
        self._describer = StepDescriber()
        self._delay = QTimer(self, singleShot=True, interval=delay_ms)
        self._delay.timeout.connect(self.show)
        self._jobs = jobs
        self.setProperty("role", "notice")
        set_tone(self, Tone.STRONG)
        self._text = label(role="strong", wrap=True)
        self.note = ElidedLabel()
        self._stage: Stage | None = None
        self._note_delay = QTimer(self, singleShot=True, interval=_NOTE_DELAY_MS)
        self._note_delay.timeout.connect(self.note.show)
        self._bar = StepBar()
        self.stop = button("Stop", workbench.stop, "link")
        top = row((self._text, 1), self.stop)
        self.setLayout(column(top, self._bar, self.note, spacing=5, margins=(12, 8)))
        self.note.hide()
        self.hide()
        workbench.changed.connect(self._draw)
        workbench.jobs.noted.connect(self._take_note)
        workbench.jobs.stepped.connect(self._show_step)

    def _draw(self, state: State) -> None:
        self.stop.setEnabled(not state.stopping)
        if state.stage is not self._stage or state.idle:
            self._stage = state.stage
            self._note_delay.stop()
            self.note.hide()
        if state.job not in self._jobs:
            self._delay.stop()
            self.hide()
        elif self.isHidden() and not self._delay.isActive():
            self._describer = StepDescriber()
            self._text.setText(f"{state.job}…")
            self._bar.show_step(Step(""))
            if self._delay.interval():
                self._delay.start()
            else:
                self.show()

    def _take_note(self, text: str) -> None:
        """It may explain a wait, and the log may be out of view."""
        self.note.setText(text)
        self._note_delay.start()

    def _show_step(self, step: Step) -> None:
        self._text.setText(self._describer.describe(step))
        self._bar.show_step(step)
