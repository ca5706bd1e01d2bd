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

from ibexlab.base.errors import CancelledError, InputError
from ibexlab.chip.memory_map import Observation
from ibexlab.measure.parallel import in_parallel
from ibexlab.measure.result import RunResult
from ibexlab.measure.session import Session
from ibexlab.traces.plan import SIGNALS, CapturePlan, Job
from ibexlab.traces.shots import Acquirer, Shot, decimated

NOTICE = "Simulated and uncalibrated: bit flips in the RTL, not a measurement of power."

_CYCLES_PER_BLOCK = 300_000
_LARGEST_BLOCK = 256
_SPARE_CYCLES = 1000


def flips(
    session: Session,
    jobs: Sequence[Job],
    window: int,
    first: int,
    end: int,
    *,
    without_extensions: bool = False,
) -> Iterator[tuple[RunResult, NDArray[np.uint8]]]:
    """Each job's run, and how many bits flipped in it: a row a cycle, a column a signal.

    With `without_extensions`, `result` is the ALU's sum where an extension gives the true result.
    """
    runner = session.runner()
    with session.target.observing(
        Observation.PROBE, window, first, end, without_extensions
    ) as observed:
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
    window_cycles: int
    """Those of the known answer."""
    without_extensions: bool = False
    """For campaigns of format 1, whose further rows must be like those that they have."""

    def simulate(self, session: Session, jobs: Sequence[Job]) -> list[Shot]:
        """The shots of some jobs, not yet checked against the reference."""
        # A run that hangs in its window must not fill memory and disk up to the cycle limit.
        limit = min(self.plan.stop_cycle, 2 * self.window_cycles + _SPARE_CYCLES)
        shots = self._record(session, jobs, limit)
        for index, shot in enumerate(shots):
            if limit < min(shot.cycles or 0, self.plan.stop_cycle):  # long, but it did end
                (shots[index],) = self._record(session, [shot.job], self.plan.stop_cycle)
        return shots

    def _record(self, session: Session, jobs: Sequence[Job], end: int) -> list[Shot]:
        plan = self.plan
        span = self.window, plan.first_cycle, end
        runs = flips(session, jobs, *span, without_extensions=self.without_extensions)
        results, counts = zip(*runs, strict=True)
        ends = list(itertools.accumulate(map(len, counts)))
        power = np.zeros(ends[-1])
        # Signal by signal and not by BLAS, whose rounding differs between computers.
        for name, column in zip(SIGNALS, np.concatenate(counts).T, strict=True):
            power += np.float64(plan.weights.get(name, 1)) * column.astype(np.float64)
        shots = []
        for job, result, trace in zip(jobs, results, np.split(power, ends[:-1]), strict=True):
            seeds = np.random.SeedSequence(session.options.seed, spawn_key=[job.row])
            trace += plan.noise * np.random.default_rng(seeds).standard_normal(len(trace))
            shots.append(Shot(job, result, self.window, decimated(trace, plan.decimate)))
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
        if (job := next(jobs, None)) is None:
            return
        first = self._model.simulate(self._session, [job])
        yield first
        # Blocks of about a tenth of a second, going by the first run.
        size = min(1 + _CYCLES_PER_BLOCK // (1 + first[0].result.elapsed_cycles), _LARGEST_BLOCK)
        blocks: Iterator[list[Job]] = iter(lambda: list(itertools.islice(jobs, size)), [])
        if self._scheduler is None:
            yield from in_parallel(self._session, self._model.simulate, blocks, self._jobs)
        else:
            from ibexlab.traces.cluster import on_cluster

            yield from on_cluster(self._scheduler, self._session, self._model.simulate, blocks)
