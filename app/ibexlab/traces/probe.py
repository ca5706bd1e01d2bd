"""The simulated probe: one sample a cycle, from the bits that flip in the target's real signals.

It is a model of switching activity, in no physical unit, and has not been calibrated on silicon.
"""

from __future__ import annotations

import contextlib
import time
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ibexlab.base.errors import CancelledError, InputError
from ibexlab.chip.memory_map import Observation
from ibexlab.measure.block import Block
from ibexlab.measure.parallel import in_parallel, job_count
from ibexlab.measure.session import Session
from ibexlab.traces.plan import CapturePlan
from ibexlab.traces.samples import Flips, Lengths, Samples
from ibexlab.traces.schedule import STREAMS, PlannedRows, Schedule
from ibexlab.traces.shots import Acquirer, Shots, cycles_of

NOTICE = "Simulated and uncalibrated: bit flips in the RTL, not a measurement of power."

_SECONDS_PER_BLOCK = 0.1
_MOST_CYCLES_PER_BLOCK = 1 << 20  # that are recorded
_MOST_ROWS_PER_BLOCK = 1024
_GROWTH = 8
_SPARE_CYCLES = 1000

Simulated = tuple[Block, Samples, Lengths]
"""Runs that are not yet checked against the reference, and their traces."""


def last_cycle_kept(plan: CapturePlan, window_cycles: int) -> int:
    """A run that hangs in its window must not fill memory and disk up to the cycle limit."""
    return min(plan.stop_cycle, 2 * window_cycles + _SPARE_CYCLES)


def flips(
    session: Session,
    rows: PlannedRows,
    window: int,
    first: int,
    end: int,
    *,
    without_extensions: bool = False,
) -> tuple[Block, Flips]:
    """The runs of `rows`, and the bits that flipped in those cycles of each.

    With `without_extensions`, `result` is the ALU's sum where an extension gives the true result.
    """
    runner, span = session.runner(), (window, first, end)
    with session.target.observing(Observation.PROBE, *span, without_extensions) as observed:
        block = runner.run_block(rows.numbers, rows.inputs, session.progress.quiet())
        if not block.complete:
            raise CancelledError
        return block, Flips(observed())


@dataclass(frozen=True)
class ProbeModel:
    """Small and free of resources, so that it can be sent to another computer."""

    plan: CapturePlan
    window: int
    window_cycles: int
    """Those of the known answer."""
    streams: int = STREAMS
    without_extensions: bool = False
    """For campaigns of format 1, whose further rows must be like those that they have."""

    def shoot(self, schedule: Schedule, session: Session, numbers: range) -> Shots:
        rows = schedule.rows(numbers)
        return self.checked(session, rows, self.simulate(session, rows))

    def checked(self, session: Session, rows: PlannedRows, simulated: Simulated) -> Shots:
        block, samples, lengths = simulated
        block.check(session.reference, session.progress)
        return Shots.of(rows, block, self.window, samples, lengths)

    def simulate(self, session: Session, rows: PlannedRows) -> Simulated:
        plan = self.plan
        limit = last_cycle_kept(plan, self.window_cycles)
        block, samples, lengths = self._record(session, rows, limit)
        cycles = np.array([cycles_of(example, self.window) or 0 for example in block.examples])
        if len(cut := np.flatnonzero(limit < cycles[block.kinds].clip(max=plan.stop_cycle))):
            traces = np.split(samples, lengths.cumsum()[:-1])
            for place in cut.tolist():  # long, but it did end
                _, traces[place], _ = self._record(session, rows.only(place), plan.stop_cycle)
            return block, np.concatenate(traces), np.array(list(map(len, traces)))
        return block, samples, lengths

    def _record(self, session: Session, rows: PlannedRows, end: int) -> Simulated:
        span = self.window, self.plan.first_cycle, end
        block, counts = flips(session, rows, *span, without_extensions=self.without_extensions)
        return block, *counts.samples(self.plan, rows.numbers, session.options.seed, self.streams)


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
        self.workers = job_count(jobs, session.target)
        self._scheduler = scheduler

    def shots(self, schedule: Schedule, rows: range) -> Generator[Shots, None, None]:
        session, model = self._session, self._model
        # The first blocks grow until they are long enough. No row depends on their size.
        size, growing = 1, True
        while rows and growing:
            started = time.monotonic()
            shots = model.shoot(schedule, session, rows[:size])
            fitting = self._fitting_size(shots, time.monotonic() - started)
            rows, growing = rows[size:], fitting > size
            size = min(fitting, _GROWTH * size)
            yield shots
        blocks = _aligned(rows, size)
        if self._scheduler is None:
            yield from in_parallel(session, partial(model.shoot, schedule), blocks, self.workers)
        else:
            from ibexlab.traces.cluster import on_cluster

            # The generator and the reference are only here.
            planned = map(schedule.rows, blocks)
            with contextlib.closing(
                on_cluster(self._scheduler, session, model.simulate, planned)
            ) as done:
                yield from (model.checked(session, *pair) for pair in done)

    def settings(self) -> dict[str, Any]:
        return {"scope": "simulated probe"}

    @property
    def cycles_per_sample(self) -> float:
        return self._model.plan.decimate

    def close(self) -> None:
        """Each call of `shots` closes its own workers."""

    def _fitting_size(self, shots: Shots, seconds: float) -> int:
        """The rows of a block, going by some that took so long."""
        cycles = shots.arrays["traces"].shape[1] * self._model.plan.decimate
        by_time = int(len(shots.rows) * _SECONDS_PER_BLOCK / max(seconds, 1e-6))
        most = min(by_time, _MOST_CYCLES_PER_BLOCK // max(cycles, 1), _MOST_ROWS_PER_BLOCK)
        return 1 << (max(most, 1).bit_length() - 1)


def _aligned(rows: range, size: int) -> Iterator[range]:
    """Blocks that end at multiples of `size`. For a power of two, so do the store's chunks."""
    for start in range(rows.start - rows.start % size, rows.stop, size) if rows else ():
        yield range(max(start, rows.start), min(start + size, rows.stop))
