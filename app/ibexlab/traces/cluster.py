"""Simulating on a Dask cluster. Each worker needs Ibex Lab and its tools, but none of the files."""

from __future__ import annotations

import importlib
import itertools
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from dataclasses import dataclass

from ibexlab.base import cache
from ibexlab.base.errors import TargetError, ToolError
from ibexlab.base.installation import extra_remedy
from ibexlab.base.progress import Progress
from ibexlab.chip.core import Core
from ibexlab.measure.runner import RunOptions
from ibexlab.measure.session import Session
from ibexlab.traces.plan import Job
from ibexlab.traces.shots import Shot

Simulate = Callable[[Session, Sequence[Job]], list[Shot]]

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


def on_cluster(
    scheduler: str, session: Session, simulate: Simulate, blocks: Iterable[Sequence[Job]]
) -> Generator[list[Shot], None, None]:
    """The shots of each block, in order."""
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
    recipe = _Recipe(images, session.core, session.options, session.target.identity.design_hash)
    with client:
        threads = sum(client.nthreads().values())
        if not threads:
            session.progress.note(f"Waiting for a worker to join {scheduler}.")
        submitted = (client.submit(_work, recipe, simulate, block, pure=False) for block in blocks)
        pending = deque(itertools.islice(submitted, 2 * max(threads, 1)))
        while pending:
            session.progress.check()
            try:
                shots = pending[0].result(timeout=_POLL_SECONDS)
            except TimeoutError:
                continue
            except (OSError, distributed.CancelledError, distributed.KilledWorker) as error:
                cause = f"The cluster at {scheduler} has failed: {error}."
                raise TargetError(cause, "Resume the campaign when it is back.") from error
            pending.popleft()
            pending.extend(itertools.islice(submitted, 1))
            yield shots


def _work(recipe: _Recipe, simulate: Simulate, jobs: Sequence[Job]) -> list[Shot]:
    if getattr(_worker, "recipe", None) != recipe:
        session = Session(cache.folder_of("shipped", recipe.files, Progress()), core=recipe.core)
        session.options = recipe.options
        if session.target.identity.design_hash != recipe.design_hash:
            raise TargetError(
                "A worker simulates another design.", "Install the same release on all."
            )
        _worker.recipe, _worker.session = recipe, session
    return simulate(_worker.session, jobs)
