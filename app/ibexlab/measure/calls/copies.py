"""How often inlined functions and assembler macros run, though nothing calls them.

A copy has run as often as the instruction at which it begins, less the turns of any loop that leads
back there without beginning it anew.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from ibexlab.toolchain.code_map import CodeMap, InlinedFrame, Instruction, Routine
from ibexlab.toolchain.inline_entries import Inlined, inlined_functions


class Copies:
    def __init__(
        self, elf: Path, code_map: CodeMap, instructions: Mapping[int, Instruction]
    ) -> None:
        self._instructions = instructions
        self._expansions = [
            (Routine(name, is_macro=True), addresses)
            for name, addresses in code_map.macros.expansions()
            if addresses.start in instructions
        ]
        self.inlined = frozenset(
            frame.scope
            for each in instructions.values()
            for frame in each.frames[1:]
            if not frame.scope.is_macro
        )
        self._addresses: dict[Routine, list[int]] = defaultdict(list)
        files: dict[Routine, set[Path]] = defaultdict(set)
        for each in instructions.values():
            for scope, place in each.frames:
                if scope in self.inlined and place:
                    self._addresses[scope].append(each.address)
                    files[scope].add(place.file)
        sources = set().union(*files.values())
        marked = inlined_functions(elf, sources) if sources else []
        self._entries = {scope: _entries(scope, files[scope], marked) for scope in self.inlined}

    @property
    def heads(self) -> set[int]:
        """The addresses at which copies begin."""
        starts = {addresses.start for _, addresses in self._expansions}
        return starts.union(*filter(None, self._entries.values()))

    def calls(
        self, executions: Mapping[int, int], loops: Mapping[tuple[int, int], int]
    ) -> dict[Routine, int | None]:
        """An inlined function's include any real calls of it.

        `loops` counts the branches back to `heads`, by their own address and the head's.
        """
        back: dict[int, dict[int, int]] = defaultdict(dict)
        for (branch, head), times in loops.items():
            back[head][branch] = times
        macros: dict[Routine, int] = defaultdict(int)
        for scope, addresses in self._expansions:
            turns = sum(n for branch, n in back[addresses.start].items() if branch in addresses)
            macros[scope] += executions.get(addresses.start, 0) - turns
        found: dict[Routine, int | None] = dict(macros)
        for scope, entries in self._entries.items():
            calls = sum(
                executions.get(head, 0)
                - sum(n for at, n in back[head].items() if not self._begins_anew(scope, at, head))
                for head in entries or ()
            )
            # GCC now and then drops a mark, which shows in that more copies than marks have run.
            copies = {_way_into(scope, self._instructions[at]) for at in self._addresses[scope]}
            marks = sum(head in executions for head in entries or ())
            found[scope] = calls if calls and marks >= len(copies) else None
        return found

    def _begins_anew(self, scope: Routine, branch: int, head: int) -> bool:
        """Whether a loop is the caller's, and holds the copy that is marked at its head."""
        own = _way_into(scope, self._instructions[branch])
        if own is not None and _way_into(scope, self._instructions[head]) in (own, None):
            return False
        return any(head <= address <= branch for address in self._addresses[scope])


def _entries(scope: Routine, files: set[Path], marked: list[Inlined]) -> list[int] | None:
    """Of all the functions of that name, or None unless all are known."""
    named = [
        each
        for each in marked
        if each.file in files
        and re.search(rf"(?:^|[: ]){re.escape(each.name)}(?:$|[(<])", scope.name)
    ]
    if {each.file for each in named} != files or not all(each.entries for each in named):
        return None
    return [address for each in named for address in each.entries or ()]


def _way_into(scope: Routine, instruction: Instruction) -> tuple[InlinedFrame, ...] | None:
    """The calls that lead to the copy of `scope` that an instruction is in, if it is in one."""
    frames = instruction.frames
    depths = (depth for depth in range(len(frames) - 1, -1, -1) if frames[depth].scope == scope)
    return next((frames[:depth] for depth in depths), None)
