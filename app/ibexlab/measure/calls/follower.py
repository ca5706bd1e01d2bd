"""Follows calls and returns through the windows of a run, from the address of each cycle.

It needs neither frame pointers nor unwinding tables, so it works for any assembly. It sees nothing
outside a window: who called the function in which a window opens shows only if that one returns.
"""

from __future__ import annotations

import functools
import itertools
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ibexlab.chip.memory_map import Target
from ibexlab.chip.registers import REGISTERS
from ibexlab.measure.calls.tree import Stack, entered
from ibexlab.toolchain.code_map import CodeMap, Instruction, Routine

_RA = REGISTERS.index("ra")
SAMPLE = np.dtype([("path", "<u8"), ("address", "<u4"), ("window", "<u4")])
_DEEPEST = 1 << 16  # beyond any stack in memory: such calls were never meant to return

Numbers = NDArray[np.int32]
"""For each cycle, the position of its instruction among those that run."""


class _Activation(NamedTuple):
    start: int
    """The address of its function."""
    stack: int
    """The number of its Stack."""
    return_address: int | None
    """Shared with the activation before it after a tail call. None if the call was not seen."""
    is_tail: bool = False


class _Step(NamedTuple):
    """What the follower needs to know of an instruction, worked out once."""

    address: int
    start: int
    function: Routine
    inner: Stack
    """The inlined functions and macros that it is in."""
    is_entry: bool
    return_address: int | None
    """Of a call."""
    register: int | None
    """Of an indirect jump."""


class Follower:
    def __init__(
        self,
        code_map: CodeMap,
        instructions: Mapping[int, Instruction],
        window: int | None,
        heads: Collection[int],
    ) -> None:
        """`instructions` are those that run, and the calls that return to them.

        `heads` are addresses at which to count the arrivals from further on in the same function.
        """
        self.calls: Counter[Routine] = Counter()
        self.loops: Counter[tuple[int, int]] = Counter()
        """By the address of the branch, and of the head that it leads back to."""
        self.first_cycles: dict[int, tuple[int, int]] = {}
        self.on_move: Callable[[int, int, list[int]], None] | None = None
        """Called after each call, return or jump between functions. It gets the cycle of the
        window, the address that is reached, and the starts of the functions then under way."""

        self._code_map, self._wanted = code_map, window
        self._steps = [_step(code_map, each) for _, each in sorted(instructions.items())]
        self._by_address = {step.address: step for step in self._steps}
        slots = [(step.address - Target.CODE) // 2 for step in self._steps]
        self._number_of_slot = np.zeros(max(slots) + 1, np.int32)
        self._number_of_slot[slots] = range(len(slots))
        self._starts = np.array([step.start for step in self._steps])
        self._telling = np.array([bool(s.return_address or s.register) for s in self._steps])
        self._is_head = np.array([step.address in heads for step in self._steps])
        self._unseen = np.ones(len(slots), bool)

        self._stacks: list[Stack] = [()]
        self._stack_numbers: dict[Stack, int] = {(): 0}
        self._enter = functools.cache(self._stack_number)
        self._active: list[_Activation] = []
        self._window, self._offset, self._latest = -1, 0, 0
        # Cycles, by the number of the stack times the count of steps, plus that of the step.
        self._in_window: Counter[int] = Counter()
        self._closed: Counter[int] = Counter()

    def follow(self, samples: bytes) -> int:
        """Take in the next cycles, and say how many they were."""
        cycles = np.frombuffer(samples, SAMPLE)
        windows = cycles["window"]
        slots = (cycles["address"] - np.uint32(Target.CODE)) >> 1
        numbers = self._number_of_slot.take(slots, mode="clip")
        edges = (np.flatnonzero(windows[1:] != windows[:-1]) + 1).tolist()
        for first, end in itertools.pairwise([0, *edges, len(cycles)]):
            if self._wanted in (None, window := int(windows[first])):
                if window != self._window:
                    self._open(window, int(numbers[first]))
                self._follow(numbers[first:end])
        return len(cycles)

    def cycles(self) -> Counter[tuple[Stack, int]]:
        """By stack and address."""
        found: Counter[tuple[Stack, int]] = Counter()
        for key, cycles in (self._closed + self._in_window).items():
            stack, number = divmod(key, len(self._steps))
            step = self._steps[number]
            found[self._stacks[self._enter(stack, step.inner)], step.address] += cycles
        return found

    def _open(self, window: int, number: int) -> None:
        self._closed.update(self._in_window)
        self._in_window.clear()
        step = self._steps[number]
        self._active = [_Activation(step.start, self._enter(0, (step.function,)), None)]
        self._window, self._offset, self._latest = window, 0, number

    def _follow(self, numbers: Numbers) -> None:
        before = np.concatenate(([self._latest], numbers[:-1]))
        starts = self._starts.take(numbers)
        crosses = starts != self._starts.take(before)
        telling = self._telling.take(before)
        self._note_first_cycles(numbers)
        loops = np.flatnonzero((numbers < before) & ~crosses & ~telling)
        self._note_loops(before[loops], numbers[loops])

        events = np.flatnonzero(crosses | (telling & (numbers != before)))
        edges, stacks = [0], [self._active[-1].stack]
        moves = zip(events.tolist(), before[events].tolist(), numbers[events].tolist(), strict=True)
        for cycle, source, target in moves:
            if caller := self._move(self._steps[source], self._steps[target]):
                self._charge(numbers, [*edges, cycle], stacks)
                self._put_under(caller)
                edges, stacks = [], []
            if self.on_move:
                starts_now = [each.start for each in self._active]
                self.on_move(self._offset + cycle, self._steps[target].address, starts_now)
            edges.append(cycle)
            stacks.append(self._active[-1].stack)
        self._charge(numbers, [*edges, len(numbers)], stacks)
        self._offset, self._latest = self._offset + len(numbers), int(numbers[-1])

    def _move(self, source: _Step, target: _Step) -> Stack | None:
        """Returns the caller's stack, if this leaves the outermost function that is known."""
        active = self._active
        if source.return_address:
            stack = self._enter(active[-1].stack, (*source.inner, target.function))
            del active[_DEEPEST:]
            active.append(_Activation(target.start, stack, source.return_address))
            self.calls[target.function] += target.is_entry or target.address != target.start
            return None
        caller = None
        if source.register and target.address == active[-1].return_address:
            del active[self._first_of_tail_calls() :]
            source = self._call_before(target) or source
        elif source.register and self._is_return(source, target):
            source = self._call_before(target) or target
            caller = self._unwind(source, target)
        if active[-1].start != target.start:
            self._jump(source, target)
        return caller

    def _is_return(self, source: _Step, target: _Step) -> bool:
        """Of an indirect jump, which may also be a switch or a tail call through a pointer."""
        if target.is_entry and not self._call_before(target):
            return False
        leaves = source.start != target.start and not target.is_entry
        return source.register == _RA or (leaves and self._call_before(target) is not None)

    def _unwind(self, call: _Step, target: _Step) -> Stack | None:
        """Past several calls at once, as longjmp does; or to a call from before the window."""
        active, returning = self._active, self._first_of_tail_calls()
        outwards = range(returning - 1, -1, -1)
        callees = ((depth, active[depth + 1]) for depth in outwards)
        exact = (d for d, c in callees if c.return_address == target.address and not c.is_tail)
        inside = (depth for depth in outwards if active[depth].start == call.start)
        for depth in itertools.chain(exact, inside):
            del active[depth + 1 :]
            return None
        if self._call_before(target) is None:  # no return after all, but a jump through ra
            return None
        active[:] = [_Activation(call.start, self._enter(0, (call.function,)), None)]
        return call.function, *call.inner

    def _jump(self, source: _Step, target: _Step) -> None:
        """Into another function without a link: a tail call, or assembly that runs on."""
        active = self._active
        self.calls[target.function] += target.is_entry
        stack = self._enter(active[-1].stack, (*source.inner, target.function))
        for depth in range(self._first_of_tail_calls(), len(active)):
            if active[depth].start == target.start:  # a circle of jumps needs no stack
                stack = stack if target.is_entry else active[depth].stack
                active[depth:] = [active[depth]._replace(stack=stack)]
                return
        active.append(_Activation(target.start, stack, active[-1].return_address, is_tail=True))

    def _first_of_tail_calls(self) -> int:
        """The depth of the innermost activation that was really called."""
        depth = len(self._active) - 1
        while self._active[depth].is_tail:
            depth -= 1
        return depth

    def _call_before(self, target: _Step) -> _Step | None:
        return self._by_address.get(self._code_map.call_before(target.address) or 0)

    def _put_under(self, caller: Stack) -> None:
        """All of this window so far was spent in a call from there."""
        so_far, self._in_window, size = self._in_window, Counter(), len(self._steps)
        for key, cycles in so_far.items():
            stack, number = divmod(key, size)
            self._in_window[self._enter(0, caller + self._stacks[stack]) * size + number] += cycles

    def _stack_number(self, below: int, scopes: Stack) -> int:
        stack = entered(self._stacks[below], *scopes)
        if stack not in self._stack_numbers:
            self._stack_numbers[stack] = len(self._stacks)
            self._stacks.append(stack)
        return self._stack_numbers[stack]

    def _charge(self, numbers: Numbers, edges: list[int], stacks: list[int]) -> None:
        """Each of `stacks` holds from one of `edges` to the next."""
        bases = np.repeat(np.array(stacks) * len(self._steps), np.diff(edges))
        keys, cycles = np.unique(bases + numbers[edges[0] : edges[-1]], return_counts=True)
        self._in_window.update(dict(zip(keys.tolist(), cycles.tolist(), strict=True)))

    def _note_first_cycles(self, numbers: Numbers) -> None:
        cycles = np.flatnonzero(self._unseen.take(numbers))
        new, first = np.unique(numbers[cycles], return_index=True)
        self._unseen[new] = False
        for number, cycle in zip(new.tolist(), cycles[first].tolist(), strict=True):
            self.first_cycles[self._steps[number].address] = self._window, self._offset + cycle

    def _note_loops(self, branches: Numbers, heads: Numbers) -> None:
        pairs = (branches.astype(np.int64) * len(self._steps) + heads)[self._is_head[heads]]
        for pair, times in zip(*np.unique(pairs, return_counts=True), strict=True):
            branch, head = divmod(int(pair), len(self._steps))
            self.loops[self._steps[branch].address, self._steps[head].address] += int(times)


def _step(code_map: CodeMap, instruction: Instruction) -> _Step:
    address, jump = instruction.address, code_map.jumps.get(instruction.address)
    function, *inner = (frame.scope for frame in instruction.frames)
    return _Step(
        address,
        code_map.symbol_at(address)[0],
        function,
        tuple(inner),
        code_map.is_entry(address),
        address + code_map.sizes[address] if jump and jump.links else None,
        jump.register if jump else None,
    )
