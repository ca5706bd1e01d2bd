"""Running the inputs of a timing session in blocks, here and in worker processes."""

from __future__ import annotations

import contextlib
import copy
import itertools
from collections import deque
from collections.abc import Generator, Hashable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ibexlab.chip.memory_map import Observation
from ibexlab.experiment.interface import Inputs
from ibexlab.measure.block import Block
from ibexlab.measure.parallel import in_parallel
from ibexlab.measure.result import Finding, RunResult, merge_warnings
from ibexlab.measure.session import Session
from ibexlab.measure.timing.inputs import TimingPlan, Trials
from ibexlab.measure.timing.trials import Trial
from ibexlab.targets.observers import fingerprints

_CYCLES_PER_BLOCK = 400_000  # a fifth of a second on the RTL
_FIRST_BLOCK_SIZES = (2, 250)
_BLOCKS_BEFORE_GROWING = 32
_MOST_GROWTH = 8


class Timed(NamedTuple):
    """What a block of runs has shown. `examples` and `kinds` are those of Runs."""

    examples: list[Trial]
    kinds: list[int]
    moving: set[int]
    """The loads and stores that were seen to move."""
    first_fault: Finding | None
    warnings: tuple[Finding, ...]


def with_cycle_limit(session: Session, cycles: int) -> Session:
    """On the same target, for inputs that the program is not made for, and may never end on."""
    bounded = copy.copy(session)
    bounded.options = replace(session.options, max_cycles=min(session.options.max_cycles, cycles))
    return bounded


def timed_blocks(
    session: Session, trials: Trials, plan: TimingPlan
) -> Generator[tuple[list[Inputs], Timed], None, None]:
    """Each block's inputs, and what they have shown."""
    opening = list(itertools.islice(trials.inputs, 2))
    timed = run_trials(session, opening)
    yield opening, timed

    smallest, largest = _FIRST_BLOCK_SIZES
    size = min(max(_CYCLES_PER_BLOCK // (timed.examples[0].elapsed + 1), smallest), largest)
    size = max(size, 2 * len(plan.lengths))
    under_way: deque[list[Inputs]] = deque()

    def blocks() -> Iterator[list[Inputs]]:
        # Addresses are only compared within a block, so neither clock nor jobs decide its size.
        for number in itertools.count():
            growth = min(1 + number // _BLOCKS_BEFORE_GROWING, _MOST_GROWTH)
            if not (inputs := list(itertools.islice(trials.inputs, growth * size))):
                return
            under_way.append(inputs)
            yield inputs

    with contextlib.closing(in_parallel(session, run_trials, blocks(), plan.jobs)) as outcomes:
        for timed in outcomes:
            yield under_way.popleft(), timed


def run_trials(session: Session, inputs: Sequence[Inputs]) -> Timed:
    """All have the same run seed, so that only the input can make a difference."""
    block, paths, moving = _observed_block(session, inputs)
    unmatched = set(block.check(session.reference, session.progress))
    examples: list[Trial] = []
    kinds = []
    known: dict[Hashable, int] = {}
    fault: Finding | None = None
    warnings: tuple[Finding, ...] = ()
    for row, way in enumerate(zip(block.kinds, paths, strict=True)):
        # Runs of one kind that take one path can differ only in what the reference says of them.
        key = (way, _must_be_rejected(block, row)) if row in unmatched else way
        if key not in known:
            known[key], result = len(examples), block.result(row)
            examples.append(_trial(result, way[1]))
            fault, warnings = fault or _fault(result), merge_warnings(warnings, result.warnings)
        kinds.append(known[key])
    return Timed(examples, kinds, moving, fault, warnings)


def _observed_block(
    session: Session, inputs: Sequence[Inputs]
) -> tuple[Block, Sequence[int | None], set[int]]:
    runner, progress, indices = session.runner(), session.progress.quiet(), [0] * len(inputs)
    if not session.target.observable:
        block = runner.run_block(indices, inputs, progress)
        return block, [None] * len(block), set()
    with session.target.observing(Observation.FINGERPRINT) as observed:
        block = runner.run_block(indices, inputs, progress)
        return block, *fingerprints(observed(), len(block))


def _must_be_rejected(block: Block, row: int) -> bool:
    return block.expected is not None and block.expected[row] is None


def _trial(run: RunResult, path: int | None) -> Trial:
    to_reject = run.comparison is not None and run.comparison.expected is None
    match = False if run.overran else run.match
    return Trial(
        run.inputs, run.status, match, run.cycles, run.windows, path, to_reject, run.elapsed_cycles
    )


def _fault(result: RunResult) -> Finding | None:
    if result.cycles is None or result.overran:
        return result.error or Finding(f"Not measured: {result.not_measured}.")
    if result.comparison and not result.comparison.match:
        return Finding(result.comparison.summary, "Find out more with 'ibexlab verify'.")
    return None
