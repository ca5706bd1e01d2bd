"""How long work reports to a front end that it knows nothing about, and is stopped by it."""

from __future__ import annotations

import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass

from ibexlab.base.errors import CancelledError, IbexLabError, TargetError


@dataclass(frozen=True)
class Step:
    """What is being done, and how far it is. `total` is None where that cannot be known."""

    title: str
    done: int = 0
    total: int | None = None
    detail: str = ""
    """What has been found so far. Unlike the title, it may change from step to step."""


@dataclass(frozen=True)
class Question:
    """Asks for a secret, which a front end must neither show nor keep, or else for consent."""

    text: str
    secret: bool = False
    remedy: str = ""
    """How to do without the question, for where nobody can be asked."""
    unanswered: type[IbexLabError] = TargetError
    """What is raised there."""


class Progress:
    """Passed to every long function. The callbacks run on the thread that does the work.

    `on_step` may be called thousands of times a second: keep the latest step, draw on a timer.
    `on_ask` waits for the user. It returns the secret, any text for consent, or None to decline.
    """

    def __init__(
        self,
        on_step: Callable[[Step], None] | None = None,
        on_note: Callable[[str], None] | None = None,
        on_ask: Callable[[Question], str | None] | None = None,
    ) -> None:
        self._on_step = on_step
        self._on_note = on_note
        self._on_ask = on_ask
        self._cancelled = threading.Event()

    def step(self, title: str, done: int = 0, total: int | None = None, detail: str = "") -> None:
        """Report that `done` of `total` parts of the step `title` are over, with any `detail`."""
        if self._on_step:
            self._on_step(Step(title, done, total, detail))

    def note(self, text: str) -> None:
        """Pass `text` to the callback for notes or, if there is none, to Python's log."""
        if self._on_note:
            self._on_note(text)
        else:
            logging.getLogger("ibexlab").info("%s", text)

    def ask(self, question: Question) -> str:
        """The user's answer to `question`. Declining cancels the work."""
        self.check()
        if self._on_ask is None:
            cause = f"There is no terminal on which to ask: {question.text}"
            raise question.unanswered(cause, question.remedy)
        answer = self._on_ask(question)
        if answer is None:
            raise CancelledError
        return answer

    def cancel(self) -> None:
        """Ask the work to stop. Safe from any thread, and from a signal handler."""
        self._cancelled.set()

    @property
    def cancelled(self) -> bool:
        return self._cancelled.is_set()

    def check(self) -> None:
        if self.cancelled:
            raise CancelledError

    def quiet(self) -> Progress:
        """For a part of larger work: stops with this one and shares its log, but shows no steps."""
        part = Progress(on_note=self._on_note, on_ask=self._on_ask)
        part._cancelled = self._cancelled
        return part
