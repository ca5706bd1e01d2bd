"""Running a timing session."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Callable, Generator, Iterator

from ibexlab.base.errors import CancelledError
from ibexlab.experiment.interface import Inputs
from ibexlab.measure.parallel import in_parallel
from ibexlab.measure.result import Finding, RunResult, merge_warnings
from ibexlab.measure.session import Session
from ibexlab.measure.timing.divergence import explain, run_trials, shrink
from ibexlab.measure.timing.inputs import TimingPlan, Trials, trials_for
from ibexlab.measure.timing.summary import Timing
from ibexlab.measure.timing.trials import Divergence, Trial

_CYCLES_PER_BLOCK = 400_000  # a fifth of a second of simulation
_BLOCK_SIZES = (2, 250)


def time_runs(
    session: Session, plan: TimingPlan, on_update: Callable[[Timing], None] | None = None
) -> Timing:
    """Run the plan's inputs and compare their times. A cancelled session keeps what it has.

    `on_update` gets the one growing Timing, on the calling thread.
    """
    trials = trials_for(session, plan)
    timing = Timing(
        trials.description,
        session.program.interface.primary,
        session.runner().provenance,
        warnings=trials.warnings,
        given=trials.given,
    )
    moving: set[int] = set()
    blocks = _blocks_of_runs(session, trials, plan)
    with contextlib.suppress(CancelledError), contextlib.closing(blocks):
        for runs, addresses in blocks:
            moving |= addresses
            for trial, result in runs:
                timing.add(trial)
                timing.first_fault = timing.first_fault or _fault(result)
                timing.warnings = merge_warnings(timing.warnings, result.warnings)
            session.progress.step("Timing", len(timing.trials), trials.count)
            if on_update:
                on_update(timing)
            if session.progress.cancelled or (timing.trials and not timing.total):
                break  # a program that is not measured at first will hardly be later
    timing.complete = not session.progress.cancelled

    with contextlib.suppress(CancelledError):
        if pair := timing.unequal_time or timing.unequal_path:
            _find_divergence(session, timing, pair, trials.free_form)
    with contextlib.suppress(CancelledError):
        if moving:
            timing.moving_accesses = list(session.code_map.instructions(moving).values())
    return timing


def _find_divergence(
    session: Session, timing: Timing, pair: tuple[Trial, Trial], may_shrink: bool
) -> None:
    timing.divergence = Divergence.between(*pair)  # what is left if the rest is cancelled
    with session.on_simulator() as simulator:
        first, second = shrink(simulator, *pair) if may_shrink else pair
        if not timing.unequal_time and first.timing != second.timing:
            timing.add(second)  # two differences had cancelled out, so the time is not constant
        timing.divergence = explain(simulator, first, second)


def _blocks_of_runs(
    session: Session, trials: Trials, plan: TimingPlan
) -> Generator[tuple[list[tuple[Trial, RunResult]], set[int]], None, None]:
    opening = list(itertools.islice(trials.inputs, 2))
    runs, addresses = run_trials(session, opening)
    yield runs, addresses

    smallest, largest = _BLOCK_SIZES
    size = min(max(_CYCLES_PER_BLOCK // (runs[0][1].elapsed_cycles + 1), smallest), largest)
    size = max(size, 2 * len(plan.lengths))  # addresses are only compared within a block
    blocks: Iterator[list[Inputs]] = iter(lambda: list(itertools.islice(trials.inputs, size)), [])
    yield from in_parallel(session, run_trials, blocks, plan.jobs)


def _fault(result: RunResult) -> Finding | None:
    if result.cycles is None or result.overran:
        return result.error or Finding(f"Not measured: {result.not_measured}.")
    if result.comparison and not result.comparison.match:
        return Finding(result.comparison.summary, "Find out more with 'ibexlab verify'.")
    return None
