"""Running a timing session."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from dataclasses import replace

from ibexlab.base.errors import CancelledError, InputError
from ibexlab.measure.result import merge_warnings
from ibexlab.measure.session import Session
from ibexlab.measure.timing.divergence import explain, shrink
from ibexlab.measure.timing.inputs import TimingPlan, Trials, trials_for
from ibexlab.measure.timing.keeping import keep_timing
from ibexlab.measure.timing.running import timed_blocks, with_cycle_limit
from ibexlab.measure.timing.search import search
from ibexlab.measure.timing.summary import Timing
from ibexlab.measure.timing.trials import Divergence, Runs, Trial

_LONGER_BYTES = 200  # more than a block of any usual cipher or hash
_LONGER_RUNS = 32

_Update = Callable[[Timing], None]


def time_runs(session: Session, plan: TimingPlan, on_update: _Update | None = None) -> Timing:
    """Run the plan's inputs and compare their times.

    A cancelled session returns what it has. After an error, that is kept in the library all the
    same. `on_update` gets the one growing Timing, on the calling thread.
    """
    trials = trials_for(session, plan)
    timing = _without_runs(session, trials)

    def finish(error: Exception | None = None) -> None:
        timing.complete = not (error or session.progress.cancelled)
        if not timing.divergence and (pair := timing.unequal_time or timing.unequal_path):
            timing.divergence = Divergence.between(*pair)
        keep_timing(session.progress, timing, session, plan, error)

    try:
        _examine(session, timing, trials, plan, on_update)
    except Exception as error:
        finish(error)
        raise
    finish()
    return timing


def _without_runs(session: Session, trials: Trials) -> Timing:
    primary, origin = session.program.interface.primary, session.runner().provenance
    return Timing(trials.description, primary, origin, warnings=trials.warnings, given=trials.given)


def _examine(
    session: Session, timing: Timing, trials: Trials, plan: TimingPlan, on_update: _Update | None
) -> None:
    """Sample, then search if that shows no difference, and then explain any that there is."""
    moving = _collect(session, timing, trials, plan, on_update)
    longer: list[Trial] = []
    if timing.ok and not (plan.lengths or plan.inputs_file or timing.primary in trials.given):
        # A generator or a reference need not serve that length.
        with contextlib.suppress(InputError, CancelledError):
            longer = _try_longer(session, plan, timing)
    may_shrink = trials.free_form
    # Also where every run has failed: the rare way may be the one on which an input is accepted.
    if timing.compared and not (timing.unequal_time or timing.faults or session.progress.cancelled):
        with contextlib.suppress(CancelledError):
            search(session, timing, trials, longer)
        may_shrink &= not timing.unequal_time  # the pair is to stay the one that was confirmed

    with contextlib.suppress(CancelledError):
        if pair := timing.unequal_time or timing.unequal_path:
            _find_divergence(session, timing, pair, may_shrink)
    with contextlib.suppress(CancelledError):
        if moving:
            timing.moving_accesses = list(session.code_map.instructions(moving).values())


def _collect(
    session: Session, timing: Timing, trials: Trials, plan: TimingPlan, on_update: _Update | None
) -> set[int]:
    """Add the runs to `timing`. Returns the loads and stores that were seen to move."""
    moving: set[int] = set()
    blocks = timed_blocks(session, trials, plan)
    with contextlib.suppress(CancelledError), contextlib.closing(blocks):
        for inputs, timed in blocks:
            moving |= timed.moving
            timing.add_runs(Runs(timed.examples, timed.kinds, inputs[: len(timed.kinds)]))
            timing.first_fault = timing.first_fault or timed.first_fault
            timing.warnings = merge_warnings(timing.warnings, timed.warnings)
            session.progress.step("Timing", len(timing.trials), trials.count)
            if on_update:
                on_update(timing)
            if session.progress.cancelled or (timing.trials and not timing.total):
                break  # a program that is not measured at first will hardly be later
    return moving


def _try_longer(session: Session, plan: TimingPlan, timing: Timing) -> list[Trial]:
    """An example may be too short to enter the loop over whole blocks.

    Only two runs that differ join `timing`, whose figures otherwise stay those of the example.
    If all agree, the first is returned.
    """
    field = session.program.interface.input(timing.primary)
    room = min(field.max_size - field.min_size, _LONGER_BYTES)
    length = field.min_size + room - room % field.multiple_of
    if length <= max(timing.by_length):
        return []
    bounded = with_cycle_limit(session, 2 * _LONGER_BYTES * timing.trials[0].elapsed)
    plan = replace(plan, lengths=[length], runs=min(len(timing.trials), _LONGER_RUNS))
    trials = trials_for(bounded, plan)
    _collect(bounded, longer := _without_runs(bounded, trials), trials, plan, None)
    if longer.ok:
        timing.longer = length, len(longer.trials)
        return longer.trials[:1]
    if longer.unequal_time and not longer.faults:
        for trial in longer.unequal_time:
            timing.add(trial)
    return []


def _find_divergence(
    session: Session, timing: Timing, pair: tuple[Trial, Trial], may_shrink: bool
) -> None:
    with session.on_simulator() as simulator:
        first, second = shrink(simulator, *pair) if may_shrink else pair
        if not timing.unequal_time and first.timing != second.timing:
            timing.add(second)  # two differences had cancelled out, so the time is not constant
        timing.divergence = explain(simulator, first, second)
