"""A step of a job, as a bar and in words."""

from __future__ import annotations

import time
from collections.abc import Callable

from PySide6.QtWidgets import QProgressBar

from ibexlab.progress import Step

_TICKS = 1000  # a count of cycles does not fit the bar's 32 bits
_STEADY_SECONDS, _STEADY_COUNT = 2, 5  # before these, a pace would be a guess


def duration(seconds: float) -> str:
    minutes, hours = int(seconds // 60), int(seconds // 3600)
    if hours:
        return f"{hours} h {minutes % 60} min"
    return f"{minutes} min {int(seconds % 60)} s" if minutes else f"{int(seconds)} s"


class Narrator:
    """Puts the steps of one job into words, with their time, pace and end once those show."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._first, self._since = Step(""), clock()

    def describe(self, step: Step) -> str:
        if step.title != self._first.title or step.done < self._first.done:
            self._first, self._since = step, self._clock()
        seconds, done = self._clock() - self._since, step.done - self._first.done
        if step.total:
            parts = [f"{step.title}: {step.done:,} of {step.total:,}"]
        elif step.done:
            parts = [f"{step.title}: {step.done:,}"]
        else:
            parts = [step.title + "…" * (seconds < 1)]
        if seconds >= 1:
            parts.append(duration(seconds))
        if step.total and seconds >= _STEADY_SECONDS and done >= _STEADY_COUNT:
            pace = done / seconds
            parts += [f"{pace:,.0f} a second"] * (pace >= 1)
            parts.append(f"about {duration(max(step.total - step.done, 0) / pace)} left")
        return " · ".join(parts)


class StepBar(QProgressBar):
    def __init__(self) -> None:
        super().__init__(textVisible=False)
        self.setAccessibleName("Progress")

    def show_step(self, step: Step) -> None:
        self.setRange(0, _TICKS if step.total else 0)
        if step.total:
            self.setValue(_TICKS * min(step.done, step.total) // step.total)
