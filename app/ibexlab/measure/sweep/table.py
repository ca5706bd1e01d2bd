"""A sweep as columns and cells, which every view and export shows alike."""

from __future__ import annotations

import shlex
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ibexlab.base.presentation import Text, Tone, number
from ibexlab.chip.core import MEMORY_OPTIONS
from ibexlab.chip.extensions import COPROCESSORS
from ibexlab.measure.energy import EnergyModel
from ibexlab.measure.provenance import Provenance, given_facts
from ibexlab.measure.sweep.columns import COUNTS, GROUPS, OBSERVED, WINDOWS
from ibexlab.measure.sweep.measurement import Measurement
from ibexlab.measure.sweep.row import Row, Rows

Value = str | int | float | None

CELLS_NAMED = 3
"""In one note or remark. The others are counted."""

_STATUS_TONES = {"ok": Tone.GOOD, "unverified": Tone.WARNING}
_NO_COUNTERS = (
    "A board cannot be watched cycle by cycle, so there are no counters and no energy. "
    "The target sim gives them."
)


@dataclass(frozen=True)
class Column:
    heading: str
    value: Callable[[Row], Value]
    number_format: str = ""
    """Empty for a column of text."""

    def cell(self, row: Row) -> Text:
        value = self.value(row)
        if not isinstance(value, str):
            return number(value, self.number_format)
        tone = _STATUS_TONES.get(value, Tone.BAD) if self.value is status else Tone.PLAIN
        return Text(value, tone)


def title(result: Rows) -> str:
    plan = result.matrix.plan
    return ": ".join(part for part in (plan.name, plan.description) if part)


def measured_name(result: Rows) -> str:
    """What the counts per block and per byte, and the change, are of."""
    timed = [row.measurement for row in result.rows if row.measurement.status == "ok"]
    windows = dict.fromkeys(found.window or "all windows" for found in timed)
    return " or ".join(windows) or "all windows"


def status(row: Row) -> str:
    found = row.measurement
    return "unverified" if found.status == "ok" and not found.verified else found.status


def columns(result: Rows, wanted: Sequence[str] = ()) -> list[Column]:
    """Those of the `wanted` columns that have something to show; by default, of the plan's."""

    def axis(name: str) -> Column:
        return Column(name, lambda row: row.cell.coordinates[name])

    def window(name: str) -> Column:
        def cycles(row: Row) -> int | None:
            return next((w["cycles"] for w in row.measurement.windows if w["name"] == name), None)

        return Column(f"{name} window" if name in ("status", "cycles") else name, cycles, ",")

    names = dict.fromkeys(w["name"] for row in result.rows for w in row.measurement.windows)
    counts: list[Column] = []
    for name in wanted or result.matrix.plan.shown:
        if name != WINDOWS:
            counts.append(Column(*COUNTS[name]))
        elif len(names) > 1:
            counts += map(window, names)
    filled = [c for c in counts if any(c.value(row) is not None for row in result.rows)]
    ran_on = [Column("ran on", lambda row: row.core_used)]
    extended = any(row.on_another_core for row in result.rows)
    return [*map(axis, result.matrix.axes), *ran_on * extended, Column("status", status), *filled]


def _legend(result: Rows) -> list[str]:
    """What the numbers are. It holds for a sweep that is under way, too."""
    if not result.origins:
        return []
    kind = "simulated" if result.origins[0]["simulated"] else "measured"
    headings = [column.heading for column in columns(result) if column.number_format]
    derived: list[str] = [
        name for name in ("per block", "per byte", "change (%)") if name in headings
    ]
    observed = not OBSERVED.isdisjoint(result.matrix.plan.shown)
    counted = any(row.measurement.counters for row in result.rows)
    derived += ["counted cycles"] * ("counted cycles" in headings)
    derived += ["counters"] * (observed and counted)
    unwatched = observed and not counted and any(r.measurement.status == "ok" for r in result.rows)
    blank = [_NO_COUNTERS] * unwatched
    if not derived:
        return [f"Cycles, {kind}.", *blank]
    *others, last = (name.removesuffix(" (%)") for name in derived)
    subject = (
        f"{', '.join(others)} and {last} are"
        if others
        else f"{last} {'are' if last.endswith('s') else 'is'}"
    )
    return [f"Cycles, {kind}. {subject.capitalize()} of {measured_name(result)}.", *blank]


def explanation(result: Rows) -> list[str]:
    """What the numbers are, and what each cell was compared with."""
    return [*_legend(result), *_evidence(result), *_unused_extensions(result)]


def notes(result: Rows) -> list[str]:
    """What a reader of the table must know: what it counts, on what evidence and settings."""
    lines = _legend(result)
    if not result.complete:
        lines.append(f"Stopped after {len(result.rows)} of {len(result.matrix.cells)} cells.")
    return [
        *lines,
        *_evidence(result),
        *_unused_extensions(result),
        *(f"{label.capitalize()}: {text}." for label, text in settings(result)),
    ]


def footnotes(result: Rows) -> list[str]:
    """For a table or a chart that leaves Ibex Lab."""
    return [*notes(result), *(f"Warning: {text}" for text in result.warnings)]


def _evidence(result: Rows) -> Iterator[str]:
    if verified := [row.measurement for row in result.rows if row.measurement.verified]:
        runs = min(found.compared_runs for found in verified)
        size = min(found.compared_bytes for found in verified)
        rejected = min(found.rejected for found in verified)
        yield (
            f"Each ok cell matched {_checked_against(verified)} on at least {runs:,} inputs"
            + f" ({rejected:,} of them rightly rejected)" * bool(rejected)
            + f" and {size:,} bytes of output."
        )


def _unused_extensions(result: Rows) -> Iterator[str]:
    """A core's name in a row would otherwise pass for proof that its instructions ran."""
    idle = [
        result.label(row)
        for row in result.rows
        if row.measurement.extension_instructions == 0
        and set(str(row.core_used).split("+")[1:]) - {*COPROCESSORS, *MEMORY_OPTIONS}
    ]
    if idle:
        more = f"; and {len(idle) - CELLS_NAMED:,} more" * (len(idle) > CELLS_NAMED)
        cells = "; ".join(idle[:CELLS_NAMED]) + more
        yield f"No extension's instruction ran in {measured_name(result)} of: {cells}."


def _checked_against(verified: Sequence[Measurement]) -> str:
    """The cells of a collection need not all have a KAT file, nor all a reference."""
    counts = [(found.vectors, found.compared_runs) for found in verified if found.vectors]
    if not counts:
        return "the reference"
    names = " or ".join(sorted({Path(vectors["file"]).name for vectors, _ in counts}))
    files = f"{names} ({min(vectors['passed'] for vectors, _ in counts):,} records or more)"
    if len(counts) < len(verified):
        return f"{files} or, where it has no such file, the reference"
    return files + " and the reference" * all(runs > vectors["passed"] for vectors, runs in counts)


def settings(result: Rows) -> list[tuple[str, str]]:
    """All that no column shows. Where cells differ in it, each variant is given."""
    variants: dict[str, dict[str, None]] = {}
    shows_energy = not set(GROUPS["energy"]).isdisjoint(result.matrix.plan.shown)
    for row in result.rows:
        found = row.measurement
        if found.provenance is None:
            continue
        origin = Provenance.from_json(found.provenance)
        fixed = {k: v for k, v in origin.parameters.items() if k not in result.matrix.axes}
        flags = origin.own_flags
        if flags is not None:  # the cell's own come last, and have a column
            flags = flags[: len(flags) - len(shlex.split(row.cell.flags))]
        given = {name: bytes.fromhex(found.inputs[name]) for name in found.given}
        facts = replace(origin, parameters=fixed, own_flags=flags).facts()
        if found.energy_model and shows_energy:
            facts = [*facts, ("energy", str(EnergyModel(**found.energy_model["costs_fj"])))]
        for label, text in (*given_facts(given), *facts):
            variants.setdefault(label, {})[text] = None
    return [(label, "; ".join(texts)) for label, texts in variants.items()]


def bars(result: Rows) -> tuple[str, list[tuple[str, float | None]]]:
    """The quantity that a chart shows, and each cell's label and value."""
    counted = [row.measurement for row in result.rows if row.measurement.cycles_per_byte]
    per_byte = len({found.input_bytes for found in counted}) > 1
    values = [
        (
            result.label(row),
            row.measurement.cycles_per_byte if per_byte else row.measurement.comparable_cycles,
        )
        for row in result.rows
    ]
    return f"cycles{' per byte' * per_byte}, {measured_name(result)}", values
