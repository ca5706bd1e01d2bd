"""Doing the same work on several items side by side."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from ibexlab.base.progress import Progress

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


def processors() -> int:
    """Those that this process may use, which in a container or a batch job are not all."""
    return len(os.sched_getaffinity(0))


def map_side_by_side(
    work: Callable[[Item], Outcome], items: Sequence[Item], title: str, progress: Progress
) -> list[Outcome]:
    """In the order of the items. After an error, those that have not begun are dropped."""
    outcomes: list[Outcome] = []
    pool = ThreadPoolExecutor(processors())
    try:
        progress.step(title, 0, len(items))
        for outcome in pool.map(work, items):
            outcomes.append(outcome)
            progress.step(title, len(outcomes), len(items))
    finally:
        pool.shutdown(cancel_futures=True)
    return outcomes
