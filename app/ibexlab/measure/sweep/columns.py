"""The columns of numbers that a sweep can show, by the names with which a plan asks for them."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple, Protocol

from ibexlab.base.arguments import suggest
from ibexlab.base.errors import InputError
from ibexlab.measure.energy import COUNTERS, ENERGIES
from ibexlab.measure.sweep.measurement import Measurement


class _Counted(Protocol):
    """As much of a Row as its numbers come from. That class builds on this module."""

    @property
    def measurement(self) -> Measurement: ...

    @property
    def change_percent(self) -> float | None: ...


class Count(NamedTuple):
    heading: str
    value: Callable[[_Counted], float | None]
    number_format: str = ","


def _counter(key: str) -> Count:
    heading, form = COUNTERS[key]
    return Count(heading, lambda row: (row.measurement.counters or {}).get(key), form)


def _energy(part: str) -> Count:
    heading, form = ENERGIES[part]
    return Count(heading, lambda row: (row.measurement.energy_nj or {}).get(part), form)


WINDOWS = "windows"
"""Stands for a column for each window, where there are several."""
COUNTS = {
    "cycles": Count("cycles", lambda row: row.measurement.cycles),
    "counted": Count("counted cycles", lambda row: row.measurement.measured_cycles),
    "per-block": Count("per block", lambda row: row.measurement.cycles_per_block, ",.1f"),
    "per-byte": Count("per byte", lambda row: row.measurement.cycles_per_byte, ",.2f"),
    "change": Count("change (%)", lambda row: row.change_percent, "+.1f"),
    "code": Count("code (B)", lambda row: row.measurement.code_bytes),
    "data": Count("data (B)", lambda row: row.measurement.data_bytes),
    "stack": Count("stack (B)", lambda row: row.measurement.stack_bytes),
    "area": Count("area (GE)", lambda row: row.measurement.gate_equivalents),
    "added-area": Count("added area (GE)", lambda row: row.measurement.added_gate_equivalents),
    "luts": Count("LUTs", lambda row: row.measurement.luts),
    "flip-flops": Count("flip-flops", lambda row: row.measurement.flip_flops),
    "instructions": _counter("instructions"),
    "cpi": _counter("cycles_per_instruction"),
    "fetched": _counter("fetched_bytes"),
    "loaded": _counter("loaded_bytes"),
    "stored": _counter("stored_bytes"),
    "flips": _counter("flips"),
    "reached": Count("instructions reached", lambda row: row.measurement.reached_instructions),
    "reached-code": Count("code reached (B)", lambda row: row.measurement.reached_code_bytes),
    **{f"{part}-energy": _energy(part) for part in ENERGIES},
    "extension-instructions": Count(
        "extension instructions", lambda row: row.measurement.extension_instructions
    ),
}
GROUPS = {
    "usual": (WINDOWS, "cycles", "per-block", "per-byte", "change", "code", "data", "stack"),
    "counters": ("instructions", "cpi", "fetched", "loaded", "stored"),
    "energy": tuple(f"{part}-energy" for part in ENERGIES),
}
EVERY = (WINDOWS, *COUNTS)
OBSERVED = frozenset(
    [
        *GROUPS["counters"],
        *GROUPS["energy"],
        "flips",
        "reached",
        "reached-code",
        "extension-instructions",
    ]
)
"""Those that only a simulator can fill."""


def column_names(asked: Iterable[str], with_area: bool) -> tuple[str, ...]:
    """With each group replaced by its members. Raises InputError for a name that is unknown."""
    names = [name for each in asked or ["usual"] for name in GROUPS.get(each, [each])]
    for name in names:
        if name not in EVERY:
            remedy = suggest(name, [*GROUPS, *EVERY])
            raise InputError(f"A sweep has no column called {name!r}.", remedy)
    return tuple(dict.fromkeys([*names, *["area"] * with_area]))
