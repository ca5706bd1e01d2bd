"""Questions that are too slow for the window's thread, and too small to be a job."""

from __future__ import annotations

import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QObject, Qt, Signal, Slot

T = TypeVar("T")


class LatestAnswer(QObject):
    """Works on one question at a time. Of those that come meanwhile, only the last is answered.

    Answers arrive in order, so the final one is always that of the latest question.
    """

    _answered = Signal(object)

    def __init__(self, parent: QObject, on_error: Callable[[Exception], None]) -> None:
        super().__init__(parent)
        self._on_error = on_error
        self._waiting: Callable[[], None] | None = None
        self._working = False
        self._wanted = False
        self._answered.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def ask(self, question: Callable[[], T], on_answer: Callable[[T], None]) -> None:
        def work() -> None:
            try:
                ending = partial(on_answer, question())
            except Exception as error:  # noqa: BLE001 - handed to the window, which shows it
                ending = partial(self._on_error, error)
            with suppress(RuntimeError):  # the window has closed
                self._answered.emit(ending)

        self._waiting = work
        self._start_next()

    def forget(self) -> None:
        """Drop the answers that are still to come."""
        self._waiting, self._wanted = None, False

    def _start_next(self) -> None:
        if self._waiting and not self._working:
            work, self._waiting = self._waiting, None
            self._working = self._wanted = True
            threading.Thread(target=work, name="Background", daemon=True).start()

    @Slot(object)
    def _deliver(self, ending: Callable[[], None]) -> None:
        wanted, self._working = self._wanted, False
        self._start_next()
        if wanted:
            ending()
