"""Where the cycles of a run go. Every counted cycle is charged to exactly one instruction."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from ibexlab.arguments import require
from ibexlab.chip.memory_map import Observation
from ibexlab.errors import CancelledError, InputError, ToolError
from ibexlab.experiment.hexdata import Data
from ibexlab.measure.reports.profile import profile_report
from ibexlab.measure.result import RunResult
from ibexlab.measure.session import Session
from ibexlab.measure.windows import window_index
from ibexlab.presentation import Block, Presentable
from ibexlab.targets.observers import InstructionCounts, instruction_counts
from ibexlab.toolchain.code_map import Instruction

CAUSES = (
    "execute",
    "load or store",
    "taken branch",
    "multiply or divide",
    "fetch stall",
    "misaligned access",
)
_EXECUTE, _MEMORY, _BRANCH, _ARITHMETIC, _FETCH, _MISALIGNED = CAUSES

Key = TypeVar("Key", bound=Hashable)
Line = tuple[Path | None, int | None]


@dataclass
class Cost:
    executions: int = 0
    causes: Counter[str] = field(default_factory=Counter)

    @property
    def cycles(self) -> int:
        return self.causes.total()

    def add(self, other: Cost) -> None:
        self.executions += other.executions
        self.causes += other.causes

    def to_json(self) -> dict[str, int]:
        return {"cycles": self.cycles, "count": self.executions}


@dataclass(frozen=True)
class Profile(Presentable):
    """The cycles of one run, by instruction, and in any grouping of instructions."""

    result: RunResult
    window: str | None
    """The one that is profiled; None for all."""
    instructions: dict[Instruction, Cost] = field(repr=False)
    """In order of address. Empty if the run was not measured."""

    @property
    def total(self) -> Cost:
        return self.by(lambda _: 0).get(0, Cost())

    @property
    def cycles(self) -> int | None:
        return None if self.result.cycles is None else self.total.cycles

    @property
    def functions(self) -> dict[str, Cost]:
        return self.by(lambda instruction: instruction.function)

    @property
    def lines(self) -> dict[Line, Cost]:
        """Library code, which has no source here, is the line (None, None)."""
        return self.by(lambda instruction: (instruction.file, instruction.line))

    @property
    def macro_lines(self) -> dict[tuple[Path, int], Cost]:
        """The same cycles again, by the line in the body of an assembler macro."""
        return {key: cost for key, cost in self.by(lambda i: i.macro).items() if key}

    @property
    def kinds(self) -> dict[str, Cost]:
        return self.by(lambda instruction: instruction.kind)

    @property
    def causes(self) -> dict[str, int]:
        total = self.total.causes
        return {name: total[name] for name in CAUSES}

    @property
    def misaligned(self) -> dict[Instruction, int]:
        counts = ((i, cost.causes[_MISALIGNED]) for i, cost in self.instructions.items())
        return {instruction: count for instruction, count in counts if count}

    def by(self, key: Callable[[Instruction], Key]) -> dict[Key, Cost]:
        """The costs in groups, dearest first."""
        groups: dict[Key, Cost] = defaultdict(Cost)
        for instruction, cost in self.instructions.items():
            groups[key(instruction)].add(cost)
        return dict(sorted(groups.items(), key=lambda group: -group[1].cycles))

    def present(self) -> Iterator[Block]:
        return profile_report(self)

    def to_json(self) -> dict[str, Any]:
        def place(file: Path | None, line: int | None) -> dict[str, Any]:
            return {"file": str(file) if file else None, "line": line}

        bodies: dict[Line, list[dict[str, Any]]] = defaultdict(list)
        for (call, macro), cost in self.by(lambda i: ((i.file, i.line), i.macro)).items():
            if macro:
                bodies[call].append(place(*macro) | cost.to_json())
        run, causes = self.result.to_json(), self.causes
        kept = ["status", "match", "error", "warnings", "not_measured", "windows", "stack_bytes"]
        return {
            "cycles": self.cycles,
            "window": self.window,
            "functions": [{"name": name} | cost.to_json() for name, cost in self.functions.items()],
            "lines": [
                place(*line) | cost.to_json() | {"macro_lines": bodies[line]}
                for line, cost in self.lines.items()
            ],
            "classes": [{"name": name} | cost.to_json() for name, cost in self.kinds.items()],
            "causes": [{"name": name, "cycles": cycles} for name, cycles in causes.items()],
            "instructions": [i.to_json() | cost.to_json() for i, cost in self.instructions.items()],
            "misaligned": causes[_MISALIGNED],
            "misaligned_accesses": [i.to_json() | {"count": n} for i, n in self.misaligned.items()],
            **{key: run[key] for key in kept},
            "provenance": run["provenance"],
        }


def profile(
    session: Session,
    input: Data | None = None,
    *,
    fields: Mapping[str, Data] | None = None,
    window: str | None = None,
) -> Profile:
    """Run once in the simulator, and charge the cycles of one window, or of all."""
    if session.program.elf is None:
        cause = "VMEM images alone have no functions or lines to profile."
        raise InputError(cause, "Give the sources or the ELF.")
    inputs = session.program.interface.complete(input, fields)
    runner = session.runner()
    with session.target.observing(Observation.PROFILE) as observed:
        result = session.check(next(runner.run([inputs], session.progress)))
        counts = list(instruction_counts(observed()))
    if result.status == "stopped":
        raise CancelledError(result.error.cause if result.error else "Stopped.")
    if result.cycles is None:
        return Profile(result, window, {})

    timed = result.cycles
    if window is not None:
        index = window_index(result, window)
        window, timed = result.windows[index].name, result.windows[index].cycles
        counts = [count for count in counts if count.window == index]
    instructions = session.code_map.instructions(count.address for count in counts)
    costs = {instruction: Cost() for instruction in instructions.values()}
    for count in counts:
        instruction = instructions[count.address]
        costs[instruction].add(_cost(count, instruction.kind))
    found = Profile(result, window, costs)
    if found.cycles != timed:
        cause = f"The profile has {found.cycles:,} cycles, but the timer counted {timed:,}."
        raise ToolError(cause, "This is a fault in Ibex Lab: please report it.")
    return found


def _cost(count: InstructionCounts, kind: str) -> Cost:
    """An instruction's first cycle is execution; its kind says what the others were for."""
    more = count.busy - count.executions
    causes = Counter({_EXECUTE: count.executions, _FETCH: count.waiting})
    if count.accesses:
        causes[_MISALIGNED] = count.accesses - count.executions
        causes[_MEMORY] = more - causes[_MISALIGNED]
    elif kind in ("mul", "div"):
        causes[_ARITHMETIC] = more
    elif kind in ("branch", "jump"):
        # A taken branch always waits a cycle for its target, while a jump hides that in its second.
        refill = min(more, count.waiting) if kind == "branch" else 0
        causes[_BRANCH] = more + refill
        causes[_FETCH] -= refill
    else:
        causes[_EXECUTE] += more
    return Cost(count.executions, causes)


@dataclass(frozen=True)
class Difference:
    name: str
    before: int
    after: int

    @property
    def change(self) -> int:
        return self.after - self.before


def compare_profiles(before: Profile, after: Profile) -> dict[str, list[Difference]]:
    """The cycles of two builds side by side: by function, by class and by cause."""
    for name, given in (("before", before), ("after", after)):
        require(name, given, Profile, "what profile() returns")

    def cycles(costs: Mapping[str, Cost]) -> dict[str, int]:
        return {name: cost.cycles for name, cost in costs.items()}

    def paired(old: Mapping[str, int], new: Mapping[str, int]) -> list[Difference]:
        names: Iterable[str] = dict.fromkeys([*new, *old])
        rows = [Difference(name, old.get(name, 0), new.get(name, 0)) for name in names]
        return sorted(rows, key=lambda row: -abs(row.change))

    return {
        "functions": paired(cycles(before.functions), cycles(after.functions)),
        "classes": paired(cycles(before.kinds), cycles(after.kinds)),
        "causes": paired(before.total.causes, after.total.causes),
    }
