"""The profiles of two builds, side by side."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, TypeVar

from ibexlab.base.arguments import require
from ibexlab.base.figure import Figure
from ibexlab.base.presentation import Block, Message, Result, Table, Text, Tone, count, number
from ibexlab.measure.profile_result import Cost, Profile
from ibexlab.measure.provenance import Provenance

T = TypeVar("T")


@dataclass(frozen=True)
class Difference:
    name: str
    before: int
    after: int

    @property
    def change(self) -> int:
        return self.after - self.before


def compare_profiles(before: Profile, after: Profile) -> dict[str, list[Difference]]:
    """The cycles of two builds side by side: by function, by class and by cause.

    Args:
        before: The profile to compare with.
        after: The profile whose changes are wanted.
    """
    for name, given in (("before", before), ("after", after)):
        require(name, given, Profile, "what profile() returns")

    return {
        "functions": _paired(_cycles(before.functions), _cycles(after.functions)),
        "classes": _paired(_cycles(before.kinds), _cycles(after.kinds)),
        "causes": _paired(before.total.causes, after.total.causes),
    }


def _cycles(costs: Mapping[str, Cost]) -> dict[str, int]:
    return {name: cost.cycles for name, cost in costs.items()}


def _paired(old: Mapping[str, int], new: Mapping[str, int]) -> list[Difference]:
    rows = [Difference(name, old.get(name, 0), new.get(name, 0)) for name in {**new, **old}]
    return sorted(rows, key=lambda row: -abs(row.change))


@dataclass(frozen=True)
class ProfileComparison(Result):
    """Both profiles must be measured."""

    before: Profile
    after: Profile

    @property
    def provenance(self) -> Provenance:
        return self.after.provenance

    @property
    def verdict(self) -> Message:
        if not self.after.ok:
            return self.after.verdict
        before, after = self.before.total.cycles, self.after.total.cycles
        share = f" ({after / before - 1:+.1%})" if before else ""
        amount = f"{after - before:+,}{share}" if after != before else "No change"
        other = _described(self.before, self.after)
        detail = f"{amount} against the {count(before, 'cycle')} of {other}."
        return Message(Tone.STRONG, self.after.verdict.headline, detail)

    def remarks(self) -> Iterator[Message]:
        if self.before.result.inputs != self.after.result.inputs:
            yield Message(Tone.WARNING, "The two builds ran on different inputs.")
        yield from self.after.remarks()

    def _differences(self) -> dict[str, list[Difference]]:
        macros = _paired(_cycles(self.before.macros), _cycles(self.after.macros))
        return compare_profiles(self.before, self.after) | {"macros": macros}

    def tables(self) -> dict[str, Table]:
        """Those of `after`, with each change, and with the rows that only `before` has."""
        tables = self.after.tables()
        for kind, differences in self._differences().items():
            if (table := tables.get(kind.capitalize())) is None:
                continue
            known = {row[0]: index for index, row in enumerate(table.rows)}
            order, rows = [known.get(each.name) for each in differences], []
            for each, index in zip(differences, order, strict=True):
                gone = [each.name, *[""] * (len(table.headings) - 1)]
                row = gone if index is None else table.rows[index]
                rows.append([*row, number(each.before), change(each.change)])
            places, points = _in_order(table.places, order), _in_order(table.points, order)
            headings = [*table.headings, "other", "change"]
            tables[kind.capitalize()] = Table(headings, rows, places, points)
        return tables | {"Counters": self._counters(tables["Counters"])}

    def figures(self) -> dict[str, Figure]:
        return self.after.figures()

    @property
    def _other(self) -> Profile:
        """`before` at the costs of `after`, so that a change in energy is the program's."""
        return replace(self.before, energy_model=self.after.energy_model)

    def _counters(self, table: Table) -> Table:
        rows, others = [], self._other.quantities
        for row, (shown, now) in zip(table.rows, self.after.quantities.items(), strict=True):
            then, form = others[shown], shown.number_format
            changed = "" if now is None or then is None else change(now - then, form)
            rows.append([*row, number(then, form), changed])
        return Table([*table.headings, "other", "change"], rows)

    def settings(self) -> list[tuple[str, str]]:
        ours = self.after.settings()
        theirs = (row for row in self._other.settings() if row not in ours)
        return [*ours, *((f"other {label}", text) for label, text in theirs)]

    def present(self) -> Iterator[Block]:
        tables = self.tables()
        compared = "Functions", "Macros", "Classes", "Causes", "Counters"
        return self._report(tables[title] for title in compared if title in tables)

    def to_json(self) -> dict[str, Any]:
        differences = self._differences()
        counters, energy = self._other.counters, self._other.energy_nj
        comparison = {
            "cycles": self.before.cycles,
            "counters": counters and counters.to_json(),
            "energy_nj": energy and energy._asdict(),
            "same_inputs": self.before.result.inputs == self.after.result.inputs,
            "provenance": self.before.result.provenance.to_json(),
            **{kind: [asdict(row) for row in rows] for kind, rows in differences.items()},
        }
        return self.after.to_json() | {"verdict": self.verdict, "comparison": comparison}


def _in_order(leads: Sequence[T], order: Sequence[int | None]) -> list[T | None]:
    return [None if index is None or not leads else leads[index] for index in order]


def change(amount: float, form: str = ",") -> Text:
    """A table's cell for a change in something of which less is better."""
    tone = Tone.QUIET if not amount else Tone.BAD if amount > 0 else Tone.GOOD
    return number(amount, f"+{form}" if amount else form, tone)


def _described(found: Profile, other: Profile) -> str:
    """What sets a build apart from the other."""
    built, theirs = found.result.provenance, other.result.provenance
    parts = [built.experiment] * (built.experiment != theirs.experiment)
    parts += [f"{n}={v}" for n, v in built.parameters.items() if theirs.parameters.get(n) != v]
    ours, others = (Counter(each.own_flags or ()) for each in (built, theirs))
    parts += ours - others or [f"no {flag}" for flag in others - ours]
    parts += [f"the core {built.core}"] * (built.core != theirs.core)
    if parts:
        return " ".join(parts)
    return "the same program" if built.image_hash == theirs.image_hash else "other sources"
