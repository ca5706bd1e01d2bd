"""The simulated probe: one sample a cycle, from the bits that flip in the target's real signals.

It is a model of switching activity, in no physical unit, and has not been calibrated on silicon.
"""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ibexlab.chip.memory_map import Observation
from ibexlab.errors import CancelledError, InputError
from ibexlab.measure.parallel import in_parallel
from ibexlab.measure.result import RunResult
from ibexlab.measure.session import Session
from ibexlab.traces.plan import SIGNALS, CapturePlan, Job
from ibexlab.traces.shots import Acquirer, Shot, decimated

NOTICE = "Simulated and uncalibrated: bit flips in the RTL, not a measurement of power."

_CYCLES_PER_BLOCK = 300_000
_LARGEST_BLOCK = 256


def flips(
    session: Session, jobs: Sequence[Job], window: int, first: int, end: int | None
) -> Iterator[tuple[RunResult, NDArray[np.uint8]]]:
    """Each job's run, and how many bits flipped in it: a row a cycle, a column a signal."""
    runner = session.runner()
    span = (window, first, (1 << 62) if end is None else end)
    with session.target.observing(Observation.PROBE, *span) as observed:
        inputs, rows = (job.inputs for job in jobs), (job.row for job in jobs)
        results = list(runner.run(inputs, session.progress.quiet(), rows))
        content = observed()
    position = 0
    for result in results:
        if result.status == "stopped":
            raise CancelledError
        size = int.from_bytes(content[position : position + 8], "little")
        counts = np.frombuffer(content, np.uint8, size, position + 8)
        yield result, counts.reshape(-1, len(SIGNALS))
        position += 8 + size


@dataclass(frozen=True)
class ProbeModel:
    """Small and free of resources, so that it can be sent to another computer."""

    plan: CapturePlan
    window: int

    def simulate(self, session: Session, jobs: Sequence[Job]) -> list[Shot]:
        """The shots of some jobs, not yet checked against the reference."""
        plan = self.plan
        weights = [plan.weights.get(name, 1.0) for name in SIGNALS]
        runs = flips(session, jobs, self.window, plan.first_cycle, plan.end_cycle)
        shots = []
        for job, (result, counts) in zip(jobs, runs, strict=True):
            rng = np.random.default_rng([session.options.seed, job.row])
            power = plan.noise * rng.standard_normal(len(counts))
            # Signal by signal and not by BLAS, whose rounding differs between computers.
            for column, weight in zip(counts.T, weights, strict=True):
                power += weight * column.astype(np.float64)
            shots.append(Shot(job, result, self.window, decimated(power, plan.decimate)))
        return shots


class Probe(Acquirer):
    """Runs on `jobs` simulators here, or on the Dask cluster of `scheduler`."""

    def __init__(
        self, session: Session, model: ProbeModel, jobs: int | None, scheduler: str | None
    ) -> None:
        if not session.target.observable:
            raise InputError(
                f"The simulated probe cannot see into {session.target.address}.",
                "Name a scope, or use the target sim.",
            )
        self._session = session
        self._model = model
        self._jobs = jobs
        self._scheduler = scheduler

    def shots(self, jobs: Iterable[Job]) -> Generator[Shot, None, None]:
        with contextlib.closing(self._blocks(iter(jobs))) as blocks:
            for shot in itertools.chain.from_iterable(blocks):
                yield replace(shot, result=self._session.check(shot.result))

    def settings(self) -> dict[str, Any]:
        return {"scope": "simulated probe"}

    @property
    def cycles_per_sample(self) -> float:
        return self._model.plan.decimate

    def close(self) -> None:
        """Each call of `shots` closes its own workers."""

    def _blocks(self, jobs: Iterator[Job]) -> Generator[list[Shot], None, None]:
        if not (first := self._model.simulate(self._session, list(itertools.islice(jobs, 1)))):
            return
        yield first
        size = min(1 + _CYCLES_PER_BLOCK // (1 + first[0].result.elapsed_cycles), _LARGEST_BLOCK)
        blocks: Iterator[list[Job]] = iter(lambda: list(itertools.islice(jobs, size)), [])
        if self._scheduler is None:
            yield from in_parallel(self._session, self._model.simulate, blocks, self._jobs)
        else:
            from ibexlab.traces.cluster import on_cluster

            yield from on_cluster(self._scheduler, self._session, self._model.simulate, blocks)
