"""What following the secrets has found, in terms of the source."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from ibexlab.base.presentation import Place, place_json
from ibexlab.base.run_point import RunPoint
from ibexlab.targets.taint import GAP, Site, Use
from ibexlab.toolchain.code_map import CodeMap, Instruction


class Reached(NamedTuple):
    """A site as it was in the first run that had it, and its count in all runs."""

    site: Site
    point: RunPoint
    secret: str
    times: int


@dataclass(frozen=True)
class TaintFinding:
    """A line at which secrets are used in one way. All its instructions count as one finding."""

    use: Use
    instruction: Instruction
    """The first of them to be reached."""
    place: Place | None
    """Its line. For a library's code, the line that called it."""
    count: int
    """How often they were executed with a secret, in all runs."""
    secret: str
    path: tuple[Instruction, ...]
    """One instruction for each line by which `secret` came here, the first time."""
    path_is_whole: bool
    """If not, its start lay too far back."""
    point: RunPoint
    accepted: str | None
    """The manifest's reason."""

    @property
    def kind(self) -> str:
        return "division" if self.use is Use.ZERO_DIVISOR else self.use.name.lower()

    @property
    def leaks_here(self) -> bool:
        return self.use.leaks_here

    def to_json(self) -> dict[str, Any]:
        return self.instruction.to_json() | {
            "kind": self.kind,
            "leaks_here": self.leaks_here,
            **place_json(*self.place or (None, None)),
            "count": self.count,
            "secret": self.secret,
            "path": [step.to_json() for step in self.path],
            "path_is_whole": self.path_is_whole,
            "reason": self.accepted,
            "inputs": {name: value.hex() for name, value in self.point.inputs.items()},
            "run_seed": f"{self.point.run_seed:016x}",
            "cycle": self.point.cycle,
        }


class NeverRan(NamedTuple):
    """The lines of one function that have an instruction which no run executed."""

    function: str
    file: Path
    lines: tuple[int, ...]

    def to_json(self) -> dict[str, Any]:
        place = place_json(self.file, self.lines[0])
        return {"function": self.function, **place, "lines": list(self.lines)}


def findings_of(
    reached: Iterable[Reached],
    code_map: CodeMap,
    code: Mapping[int, Instruction],
    accepted: Mapping[str, str],
) -> list[TaintFinding]:
    """Those that leak here come first."""
    found: dict[object, TaintFinding] = {}
    for site, point, secret, times in reached:
        instruction = code[site.address]
        calls = (code_map.call_before(address) for address in reversed(site.return_addresses))
        chain = itertools.chain([instruction], (code[call] for call in calls if call))
        place = next((each.source for each in chain if each.source), None)
        key = site.use, instruction.function, place or site.address, instruction.macro
        if key in found:
            found[key] = replace(found[key], count=found[key].count + times)
            continue
        path = _by_line([code[address] for address in site.path if address != GAP])
        is_whole, reason = site.path[0] != GAP, accepted.get(instruction.function)
        found[key] = TaintFinding(
            site.use, instruction, place, times, secret, path, is_whole, point, reason
        )
    return sorted(found.values(), key=lambda finding: not finding.leaks_here)


def _by_line(path: Sequence[Instruction]) -> tuple[Instruction, ...]:
    runs = itertools.groupby(path, lambda step: (step.source or step.function, step.macro))
    return tuple([*steps][-1] for _, steps in runs)


def never_ran(instructions: Iterable[Instruction]) -> Iterator[NeverRan]:
    """Without libraries, padding, and data among the code."""
    lines: dict[tuple[str, Path], set[int]] = {}
    for each in instructions:
        if each.file and each.line and not each.text.startswith((".", "nop", "unimp")):
            lines.setdefault((each.function, each.file), set()).add(each.line)
    return (NeverRan(*where, tuple(sorted(numbers))) for where, numbers in lines.items())
