"""The threads of long work: one job in the foreground, and any number in the background."""

from __future__ import annotations

import queue
import threading
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal, Slot

from ibexlab.base.progress import Progress, Question, Step
from ibexlab.gui.model.printing import printing_to

T = TypeVar("T")
FOREGROUND = ""
"""The place of the job that the window waits for."""
_REDRAW_MS = 80


class _Running:
    """What a job's thread and the window's share."""

    def __init__(
        self,
        title: str,
        note: Callable[[_Running, str], None],
        pose: Callable[[_Running, Question], None],
    ) -> None:
        self.place = FOREGROUND
        self.latest = Step(title)
        self.question: Question | None = None
        self.answers: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        self._pose = pose
        self.progress = Progress(self._keep, partial(note, self), self._ask)

    def _keep(self, step: Step) -> None:
        self.latest = step

    def _ask(self, question: Question) -> str | None:
        self._pose(self, question)
        return self.answers.get()


class JobRunner(QObject):
    """Its signals and callbacks all arrive on the window's thread, in the order of their causes.

    A job starts in the FOREGROUND, and `move` gives it another place, by which it is then known.
    """

    stepped = Signal(Step)
    noted = Signal(str)
    """These two are of the job in the foreground."""
    stepped_at = Signal(str, Step)
    noted_at = Signal(str, str)
    """These two are of the others, with their places."""
    printed = Signal(str)
    """A line that the work has printed, as an experiment's reference may."""
    asked = Signal(Question)
    """The work waits for `answer`."""
    withdrawn = Signal(Question)
    """The job that asked it has been stopped."""
    _posted = Signal(object)
    """A call for the window's thread to make."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._running: dict[str, _Running] = {}
        self._redraw = QTimer(self, interval=_REDRAW_MS)
        self._redraw.timeout.connect(self._announce_steps)
        self._posted.connect(self._call, Qt.ConnectionType.QueuedConnection)

    def start(
        self,
        title: str,
        work: Callable[[Progress], T],
        on_done: Callable[[str, T], None],
        on_error: Callable[[str, Exception], None],
    ) -> None:
        """The callbacks also get the place in which the job has ended."""
        assert FOREGROUND not in self._running, "a target serves one job at a time"
        job = _Running(title, self.relay(self._note), self.relay(self._pose))
        self._running[FOREGROUND] = job

        def run() -> None:
            try:
                with printing_to(self.relay(self.printed.emit)):
                    value = work(job.progress)
            except Exception as error:  # noqa: BLE001 - handed to the window, which shows it
                self.relay(self._finish)(job, on_error, error)
            else:
                self.relay(self._finish)(job, on_done, value)

        self.stepped.emit(job.latest)
        self._redraw.start()
        threading.Thread(target=run, name=title, daemon=True).start()

    def move(self, place: str) -> None:
        """Send the job in the foreground there, which makes room for the next."""
        assert place not in self._running, "a place has one job at a time"
        job = self._running[place] = self._running.pop(FOREGROUND)
        job.place = place

    def stop(self, place: str) -> None:
        if job := self._running.get(place):
            job.progress.cancel()
            if question := job.question:
                self.answer(question, None)
                self.withdrawn.emit(question)

    def answer(self, question: Question, text: str | None) -> None:
        """None declines."""
        for job in self._running.values():
            if job.question is question:
                job.question = None
                job.answers.put(text)

    def relay(self, function: Callable[..., object]) -> Callable[..., None]:
        """For the job's thread: what has the window's thread call `function`, without waiting."""
        return lambda *values, **named: self._posted.emit(partial(function, *values, **named))

    @Slot(object)
    def _call(self, call: Callable[[], object]) -> None:
        call()

    def _pose(self, job: _Running, question: Question) -> None:
        if job.progress.cancelled:
            job.answers.put(None)
        else:
            job.question = question
            self.asked.emit(question)

    def _note(self, job: _Running, text: str) -> None:
        if job.place == FOREGROUND:
            self.noted.emit(text)
        else:
            self.noted_at.emit(job.place, text)

    def _announce_steps(self) -> None:
        for place, job in self._running.items():
            if place == FOREGROUND:
                self.stepped.emit(job.latest)
            else:
                self.stepped_at.emit(place, job.latest)

    def _finish(self, job: _Running, ending: Callable[[str, T], None], value: T) -> None:
        del self._running[job.place]
        if not self._running:
            self._redraw.stop()
        ending(job.place, value)
