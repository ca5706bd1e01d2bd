"""The cycles of a run by call stack, and what follows from them."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from ibexlab.base.figure import FlameFrame
from ibexlab.base.presentation import Place
from ibexlab.toolchain.code_map import Routine

Stack = tuple[Routine, ...]
"""From the outermost function inwards."""


def entered(stack: Stack, *scopes: Routine) -> Stack:
    """`stack` with `scopes` on top. Recursion is folded, but no scope is ever lost from a stack."""
    for scope in scopes:
        members = {*stack, scope}
        ends = (depth + 1 for depth, each in enumerate(stack) if each == scope)
        end = next((end for end in ends if members == set(stack[:end])), None)
        stack = stack[:end] if end else (*stack, scope)
    return stack


@dataclass(frozen=True)
class CallTree:
    stacks: Mapping[Stack, int] = field(default_factory=dict)
    """The cycles that were spent with exactly this stack."""
    calls: Mapping[Routine, int | None] = field(default_factory=dict)
    """None for an inlined function whose calls cannot be counted."""
    inlined: frozenset[Routine] = frozenset()
    """The functions of which an inlined copy has run."""
    places: Mapping[Routine, Place] = field(default_factory=dict)
    first_cycles: Mapping[int, tuple[int, int]] = field(default_factory=dict)
    """By address: the window in which it first ran, from 0, and the cycle within that window."""

    def inclusive_cycles(self) -> Counter[Routine]:
        """With all that a scope calls. A cycle counts once, however deep the recursion."""
        totals: Counter[Routine] = Counter()
        for stack, cycles in self.stacks.items():
            totals.update(dict.fromkeys(stack, cycles))
        return totals

    def flames(self) -> list[FlameFrame]:
        """Each frame is followed by those that it calls, dearest first."""
        totals: dict[Stack, Counter[Routine]] = defaultdict(Counter)
        for stack, cycles in self.stacks.items():
            for depth, scope in enumerate(stack):
                totals[stack[:depth]][scope] += cycles
        frames = []
        waiting: list[tuple[Stack, int]] = [((), 0)]
        while waiting:
            stack, start = waiting.pop()
            if stack:
                scope = stack[-1]
                cycles, own = totals[stack[:-1]][scope], self.stacks.get(stack, 0)
                where = self.places.get(scope, (None, None))
                frames.append(FlameFrame(*scope, len(stack) - 1, start, cycles, own, *where))
            callees = []
            for scope, cycles in sorted(totals[stack].items(), key=lambda c: (-c[1], c[0])):
                callees.append(((*stack, scope), start))
                start += cycles
            waiting += reversed(callees)
        return frames
