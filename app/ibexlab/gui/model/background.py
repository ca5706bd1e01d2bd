"""Questions that are too slow for the window's thread, and too small to be a job."""

from __future__ import annotations

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal, Slot

T = TypeVar("T")


class LatestAnswer(QObject):
    """Works on one question at a time. Of those that come meanwhile, only the last is answered.

    Answers arrive in order, so the final one is always that of the latest question.
    """

    _answered = Signal(object, object)

    def __init__(self, parent: QObject, on_error: Callable[[Exception], None]) -> None:
        super().__init__(parent)
        self._on_error = on_error
        self._waiting: tuple[Callable[[], Any], Callable[[Any], None]] | None = None
        self._on_answer: Callable[[Any], None] | None = None
        self._working = False
        self._answered.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def ask(self, question: Callable[[], T], on_answer: Callable[[T], None]) -> None:
        """`question` runs on another thread, and `on_answer` on the window's."""
        self._waiting = question, on_answer
        self._start_next()

    def forget(self) -> None:
        """Drop the answers that are still to come."""
        self._waiting = self._on_answer = None

    def _start_next(self) -> None:
        if self._waiting and not self._working:
            (question, self._on_answer), self._waiting = self._waiting, None
            self._working = True
            threading.Thread(target=self._work, args=[question], daemon=True).start()

    def _work(self, question: Callable[[], object]) -> None:
        answer, failure = None, None
        try:
            answer = question()
        except Exception as error:  # noqa: BLE001 - handed to the window, which shows it
            failure = error
        with suppress(RuntimeError):  # the window has closed
            self._answered.emit(answer, failure)

    @Slot(object, object)
    def _deliver(self, answer: object, failure: Exception | None) -> None:
        on_answer, self._working = self._on_answer, False
        self._start_next()
        if on_answer and failure:
            self._on_error(failure)
        elif on_answer:
            on_answer(answer)
