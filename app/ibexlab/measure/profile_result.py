"""A profile as a result: its costs by function, line and cause, and how they are shown."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

from ibexlab.base.figure import Axis, Figure
from ibexlab.base.presentation import (
    Block,
    Facts,
    Message,
    Place,
    Result,
    Table,
    Text,
    Tone,
    count,
    number,
    place_json,
)
from ibexlab.base.run_point import RunPoint
from ibexlab.measure.calls.tree import CallTree
from ibexlab.measure.energy import (
    COUNTERS,
    ENERGIES,
    Counters,
    Energy,
    EnergyModel,
    Quantity,
)
from ibexlab.measure.provenance import Provenance
from ibexlab.measure.result import RunResult
from ibexlab.toolchain.code_map import Instruction, Routine

LINES_SHOWN = 15
FLAME_GRAPH = "Flame graph"
_LEAST_SHARE_PRINTED = 0.01
CAUSES = (
    "execute",
    "load or store",
    "taken branch",
    "multiply or divide",
    "fetch stall",
    "misaligned access",
)
EXECUTE, MEMORY, BRANCH, ARITHMETIC, FETCH, MISALIGNED = CAUSES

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

    def to_json(self) -> dict[str, Any]:
        return {"cycles": self.cycles, "count": self.executions}


@dataclass
class CallCost(Cost):
    """Of a function or a macro. `cycles` are those of its own instructions."""

    calls: int | None = 0
    """In the window. None for an inlined function whose copies the compiler has not marked."""
    inclusive_cycles: int = 0
    """With all that it calls, or that is inlined into it."""
    inlined: bool = False
    place: Place | None = None

    def to_json(self) -> dict[str, Any]:
        calls = {"calls": self.calls, "inclusive_cycles": self.inclusive_cycles}
        place = place_json(*self.place or (None, None))
        return super().to_json() | calls | {"inlined": self.inlined} | place


@dataclass(frozen=True)
class Profile(Result):
    """The cycles of one run, by instruction, and in any grouping of instructions."""

    result: RunResult
    window: str | None
    """The one that is profiled; None for all."""
    instructions: dict[Instruction, Cost] = field(repr=False)
    """In order of address. Empty if the run was not measured."""
    energy_model: EnergyModel = field(default=EnergyModel(), kw_only=True)
    call_tree: CallTree = field(default_factory=CallTree, kw_only=True, repr=False)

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
    def functions(self) -> dict[str, CallCost]:
        """Dearest first, by their own cycles. One that only calls others may have none."""
        return self._with_calls(self.by(lambda each: Routine(each.function)), macros=False)

    @property
    def macros(self) -> dict[str, CallCost]:
        """The assembler's. An instruction is the innermost macro's own."""
        return self._with_calls(self.by(lambda each: each.frames[-1].scope), macros=True)

    def _with_calls(self, own: dict[Routine, Cost], *, macros: bool) -> dict[str, CallCost]:
        tree = self.call_tree
        inclusive = tree.inclusive_cycles()
        return {
            scope.name: CallCost(
                **vars(own.get(scope, Cost())),
                calls=tree.calls.get(scope, 0),
                inclusive_cycles=inclusive[scope],
                inlined=scope in tree.inlined,
                place=tree.places.get(scope),
            )
            for scope in {**own, **dict(inclusive.most_common())}
            if scope.is_macro == macros
        }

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
        counts = ((i, cost.causes[MISALIGNED]) for i, cost in self.instructions.items())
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

    def point(self, instruction: Instruction | None) -> RunPoint | None:
        """Where the debugger finds the first execution of an `instruction` in the window."""
        if instruction is None or instruction.address not in self.call_tree.first_cycles:
            return None
        window, cycle = self.call_tree.first_cycles[instruction.address]
        return replace(self.result.point(cycle), window=window)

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
        """A row of functions or of lines leads to the dearest instruction in it.

        In the debugger, a row leads to its first cycle.
        """
        if self.cycles is None:
            return {}
        total = self.cycles or 1
        rising = sorted(self.instructions, key=lambda each: self.instructions[each].cycles)
        first = self.call_tree.first_cycles
        latest_first = sorted(rising, key=lambda each: first.get(each.address, ()), reverse=True)
        earliest = {frame.scope: each for each in latest_first for frame in each.frames}

        def share(cycles: int) -> list[object]:
            return [number(cycles), number(cycles / total, ".1%")]

        def table(heading: str, key: Callable[[Instruction], tuple[object, ...]]) -> Table:
            costs, dearest = self.by(key), {key(each): each.source for each in rising}
            starts = {key(each): each for each in latest_first}
            return Table(
                [heading, "instructions", "cycles", "share"],
                [[k[0], number(c.executions), *share(c.cycles)] for k, c in costs.items()],
                [dearest[k] for k in costs],
                [self.point(starts[k]) for k in costs],
            )

        def with_calls(costs: dict[str, CallCost], *, macros: bool) -> Table:
            dearest = {} if macros else {each.function: each.source for each in rising}
            heading = "macro" if macros else "function"
            return Table(
                [heading, "calls", "cycles", "share", "inclusive", "instructions"],
                [
                    [
                        name,
                        Text("?", Tone.QUIET) if cost.calls is None else number(cost.calls),
                        *share(cost.cycles),
                        number(cost.inclusive_cycles),
                        number(cost.executions),
                    ]
                    for name, cost in costs.items()
                ],
                [dearest.get(name) or cost.place for name, cost in costs.items()],
                [self.point(earliest.get(Routine(name, macros))) for name in costs],
            )

        macros = self.macros
        causes = [[name, *share(cycles)] for name, cycles in self.causes.items()]
        counters = [[q.heading, number(n, q.number_format)] for q, n in self.quantities.items()]
        tables = {
            "Functions": with_calls(self.functions, macros=False),
            **({"Macros": with_calls(macros, macros=True)} if macros else {}),
            # With the file, since two may have one name.
            "Lines": table("line", lambda each: (each.source_line, each.file, each.macro)),
            "Classes": replace(table("class", lambda each: (each.kind,)), places=()),
            "Causes": Table(["cause", "cycles", "share"], causes),
            "Counters": Table(["counter", "value"], counters),
        }
        if misaligned := self.misaligned:
            rows = [[number(n), each.text, each.place] for each, n in misaligned.items()]
            places = [each.source for each in misaligned]
            points = [*map(self.point, misaligned)]
            headings = ["misaligned", "instruction", "place"]
            tables["Misaligned"] = Table(headings, rows, places, points)
        return tables

    def figures(self) -> dict[str, Figure]:
        if not (flames := self.call_tree.flames()):
            return {}
        figure = Figure(
            "flame-graph",
            Axis("", "cycles"),
            Axis("Depth", ""),
            (),
            caption=f"Cycles of {self.window or 'all windows'}, by call stack",
            hint="Click for the source",
            title=self.provenance.experiment,
            flames=flames,
        )
        return self.annotated({FLAME_GRAPH: figure})

    def settings(self) -> list[tuple[str, str]]:
        return [*self.result.settings(), ("energy", str(self.energy_model))]

    def present(self, lines: int = LINES_SHOWN) -> Iterator[Block]:
        """The report, with the costliest `lines` of the source."""
        tables: list[Table | Facts] = []
        for title, table in self.tables().items():
            if title == "Lines":
                tables += [*self._flame_table(), replace(table, rows=table.rows[:lines])]
                if point := next(iter(table.points), None):
                    tables.append(Facts([("debug the first", point)]))
            else:
                tables.append(table)
        return self._report(tables)

    def _flame_table(self) -> Iterator[Table]:
        """The flame graph for a terminal, without its slivers. A single frame would say nothing."""
        total, frames = self.total.cycles, self.call_tree.flames()
        rows = [
            ["· " * f.depth + f.title, number(f.cycles), number(f.cycles / total, ".1%")]
            for f in frames
            if f.cycles >= _LEAST_SHARE_PRINTED * total
        ]
        if len(rows) > 1:
            yield Table(["call stack", "inclusive", "share"], rows)

    def to_json(self) -> dict[str, Any]:
        def spent(counters: Counters | None) -> dict[str, Any]:
            return {
                "counters": counters and counters.to_json(),
                "energy_nj": counters and self.energy_model.estimate(counters)._asdict(),
            }

        bodies: dict[Line, list[dict[str, Any]]] = defaultdict(list)
        for (call, macro), cost in self.by(lambda i: ((i.file, i.line), i.macro)).items():
            if macro:
                bodies[call].append(place_json(*macro) | cost.to_json())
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
            "macros": [{"name": name} | cost.to_json() for name, cost in self.macros.items()],
            "flame_graph": [frame.to_json() for frame in self.call_tree.flames()],
            "lines": [
                place_json(*line) | cost.to_json() | {"macro_lines": bodies[line]}
                for line, cost in self.lines.items()
            ],
            "classes": [{"name": name} | cost.to_json() for name, cost in self.kinds.items()],
            "causes": [{"name": name, "cycles": cycles} for name, cycles in causes.items()],
            "instructions": [i.to_json() | cost.to_json() for i, cost in self.instructions.items()],
            "misaligned": causes[MISALIGNED],
            "misaligned_accesses": [i.to_json() | {"count": n} for i, n in self.misaligned.items()],
            **{key: run[key] for key in kept},
            "provenance": run["provenance"],
        }
