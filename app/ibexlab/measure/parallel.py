"""Spreading a session's runs over several simulators."""

from __future__ import annotations

import contextlib
import itertools
import queue
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from ibexlab.base.threads import processors
from ibexlab.measure.session import Session
from ibexlab.targets import Target, is_exclusive

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")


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

    Threads are enough, since the simulator runs without Python's lock. Close the generator.
    """
    count = job_count(jobs, session.target)
    with contextlib.ExitStack() as stack:
        idle: queue.SimpleQueue[Session] = queue.SimpleQueue()
        idle.put(session)
        for _ in range(count - 1):
            twin = stack.enter_context(session.on_simulator())
            twin.progress = session.progress.quiet()
            idle.put(twin)

        def perform(task: Task) -> Outcome:
            worker = idle.get()
            try:
                return work(worker, task)
            finally:
                idle.put(worker)

        pool = ThreadPoolExecutor(count)
        stack.callback(pool.shutdown, cancel_futures=True)
        submitted = (pool.submit(perform, task) for task in tasks)
        pending: deque[Future[Outcome]] = deque(itertools.islice(submitted, 2 * count))
        try:
            while pending:
                outcome = pending.popleft().result()
                pending.extend(itertools.islice(submitted, 1))
                yield outcome
        except KeyboardInterrupt:
            session.progress.cancel()  # or the pool would wait for the runs under way
            raise
