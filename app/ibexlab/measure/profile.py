"""Where the cycles of a run go. Every counted cycle is charged to exactly one instruction."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from typing import Annotated

from ibexlab.base.errors import CancelledError, InputError, ToolError
from ibexlab.base.options import Option, checked
from ibexlab.chip.memory_map import Observation
from ibexlab.measure.energy import Counters, EnergyCosts, EnergyModel
from ibexlab.measure.options import Fields, Input, RunSeed
from ibexlab.measure.profile_comparison import Difference, compare_profiles
from ibexlab.measure.profile_result import (
    ARITHMETIC,
    BRANCH,
    CAUSES,
    EXECUTE,
    FETCH,
    MEMORY,
    MISALIGNED,
    Cost,
    Profile,
)
from ibexlab.measure.session import Session
from ibexlab.measure.windows import noting_part_seen, window_index
from ibexlab.targets.observers import InstructionCounts, instruction_counts
from ibexlab.toolchain.code_map import LOADS, STORES

# The first release had the result and the comparison here too.
__all__ = ["CAUSES", "Cost", "Difference", "Profile", "compare_profiles", "profile"]

WindowName = Annotated[str | int | None, Option("One window, by name or number.", empty="all")]


@checked
def profile(
    session: Session,
    input: Input = None,
    *,
    fields: Fields = None,
    window: WindowName = None,
    energy: EnergyCosts = None,
    run_seed: RunSeed = None,
) -> Profile:
    """Run in the simulator, and charge the cycles of one window, or of all."""
    model = EnergyModel.of(energy)
    found = replace(flat_profile(session, input, fields, window, run_seed), energy_model=model)
    if not found.instructions:
        return found
    from ibexlab.measure.calls.engine import call_tree  # which loads NumPy

    index = None if window is None else window_index(found.result, str(window))
    counts = {each: (cost.executions, cost.cycles) for each, cost in found.instructions.items()}
    return replace(found, call_tree=call_tree(session, found.result, index, counts))


def flat_profile(
    session: Session, input: Input, fields: Fields, window: WindowName, run_seed: RunSeed
) -> Profile:
    """The cycles of each instruction, which take one run. It knows nothing of calls."""
    if session.program.elf is None:
        cause = "VMEM images alone have no functions or lines to profile."
        raise InputError(cause, "Give the sources or the ELF.")
    inputs = session.inputs(input, fields)
    runner = session.runner()
    with session.target.observing(Observation.PROFILE) as observed:
        result = session.check(runner.run_one(inputs, run_seed, session.progress))
        counts = list(instruction_counts(observed()))
    if result.status == "stopped":
        raise CancelledError(result.error.cause if result.error else "Stopped.")
    if result.cycles is None:
        return Profile(result, None if window is None else str(window), {})

    timed, name = result.cycles, None
    if window is not None:
        index = window_index(result, str(window))
        result = noting_part_seen(result, session.program.interface, index)
        name, timed = result.windows[index].name, result.windows[index].cycles
        counts = [each for each in counts if each.window == index]
    instructions = session.code_map.instructions(each.address for each in counts)
    costs = {instruction: Cost() for instruction in instructions.values()}
    for each in counts:
        instruction = instructions[each.address]
        costs[instruction].add(_cost(each, instruction.kind))
    found = Profile(result, name, costs)
    if found.cycles != timed:
        cause = f"The profile has {found.cycles:,} cycles, but the timer counted {timed:,}."
        raise ToolError(cause, "This is a fault in Ibex Lab: please report it.")
    return found


def _cost(each: InstructionCounts, kind: str) -> Cost:
    """An instruction's first cycle is execution; its kind says what the others were for."""
    more = each.busy - each.executions
    causes = Counter({EXECUTE: each.executions, FETCH: each.waiting})
    if each.accesses and kind not in (*LOADS, *STORES):  # a vector's takes a cycle for each
        causes[MEMORY] = more
    elif each.accesses:
        causes[MISALIGNED] = each.accesses - each.executions
        causes[MEMORY] = more - causes[MISALIGNED]
    elif kind in ("mul", "div"):
        causes[ARITHMETIC] = more
    elif kind in ("branch", "jump"):
        # A taken branch always waits a cycle for its target, while a jump hides that in its second.
        refill = min(more, each.waiting) if kind == "branch" else 0
        causes[BRANCH] = more + refill
        causes[FETCH] -= refill
    else:
        causes[EXECUTE] += more
    return Cost(each.executions, causes, [Counters.of(each)])
