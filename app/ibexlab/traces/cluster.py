"""Simulating on a Dask cluster. Each worker needs Ibex Lab and its tools, but none of the files."""

from __future__ import annotations

import importlib
import itertools
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass
from typing import TypeVar

from ibexlab.base import cache
from ibexlab.base.errors import TargetError, ToolError
from ibexlab.base.installation import extra_remedy
from ibexlab.base.progress import Progress
from ibexlab.chip.core import Core
from ibexlab.measure.runner import RunOptions
from ibexlab.measure.session import Session
from ibexlab.traces.schedule import PlannedRows

Outcome = TypeVar("Outcome")

_CONNECT_SECONDS = 10
_POLL_SECONDS = 0.2
_worker = threading.local()


@dataclass(frozen=True)
class _Recipe:
    """From which a worker makes its own session."""

    files: dict[str, bytes]
    core: Core
    options: RunOptions
    design_hash: str
    engine: str


def on_cluster(
    scheduler: str,
    session: Session,
    simulate: Callable[[Session, PlannedRows], Outcome],
    blocks: Iterable[PlannedRows],
) -> Generator[tuple[PlannedRows, Outcome], None, None]:
    """Each block with its outcome, in order. The workers use the session's kind of simulator."""
    try:
        distributed = importlib.import_module("distributed")
    except ImportError as error:
        raise ToolError("Dask is not installed.", extra_remedy("cluster")) from error
    try:
        client = distributed.Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        cause = f"Cannot reach the Dask scheduler at {scheduler}: {error}."
        raise TargetError(cause, "Check the address, and that it is running.") from error

    images = {
        name: file.read_bytes()
        for name, file in session.program.files.items()
        if name.endswith(".vmem")
    }
    design, engine = session.target.identity.design_hash, str(session.target.engine)
    recipe = _Recipe(images, session.core, session.options, design, engine)
    with client:
        threads = sum(client.nthreads().values())
        if not threads:
            session.progress.note(f"Waiting for a worker to join {scheduler}.")
        submitted = (
            (rows, client.submit(_work, recipe, simulate, rows, pure=False)) for rows in blocks
        )
        pending = deque(itertools.islice(submitted, 2 * max(threads, 1)))
        while pending:
            session.progress.check()
            try:
                outcome = pending[0][1].result(timeout=_POLL_SECONDS)
            except TimeoutError:
                continue
            except (OSError, distributed.CancelledError, distributed.KilledWorker) as error:
                cause = f"The cluster at {scheduler} has failed: {error}."
                raise TargetError(cause, "Resume the campaign when it is back.") from error
            rows, _ = pending.popleft()
            pending.extend(itertools.islice(submitted, 1))
            yield rows, outcome


def _work(
    recipe: _Recipe, simulate: Callable[[Session, PlannedRows], Outcome], rows: PlannedRows
) -> Outcome:
    if getattr(_worker, "recipe", None) != recipe:
        folder = cache.folder_of("shipped", recipe.files, Progress())
        session = Session(folder, core=recipe.core, target=recipe.engine)
        session.options = recipe.options
        if session.target.identity.design_hash != recipe.design_hash:
            raise TargetError(
                "A worker simulates another design.", "Install the same release on all."
            )
        _worker.recipe, _worker.session = recipe, session
    return simulate(_worker.session, rows)
