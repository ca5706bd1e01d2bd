"""Spreading a session's runs over this process and others, each with a simulator of its own."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Callable, Generator, Iterable
from typing import TypeVar

from ibexlab.base.threads import processors
from ibexlab.measure.session import Session
from ibexlab.targets import Target, is_exclusive

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

SECONDS_ALONE = 0.3
"""Work that is over by then would be over before a worker could join."""


def job_count(wanted: int | None, target: str | Target) -> int:
    """How many workers to use: by default one a processor, and always one for a board."""
    return 1 if is_exclusive(target) else wanted or processors()


def in_parallel(
    session: Session,
    work: Callable[[Session, Task], Outcome],
    tasks: Iterable[Task],
    jobs: int | None,
) -> Generator[Outcome, None, None]:
    """`work(session, task)` for each task, in order. Only a few tasks are ahead at any time.

    This process begins at once. If the work lasts, `jobs` - 1 others join it, since references hold
    Python's lock. They get `work` once, and it must pickle, as must tasks and outcomes. An error is
    raised in its task's turn, and so is a cancellation. Close the generator.
    """
    others = job_count(jobs, session.target) - 1
    remaining, started = iter(tasks), time.monotonic()
    for task in remaining:
        session.progress.check()
        yield work(session, task)
        if others and time.monotonic() - started >= SECONDS_ALONE:
            from ibexlab.measure.pool import Pool  # short work does not pay for loading it

            with contextlib.closing(Pool(session, work, others)) as pool:
                yield from pool.outcomes(remaining)
            return
