"""One piece of long work at a time, on a thread of its own."""

from __future__ import annotations

import io
import queue
import threading
from collections.abc import Callable
from contextlib import closing, redirect_stdout
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal, Slot

from ibexlab.base.progress import Progress, Question, Step

T = TypeVar("T")
_REDRAW_MS = 80
_MAX_PRINTED_LINES = 1000  # more would bury the window in events


class _Printed(io.StringIO):
    """Standard output while a job runs. It passes on whole lines."""

    def __init__(self, on_line: Callable[[str], None]) -> None:
        super().__init__()
        self._on_line = on_line
        self._lock = threading.Lock()  # a sweep calls references on several threads
        self._pending, self._room = "", _MAX_PRINTED_LINES

    def write(self, text: str) -> int:
        with self._lock:
            if self._room >= 0:
                *lines, self._pending = (self._pending + text).split("\n")
                for line in lines[: self._room + 1]:
                    self._on_line(line if self._room else "Further printed lines are left out.")
                    self._room -= 1
        return len(text)

    def close(self) -> None:
        self.write("\n" * bool(self._pending))


class JobRunner(QObject):
    """Its signals and callbacks all arrive on the window's thread, in the order of their causes."""

    stepped = Signal(Step)
    noted = Signal(str)
    printed = Signal(str)
    """A line that the work has printed, as an experiment's reference may."""
    asked = Signal(Question)
    """The work waits for `answer`."""
    _posted = Signal(object)
    """A call for the window's thread to make."""

    def __init__(self, parent: QObject, on_error: Callable[[Exception], None]) -> None:
        super().__init__(parent)
        self._on_error = on_error
        self._progress: Progress | None = None
        self._latest = Step("")
        self._answers: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        self._redraw = QTimer(self, interval=_REDRAW_MS)
        self._redraw.timeout.connect(lambda: self.stepped.emit(self._latest))
        self._posted.connect(self._call, Qt.ConnectionType.QueuedConnection)

    def start(
        self, title: str, work: Callable[[Progress], T], on_done: Callable[[T], None]
    ) -> None:
        assert self._progress is None, "a target serves one job at a time"
        self._answers = queue.SimpleQueue()
        progress = self._progress = Progress(self._keep, self.relay(self.noted.emit), self._ask)

        def run() -> None:
            try:
                with closing(_Printed(self.relay(self.printed.emit))) as out, redirect_stdout(out):
                    ending = partial(on_done, work(progress))
            except Exception as error:  # noqa: BLE001 - handed to the window, which shows it
                ending = partial(self._on_error, error)
            self.relay(self._finish)(ending)

        self._keep(Step(title))
        self.stepped.emit(self._latest)
        self._redraw.start()
        threading.Thread(target=run, name=title, daemon=True).start()

    def stop(self) -> None:
        if self._progress:
            self._progress.cancel()
            self.answer(None)  # in case it waits for one

    def answer(self, text: str | None) -> None:
        """None declines."""
        self._answers.put(text)

    def relay(self, function: Callable[..., object]) -> Callable[..., None]:
        """For the job's thread: what has the window's thread call `function`, without waiting."""
        return lambda *values, **named: self._posted.emit(partial(function, *values, **named))

    def _ask(self, question: Question) -> str | None:
        self.relay(self.asked.emit)(question)
        return self._answers.get()

    def _keep(self, step: Step) -> None:
        self._latest = step

    @Slot(object)
    def _call(self, call: Callable[[], object]) -> None:
        call()

    def _finish(self, ending: Callable[[], None]) -> None:
        self._redraw.stop()
        self._progress = None
        ending()
