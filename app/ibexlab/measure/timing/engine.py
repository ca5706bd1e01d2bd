"""Running a timing session."""

from __future__ import annotations

import contextlib
import copy
from collections.abc import Callable
from dataclasses import replace

from ibexlab.base.errors import CancelledError, InputError
from ibexlab.measure.result import merge_warnings
from ibexlab.measure.session import Session
from ibexlab.measure.timing.divergence import explain, shrink
from ibexlab.measure.timing.inputs import TimingPlan, Trials, trials_for
from ibexlab.measure.timing.keeping import keep_timing
from ibexlab.measure.timing.running import timed_blocks
from ibexlab.measure.timing.search import search
from ibexlab.measure.timing.summary import Timing
from ibexlab.measure.timing.trials import Divergence, Runs, Trial

_LONGER_BYTES = 200  # more than a block of any usual cipher or hash
_LONGER_RUNS = 32


def time_runs(
    session: Session, plan: TimingPlan, on_update: Callable[[Timing], None] | None = None
) -> Timing:
    """Run the plan's inputs and compare their times. A cancelled session keeps what it has.

    `on_update` gets the one growing Timing, on the calling thread.
    """
    trials = trials_for(session, plan)
    timing, moving = _collect(session, trials, plan, on_update)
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
    timing.complete = not session.progress.cancelled

    with contextlib.suppress(CancelledError):
        if pair := timing.unequal_time or timing.unequal_path:
            _find_divergence(session, timing, pair, may_shrink)
    with contextlib.suppress(CancelledError):
        if moving:
            timing.moving_accesses = list(session.code_map.instructions(moving).values())
    keep_timing(session.progress, timing, session, plan)
    return timing


def _collect(
    session: Session, trials: Trials, plan: TimingPlan, on_update: Callable[[Timing], None] | None
) -> tuple[Timing, set[int]]:
    """The runs, and the loads and stores that were seen to move."""
    timing = Timing(
        trials.description,
        session.program.interface.primary,
        session.runner().provenance,
        warnings=trials.warnings,
        given=trials.given,
    )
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
    return timing, moving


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
    bounded = copy.copy(session)  # a program that is not made for the length may never end
    limit = min(session.options.max_cycles, 2 * _LONGER_BYTES * timing.trials[0].elapsed)
    bounded.options = replace(session.options, max_cycles=limit)
    plan = replace(plan, lengths=[length], runs=min(len(timing.trials), _LONGER_RUNS))
    longer, _ = _collect(bounded, trials_for(bounded, plan), plan, None)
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
    timing.divergence = Divergence.between(*pair)  # what is left if the rest is cancelled
    with session.on_simulator() as simulator:
        first, second = shrink(simulator, *pair) if may_shrink else pair
        if not timing.unequal_time and first.timing != second.timing:
            timing.add(second)  # two differences had cancelled out, so the time is not constant
        timing.divergence = explain(simulator, first, second)
