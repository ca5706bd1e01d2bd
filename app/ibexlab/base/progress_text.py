"""A step of long work in words, the same in the terminal and in the window."""

from __future__ import annotations

import time
from collections.abc import Callable

from ibexlab.base.progress import Step

_WARMING_SECONDS = 1  # in which workers start and queues fill, so that it says nothing of the pace
_STEADY_SECONDS, _STEADY_COUNT = 2, 5  # before these, a pace would be a guess


def duration(seconds: float) -> str:
    minutes, hours = int(seconds // 60), int(seconds // 3600)
    if hours:
        return f"{hours} h {minutes % 60} min"
    return f"{minutes} min {int(seconds % 60)} s" if minutes else f"{int(seconds)} s"


class StepDescriber:
    """Puts the steps of one job into words, with their time, pace and end once those show."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._latest, self._since = Step(""), clock()
        self._warm: tuple[float, int] | None = None
        """When, and at what count, the pace began to be measured."""

    def describe(self, step: Step) -> str:
        now = self._clock()
        if step.title != self._latest.title or step.done < self._latest.done:
            self._since, self._warm = now, None
        seconds = now - self._since
        if not self._warm and seconds >= _WARMING_SECONDS and step.done > self._latest.done:
            self._warm = now, step.done
        self._latest = step

        if step.total:
            parts = [f"{step.title}: {step.done:,} of {step.total:,}"]
        elif step.done:
            parts = [f"{step.title}: {step.done:,}"]
        else:
            parts = [step.title + "…" * (seconds < 1)]
        parts += [step.detail, duration(seconds) * (seconds >= 1)]
        if step.total and (pace := self._pace(now)):
            parts.append(f"{pace:,.0f} a second" * (pace >= 1))
            parts.append(f"about {duration(max(step.total - step.done, 0) / pace)} left")
        return " · ".join(filter(None, parts))

    def _pace(self, now: float) -> float | None:
        if self._warm is None:
            return None
        seconds, done = now - self._warm[0], self._latest.done - self._warm[1]
        return done / seconds if seconds >= _STEADY_SECONDS and done >= _STEADY_COUNT else None
