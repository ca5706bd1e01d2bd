"""The jobs in the background: a line for each, with its progress and its Stop, on every page."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from ibexlab.base.errors import IbexLabError
from ibexlab.base.progress import Step
from ibexlab.base.progress_text import StepDescriber
from ibexlab.gui.model.state import Background, State, as_sentence
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.pages.links import show_error
from ibexlab.gui.widgets.basics import ElidedLabel, button, column, frame, row
from ibexlab.gui.widgets.notice import Notice
from ibexlab.gui.widgets.step_bar import StepBar

_BAR_LETTERS = 16


class _Line(QWidget):
    def __init__(self, workbench: Workbench, place: str) -> None:
        super().__init__()
        self._workbench = workbench
        self._job: Background | None = None
        self._describer = StepDescriber()
        self.subject, self.step, self.bar = ElidedLabel("strong"), ElidedLabel(), StepBar()
        self.bar.setFixedWidth(_BAR_LETTERS * self.fontMetrics().horizontalAdvance("n"))
        self.step.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._links = {
            "Show": partial(workbench.summoned.emit, place),
            "Dismiss": partial(workbench.dismiss, place),
        }
        show, self.dismiss = (button(text, do, "link") for text, do in self._links.items())
        self.stop = button("Stop", partial(workbench.stop, place), "link")
        parts = self.subject, self.bar, (self.step, 1), show, self.stop, self.dismiss
        self._line, self.failure = frame(row(*parts, spacing=12)), Notice()
        self.setLayout(column(self._line, self.failure, spacing=0))

    def draw(self, job: Background) -> None:
        if job == self._job:
            return
        self._job, subject = job, as_sentence(job.subject)
        held = [name for name in job.holds if name != job.place]
        ending = " has ended." if job.ended else f", using {' and '.join(held)}" * bool(held)
        self.subject.setText(subject + ending)
        self.stop.setAccessibleName(f"Stop {job.subject}")
        self.stop.setEnabled(not job.stopping)
        for part in self.bar, self.stop:
            part.setVisible(not job.ended)
        self.dismiss.setVisible(job.ended)
        if job.ended or job.stopping:
            self.step.setText("" if job.ended else "Stopping…")
        self._line.setVisible(job.error is None)
        if error := job.error:
            cause = f"{subject} has failed. {error.cause}"
            named = IbexLabError(cause, error.remedy, file=error.file, line=error.line)
            show_error(self._workbench, self.failure, named, self._links)

    def show_step(self, step: Step) -> None:
        if self._job and not self._job.stopping:
            self.bar.show_step(step)
            self.step.setText(self._describer.describe(step))


class BackgroundJobs(QFrame):
    """It takes no room while there is none. A failure stays until it is dismissed."""

    def __init__(self, workbench: Workbench, margins: tuple[int, int] = (0, 0)) -> None:
        super().__init__()
        self._workbench = workbench
        self.lines: dict[str, _Line] = {}
        self._column = column(spacing=3, margins=margins)
        self.setLayout(self._column)
        workbench.changed.connect(self._draw)
        workbench.jobs.stepped_at.connect(self._show_step)
        self._draw()

    def _draw(self) -> None:
        jobs = self._workbench.state.background
        for place in self.lines.keys() - jobs.keys():
            self.lines[place].hide()
            self.lines.pop(place).deleteLater()
        for place, job in jobs.items():
            if place not in self.lines:
                self.lines[place] = _Line(self._workbench, place)
                self._column.addWidget(self.lines[place])
            self.lines[place].draw(job)
        self.setVisible(bool(jobs))

    def _show_step(self, place: str, step: Step) -> None:
        if line := self.lines.get(place):
            line.show_step(step)


class Home(QObject):
    """Makes `view` the `place` of a job: Show leads there, and seeing it takes note of the end."""

    def __init__(
        self, view: QWidget, workbench: Workbench, place: str, bring_up: Callable[[], object]
    ) -> None:
        super().__init__(view)
        self._view, self._workbench, self._place = view, workbench, place
        self._bring_up = bring_up
        workbench.summoned.connect(self._answer)
        workbench.changed.connect(self._look_soon)
        view.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show:
            self._look_soon(self._workbench.state)
        return False

    def _answer(self, place: str) -> None:
        if place == self._place:
            self._bring_up()

    def _look_soon(self, state: State) -> None:
        if (job := state.background.get(self._place)) and job.ended and not job.error:
            QTimer.singleShot(0, self, self._look)  # a State must reach all before the next does

    def _look(self) -> None:
        if self._view.isVisible():
            self._workbench.dismiss(self._place)
