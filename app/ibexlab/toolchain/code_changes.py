"""Which instructions of a function differ between two builds.

Code that has only moved is the same: a jump counts by where it leads, and not by the address.
"""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ibexlab.toolchain.code_map import Instruction

_TARGET = re.compile(r"\b([0-9a-f]{6,8}) <(.+?)(\+0x[0-9a-f]+)?>$")
_OFFSET = re.compile(r"(?<=[ ,])-?\d+(?=\(\w+\)$|$)")
_LONGEST_EXACT = 1500  # beyond which the shortest difference could take seconds to find


class Pair(NamedTuple):
    """Both, for an instruction that has stayed; else the one that has gone, or has come."""

    before: Instruction | None
    after: Instruction | None

    @property
    def sign(self) -> str:
        return "+" if self.before is None else "-" if self.after is None else ""


def align(before: Sequence[Instruction], after: Sequence[Instruction]) -> list[Pair]:
    """All the instructions of both, in order."""
    common = {each.short_text for each in before} & {each.short_text for each in after}
    kept = dict(_matches(_meanings(before, common), _meanings(after, common)))
    moved = {before[old].address: after[new].address for old, new in kept.items()}
    staying = set(moved.values())

    def leads_elsewhere(old: Instruction, new: Instruction) -> bool:
        then, now = _target(old), _target(new)
        return then in moved and now in staying and moved[then] != now

    pairs, done = [], 0
    for index, old in enumerate(before):
        if (new := kept.get(index)) is None or leads_elsewhere(old, after[new]):
            pairs.append(Pair(old, None))
        else:
            pairs += [*(Pair(None, each) for each in after[done:new]), Pair(old, after[new])]
            done = new + 1
    return pairs + [Pair(None, each) for each in after[done:]]


def _matches(before: list[str], after: list[str]) -> Iterator[tuple[int, int]]:
    start = _alike(before, after)
    end = _alike(before[start:][::-1], after[start:][::-1])
    old, new = before[start : len(before) - end], after[start : len(after) - end]
    matcher = difflib.SequenceMatcher(None, old, new, autojunk=len(new) > _LONGEST_EXACT)
    blocks = [(start + a, start + b, size) for a, b, size in matcher.get_matching_blocks()]
    for a, b, size in (0, 0, start), *blocks, (len(before) - end, len(after) - end, end):
        yield from zip(range(a, a + size), range(b, b + size), strict=True)


def _alike(first: list[str], second: list[str]) -> int:
    """How many they begin with in common."""
    unlike = (at for at, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(unlike, min(len(first), len(second)))


def _target(instruction: Instruction) -> int:
    """Of a branch or direct jump, and else 0."""
    found = instruction.kind in ("branch", "jump") and _TARGET.search(instruction.text)
    return int(found[1], 16) if found else 0


def _meanings(function: Sequence[Instruction], common: set[str]) -> list[str]:
    """The texts, without what changes when code or data moves. Both builds have `common`."""
    inside = {each.address for each in function}

    def meaning(each: Instruction) -> str:
        text, _, comment = each.text.partition(" # ")
        if _target(each) in inside and not comment:
            return _TARGET.sub("", text)
        # The disassembler also comments on constants, with whichever symbol lies near.
        if text not in common and (symbol := _TARGET.search(comment)) and not symbol[3]:
            return _OFFSET.sub("", text) + symbol[2]
        return _TARGET.sub(r"\2\3", text)

    return list(map(meaning, function))
