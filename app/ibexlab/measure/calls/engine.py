"""The second run of a profile, which follows the calls."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping

from ibexlab.base.errors import ToolError
from ibexlab.base.presentation import Place
from ibexlab.measure.calls.copies import Copies
from ibexlab.measure.calls.follower import Follower
from ibexlab.measure.calls.tree import CallTree, Stack
from ibexlab.measure.result import RunResult
from ibexlab.measure.session import Session
from ibexlab.toolchain.code_map import Instruction, Routine


def call_tree(
    session: Session,
    run: RunResult,
    window: int | None,
    counts: Mapping[Instruction, tuple[int, int]],
) -> CallTree:
    """Make `run` again. `counts` are the executions and cycles in `window`, or in all."""
    assert session.program.elf is not None
    code_map, progress = session.code_map, session.progress
    ran = {each.address: each for each in counts}
    before = {call for address in ran if (call := code_map.call_before(address))} - ran.keys()
    instructions = ran | code_map.instructions(before)
    copies = Copies(session.program.elf, code_map, ran)
    follower = Follower(code_map, instructions, window, copies.heads)
    followed, total = 0, run.cycles or 0

    def follow(samples: bytes) -> None:
        nonlocal followed
        followed += follower.follow(samples)
        progress.step("Following the calls", followed, total)

    runner = session.runner()
    with session.target.following(follow):
        runner.run_seeded(run.inputs, run.run_seed, progress.quiet())
    progress.check()

    stacks: Counter[Stack] = Counter()
    by_address: Counter[int] = Counter()
    for (stack, address), cycles in follower.cycles().items():
        stacks[stack] += cycles
        by_address[address] += cycles
    if by_address != Counter({each.address: cycles for each, (_, cycles) in counts.items()}):
        cause = "The run took another path when it was made again to follow its calls."
        raise ToolError(cause, "This is a fault in Ibex Lab: please report it.")

    executions = {each.address: times for each, (times, _) in counts.items()}
    calls = {**follower.calls, **copies.calls(executions, follower.loops)}
    places = _first_lines(instructions)
    return CallTree(stacks, calls, copies.inlined, places, follower.first_cycles)


def _first_lines(instructions: Mapping[int, Instruction]) -> dict[Routine, Place]:
    found: dict[Routine, Place] = {}
    for instruction in instructions.values():
        for scope, place in instruction.frames:
            if place and place.line:
                known = found.setdefault(scope, place)
                if place.file == known.file and place.line < (known.line or 0):
                    found[scope] = place
    return found
