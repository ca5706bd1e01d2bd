"""From two runs that differ to the smallest difference in input, and the instruction at fault."""

from __future__ import annotations

import operator
from dataclasses import replace

from ibexlab.base.run_point import RunPoint
from ibexlab.chip.memory_map import Observation
from ibexlab.experiment.interface import Inputs
from ibexlab.measure.provenance import run_seed
from ibexlab.measure.session import Session
from ibexlab.measure.timing.running import run_trials
from ibexlab.measure.timing.trials import Divergence, Trial
from ibexlab.targets.observers import PathSample, path_samples
from ibexlab.toolchain.code_map import LOADS, STORES

_STRIDE = 4096
_FINE_STRIDES = 8
_NO_LIMIT = 1 << 62
_WHY = {
    "branch": "branch",
    "jump": "jump",
    "div": "division",
    **dict.fromkeys(LOADS + STORES, "misaligned access"),
}


def explain(simulator: Session, first: Trial, second: Trial) -> Divergence:
    pair = Divergence.between(first, second)
    parting = _parting(simulator, first.inputs, second.inputs)
    if parting is None:  # a board whose counts the simulator does not share
        return pair
    trail, window_goes_on, counted = parting
    known = simulator.code_map.instructions(sample.address for sample in trail)
    instruction = known[trail[-1].address]
    # Library code has no line to mend, so it is given that of the user's last instruction.
    backwards = (known[sample.address] for sample in reversed(trail))
    caller = next((earlier for earlier in backwards if earlier.file), instruction)
    why = _WHY.get(instruction.kind) if window_goes_on else None
    return replace(
        pair,
        instruction=replace(instruction, file=caller.file, line=caller.line, macro=caller.macro),
        why=why or "earlier branch",
        window=simulator.program.interface.window_name(trail[-1].window),
        points=(_point(simulator, first, counted), _point(simulator, second, counted)),
    )


def _point(simulator: Session, trial: Trial, counted: int) -> RunPoint | None:
    """After so many cycles in windows. None if the windows that are kept apart have fewer."""
    seed, image_hash = run_seed(simulator.options.seed, 0), simulator.program.image_hash
    for index, window in enumerate(trial.windows):
        if counted < window.cycles:
            return RunPoint(trial.inputs, seed, counted, index, image_hash=image_hash)
        counted -= window.cycles
    return None


def shrink(simulator: Session, first: Trial, second: Trial) -> tuple[Trial, Trial]:
    """Bisect the way from one input to the other, down to two that differ in one byte."""
    start = first
    places = [
        (name, offset)
        for name, value in first.inputs.items()
        for offset, byte in enumerate(value)
        if second.inputs[name][offset] != byte
    ]
    goal, low, high = second.inputs, 0, len(places)
    while high - low > 1:
        simulator.progress.step("Shrinking the difference")
        middle = (low + high) // 2
        mixed = {name: bytearray(value) for name, value in start.inputs.items()}
        for name, offset in places[:middle]:
            mixed[name][offset] = goal[name][offset]
        timed = run_trials(simulator, [{name: bytes(value) for name, value in mixed.items()}])
        simulator.progress.check()
        trial = timed.examples[0]
        if trial.cycles is None or trial.group != first.group:
            break
        by_time = first.timing != second.timing
        if trial.timing != first.timing or (not by_time and trial.path != first.path):
            second, high = trial, middle
        else:
            first, low = trial, middle
    return first, second


def _parting(
    simulator: Session, first: Inputs, second: Inputs
) -> tuple[list[PathSample], bool, int] | None:
    """The last cycles that two runs share, and whether the very last is what made them part.

    If they differ from a window's first cycle, that cycle is given alone. The number says how
    many cycles in windows come before the last one given.
    """

    def sampled(start: int, stride: int, count: int) -> list[list[PathSample]]:
        both = []
        for inputs in first, second:
            simulator.progress.step("Finding where the runs part")
            runner = simulator.runner()
            with simulator.target.observing(Observation.PATH, start, stride, count) as observed:
                runner.run_one(inputs, None, simulator.progress.quiet())
                both.append(path_samples(observed()))
            simulator.progress.check()
        return both

    def shared(one: list[PathSample], other: list[PathSample]) -> int:
        return sum(map(operator.eq, one, other))  # once they differ, so do all later hashes

    # A coarse pass finds the stride in which they part. The fine one also takes in some before it.
    start = max(0, shared(*sampled(0, _STRIDE, _NO_LIMIT)) - _FINE_STRIDES) * _STRIDE
    one, other = sampled(start, 1, _FINE_STRIDES * _STRIDE + 1)
    count = shared(one, other)
    following = one[count : count + 1] + other[count : count + 1]
    if not following:
        return None
    if count and any(sample.window == one[count - 1].window for sample in following):
        return one[:count], True, start + count - 1
    return following[:1], False, start + count
