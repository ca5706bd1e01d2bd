"""The runs of a timing session, and what compares them."""

from __future__ import annotations

import bisect
import itertools
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ibexlab.base.run_point import RunPoint
from ibexlab.experiment.interface import Inputs
from ibexlab.measure.result import Window
from ibexlab.toolchain.code_map import Instruction


class Group(NamedTuple):
    lengths: tuple[int, ...]
    to_reject: bool


class Trial(NamedTuple):
    """One run."""

    inputs: Inputs
    status: str
    match: bool | None
    cycles: int | None
    windows: tuple[Window, ...]
    path: int | None
    """A hash of every instruction and its duration; None on a board."""
    to_reject: bool = False
    """Whether the reference rejects these inputs."""
    elapsed: int = 0
    """The cycles of the whole run, also outside the windows."""

    @property
    def group(self) -> Group:
        """Lengths are public, and so is a rejection: only runs that agree in both are compared."""
        return Group(tuple(map(len, self.inputs.values())), self.to_reject)

    @property
    def timing(self) -> tuple[int | None, tuple[Window, ...]]:
        return self.cycles, self.windows


class Runs(NamedTuple):
    """Consecutive runs. Those of one kind differ only in their inputs."""

    examples: list[Trial]
    """The first run of each kind, in order."""
    kinds: list[int]
    inputs: Sequence[Inputs]

    def trial(self, row: int) -> Trial:
        return self.examples[self.kinds[row]]._replace(inputs=self.inputs[row])


class Histogram(Counter[int]):
    """How many runs took each number of cycles."""

    @property
    def median(self) -> float:
        values = sorted(self)
        ends = list(itertools.accumulate(self[value] for value in values))
        low, high = (values[bisect.bisect(ends, (ends[-1] - odd) // 2)] for odd in (1, 0))
        return (low + high) / 2 if (low + high) % 2 else (low + high) // 2

    def binned(self, most: int) -> list[tuple[int, int, int]]:
        """Lowest cycles, highest cycles and runs, of at most `most` bins that are not empty."""
        low = min(self)
        width = 1 if len(self) <= most else (max(self) - low) // most + 1
        bins: Counter[int] = Counter()
        for cycles, runs in self.items():
            bins[cycles - (cycles - low) % width] += runs
        return [(start, start + width - 1, runs) for start, runs in sorted(bins.items())]

    def to_json(self) -> dict[str, Any]:
        if not self:
            return {"min": None, "median": None, "max": None, "histogram": []}
        bars = [{"cycles": cycles, "runs": runs} for cycles, runs in sorted(self.items())]
        return {"min": min(self), "median": self.median, "max": max(self), "histogram": bars}


@dataclass(frozen=True)
class Divergence:
    """Two inputs that the program treats differently, and where it starts to."""

    inputs: tuple[Inputs, Inputs]
    cycles: tuple[int | None, int | None]
    instruction: Instruction | None = None
    why: str | None = None
    """branch, jump, division, misaligned access, or earlier branch: one outside the windows."""
    window: str | None = None
    points: tuple[RunPoint | None, RunPoint | None] = (None, None)
    """That instruction in each of the two runs, for the debugger."""

    @classmethod
    def between(cls, first: Trial, second: Trial) -> Divergence:
        return cls((first.inputs, second.inputs), (first.cycles, second.cycles))

    def to_json(self) -> dict[str, Any]:
        unknown = {"file": None, "line": None, "instruction": None}
        return (self.instruction.to_json() if self.instruction else unknown) | {
            "why": self.why,
            "window": self.window,
            "inputs": [{name: value.hex() for name, value in one.items()} for one in self.inputs],
            "cycles": list(self.cycles),
        }
