"""Where the cycles of a run go. Every counted cycle is charged to exactly one instruction."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any, TypeVar

from ibexlab.base.errors import CancelledError, InputError, ToolError
from ibexlab.base.options import Option, checked
from ibexlab.base.presentation import Block, Message, Result, Table, Tone, count, number
from ibexlab.chip.memory_map import Observation
from ibexlab.measure.energy import (
    COUNTERS,
    ENERGIES,
    Counters,
    Energy,
    EnergyCosts,
    EnergyModel,
    Quantity,
)
from ibexlab.measure.options import Fields, Input
from ibexlab.measure.provenance import Provenance
from ibexlab.measure.result import RunResult
from ibexlab.measure.session import Session
from ibexlab.measure.windows import noting_part_seen, window_index
from ibexlab.targets.observers import InstructionCounts, instruction_counts
from ibexlab.toolchain.code_map import LOADS, STORES, Instruction

LINES_SHOWN = 15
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
    parts: list[Counters] = field(default_factory=list, repr=False)
    """Added up only on demand, since most groupings need only cycles."""

    @property
    def cycles(self) -> int:
        return self.causes.total()

    @property
    def counters(self) -> Counters:
        return Counters.total(self.parts)

    def add(self, other: Cost) -> None:
        self.executions += other.executions
        self.causes += other.causes
        self.parts += other.parts

    def to_json(self) -> dict[str, int]:
        return {"cycles": self.cycles, "count": self.executions}


@dataclass(frozen=True)
class Profile(Result):
    """The cycles of one run, by instruction, and in any grouping of instructions."""

    result: RunResult
    window: str | None
    """The one that is profiled; None for all."""
    instructions: dict[Instruction, Cost] = field(repr=False)
    """In order of address. Empty if the run was not measured."""
    energy_model: EnergyModel = field(default=EnergyModel(), kw_only=True)

    @property
    def provenance(self) -> Provenance:
        return self.result.provenance

    @property
    def total(self) -> Cost:
        return self.by(lambda _: 0).get(0, Cost())

    @property
    def cycles(self) -> int | None:
        return None if self.result.cycles is None else self.total.cycles

    @property
    def counters(self) -> Counters | None:
        """Instructions, and bytes fetched, loaded and stored. None if the run was not measured."""
        if self.result.cycles is None:
            return None
        return Counters.total(part for cost in self.instructions.values() for part in cost.parts)

    @property
    def energy_nj(self) -> Energy | None:
        """An estimate. None if the run was not measured."""
        counters = self.counters
        return None if counters is None else self.energy_model.estimate(counters)

    @property
    def quantities(self) -> dict[Quantity, float | None]:
        """The counters and the energies, as they are shown."""
        counters, energy = self.counters, self.energy_nj
        return {
            shown: getattr(source, key, None)
            for source, names in ((counters, COUNTERS), (energy, ENERGIES))
            for key, shown in names.items()
        }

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
        return {instruction: cycles for instruction, cycles in counts if cycles}

    def by(self, key: Callable[[Instruction], Key]) -> dict[Key, Cost]:
        """The costs in groups, dearest first.

        Args:
            key: Gives the group of an instruction.
        """
        groups: dict[Key, Cost] = defaultdict(Cost)
        for instruction, cost in self.instructions.items():
            groups[key(instruction)].add(cost)
        return dict(sorted(groups.items(), key=lambda group: -group[1].cycles))

    @property
    def ok(self) -> bool:
        """A program that is wrong may be as fast as it likes, so its profile is not ok."""
        return self.result.passed and self.cycles is not None

    @property
    def verdict(self) -> Message:
        result = self.result
        if not result.passed:
            return result.verdict
        if self.cycles is None:
            return Message(Tone.WARNING, f"Not measured: {result.not_measured}.")
        facts = [count(self.total.executions, "instruction")]
        if result.stack_bytes is not None:
            facts.append(f"peak stack {count(result.stack_bytes, 'byte')}")
        headline = f"{count(self.cycles, 'cycle')} in {self.window or 'all windows'}, simulated."
        return Message(Tone.STRONG, headline, f"{', '.join(facts)}.")

    def remarks(self) -> Iterator[Message]:
        yield from self.result.remarks()
        if self.instructions and not any(instruction.file for instruction in self.instructions):
            why = "the code is a library's, was built without -g, or its sources have moved"
            yield Message(Tone.WARNING, f"There are no source lines: {why}.")

    def tables(self) -> dict[str, Table]:
        """A row of functions or of lines leads to the dearest instruction in it."""
        if self.cycles is None:
            return {}
        total = self.cycles or 1
        rising = sorted(self.instructions, key=lambda each: self.instructions[each].cycles)

        def share(cycles: int) -> list[object]:
            return [number(cycles), number(cycles / total, ".1%")]

        def table(heading: str, key: Callable[[Instruction], tuple[object, ...]]) -> Table:
            costs, dearest = self.by(key), {key(each): each.source for each in rising}
            rows = [[k[0], number(c.executions), *share(c.cycles)] for k, c in costs.items()]
            return Table(
                [heading, "instructions", "cycles", "share"], rows, [*map(dearest.get, costs)]
            )

        causes = [[name, *share(cycles)] for name, cycles in self.causes.items()]
        counters = [[q.heading, number(n, q.number_format)] for q, n in self.quantities.items()]
        tables = {
            "Functions": table("function", lambda each: (each.function,)),
            # With the file, since two may have one name.
            "Lines": table("line", lambda each: (each.source_line, each.file, each.macro)),
            "Classes": replace(table("class", lambda each: (each.kind,)), places=()),
            "Causes": Table(["cause", "cycles", "share"], causes),
            "Counters": Table(["counter", "value"], counters),
        }
        if misaligned := self.misaligned:
            rows = [[number(n), each.text, each.place] for each, n in misaligned.items()]
            places = [each.source for each in misaligned]
            tables["Misaligned"] = Table(["misaligned", "instruction", "place"], rows, places)
        return tables

    def settings(self) -> list[tuple[str, str]]:
        return [*self.result.settings(), ("energy", str(self.energy_model))]

    def present(self, lines: int = LINES_SHOWN) -> Iterator[Block]:
        """The report, with the costliest `lines` of the source."""
        return self._report(
            replace(table, rows=table.rows[:lines]) if title == "Lines" else table
            for title, table in self.tables().items()
        )

    def to_json(self) -> dict[str, Any]:
        def place(file: Path | None, line: int | None) -> dict[str, Any]:
            return {"file": str(file) if file else None, "line": line}

        def spent(counters: Counters | None) -> dict[str, Any]:
            return {
                "counters": counters and counters.to_json(),
                "energy_nj": counters and self.energy_model.estimate(counters)._asdict(),
            }

        bodies: dict[Line, list[dict[str, Any]]] = defaultdict(list)
        for (call, macro), cost in self.by(lambda i: ((i.file, i.line), i.macro)).items():
            if macro:
                bodies[call].append(place(*macro) | cost.to_json())
        run, causes = self.result.to_json(), self.causes
        kept = ["status", "match", "error", "warnings", "not_measured", "windows", "stack_bytes"]
        return {
            "verdict": self.verdict,
            "cycles": self.cycles,
            "window": self.window,
            **spent(self.counters),
            "energy_model": self.energy_model.to_json(),
            "functions": [
                {"name": name} | cost.to_json() | spent(cost.counters)
                for name, cost in self.functions.items()
            ],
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


@checked
def profile(
    session: Session,
    input: Input = None,
    *,
    fields: Fields = None,
    window: Annotated[
        str | int | None, Option("One window, by name or number.", empty="all")
    ] = None,
    energy: EnergyCosts = None,
) -> Profile:
    """Run once in the simulator, and charge the cycles of one window, or of all."""
    model = EnergyModel.of(energy)
    if session.program.elf is None:
        cause = "VMEM images alone have no functions or lines to profile."
        raise InputError(cause, "Give the sources or the ELF.")
    inputs = session.inputs(input, fields)
    runner = session.runner()
    with session.target.observing(Observation.PROFILE) as observed:
        result = session.check(next(runner.run([inputs], session.progress)))
        counts = list(instruction_counts(observed()))
    if result.status == "stopped":
        raise CancelledError(result.error.cause if result.error else "Stopped.")
    if result.cycles is None:
        return Profile(result, None if window is None else str(window), {}, energy_model=model)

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
    found = Profile(result, name, costs, energy_model=model)
    if found.cycles != timed:
        cause = f"The profile has {found.cycles:,} cycles, but the timer counted {timed:,}."
        raise ToolError(cause, "This is a fault in Ibex Lab: please report it.")
    return found


def _cost(each: InstructionCounts, kind: str) -> Cost:
    """An instruction's first cycle is execution; its kind says what the others were for."""
    more = each.busy - each.executions
    causes = Counter({_EXECUTE: each.executions, _FETCH: each.waiting})
    if each.accesses and kind not in (*LOADS, *STORES):  # a vector's takes a cycle for each
        causes[_MEMORY] = more
    elif each.accesses:
        causes[_MISALIGNED] = each.accesses - each.executions
        causes[_MEMORY] = more - causes[_MISALIGNED]
    elif kind in ("mul", "div"):
        causes[_ARITHMETIC] = more
    elif kind in ("branch", "jump"):
        # A taken branch always waits a cycle for its target, while a jump hides that in its second.
        refill = min(more, each.waiting) if kind == "branch" else 0
        causes[_BRANCH] = more + refill
        causes[_FETCH] -= refill
    else:
        causes[_EXECUTE] += more
    return Cost(each.executions, causes, [Counters.of(each)])
