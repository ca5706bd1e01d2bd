"""What a run fetches, loads, stores and switches, and the energy that this is estimated to take.

The estimate is for the 28 nm chip of Moura's dissertation. See docs/profile.md.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, fields
from typing import Annotated, Any, NamedTuple

from ibexlab.base import limits
from ibexlab.base.arguments import suggest
from ibexlab.base.errors import InputError
from ibexlab.base.options import MappingOption, NumberOption
from ibexlab.targets.observers import InstructionCounts

EnergyCosts = Annotated[
    Mapping[str, float] | None,
    MappingOption(
        "A cost in the estimate of energy, in fJ: read or write (a bit), cycle or flip.",
        label="Energy cost",
        metavar="NAME=FJ",
        empty="read, write, cycle or flip=fJ",
        values=NumberOption("", limit=limits.ENERGY_COST),
    ),
]

_FJ_IN_NJ = 1e6


class Counters(NamedTuple):
    """What happened in some cycles."""

    cycles: int = 0
    instructions: int = 0
    fetched_bytes: int = 0
    """The lengths of those instructions. What is prefetched and then dropped does not count."""
    loaded_bytes: int = 0
    stored_bytes: int = 0
    flips: int = 0
    """Of bits, in all the signals of the probe."""

    @classmethod
    def of(cls, each: InstructionCounts) -> Counters:
        moved = each.fetched_bytes, each.loaded_bytes, each.stored_bytes
        return cls(each.busy + each.waiting, each.executions, *moved, each.flips)

    @classmethod
    def total(cls, parts: Iterable[Counters]) -> Counters:
        return cls(*map(sum, zip(*parts, strict=True)))

    @classmethod
    def from_json(cls, content: Mapping[str, Any]) -> Counters:
        return cls(*(content[name] for name in cls._fields))

    @property
    def cycles_per_instruction(self) -> float | None:
        return self.cycles / self.instructions if self.instructions else None

    def to_json(self) -> dict[str, float | None]:
        return {**self._asdict(), "cycles_per_instruction": self.cycles_per_instruction}


class Energy(NamedTuple):
    """An estimate, in nJ."""

    fetch: float
    data: float
    core: float
    total: float


@dataclass(frozen=True)
class EnergyModel:
    """Costs in fJ. The memory's are Moura's, and scripts/fit_energy.py gives the core's."""

    read: float = 63.362
    write: float = 41.436
    """These two are for a bit."""
    cycle: float = 2716
    flip: float = 53.77

    @classmethod
    def of(cls, costs: EnergyCosts) -> EnergyModel:
        """The defaults, but for the costs that are given."""
        names = [each.name for each in fields(cls)]
        for name in set(costs or ()).difference(names):
            raise InputError(f"There is no energy cost called {name!r}.", suggest(name, names))
        return cls(**{name: float(cost) for name, cost in (costs or {}).items()})

    def estimate(self, counters: Counters) -> Energy:
        fetch = 8 * counters.fetched_bytes * self.read
        data = 8 * (counters.loaded_bytes * self.read + counters.stored_bytes * self.write)
        core = counters.cycles * self.cycle + counters.flips * self.flip
        return Energy(*(part / _FJ_IN_NJ for part in (fetch, data, core, fetch + data + core)))

    def to_json(self) -> dict[str, object]:
        return {"estimate": True, "costs_fj": asdict(self)}

    def __str__(self) -> str:
        return (
            f"an estimate, from {self.read:.12g} fJ a bit read, {self.write:.12g} a bit written, "
            f"{self.cycle:.12g} a cycle and {self.flip:.12g} a flip"
        )


class Quantity(NamedTuple):
    """A counter or an energy, as every table shows it."""

    heading: str
    number_format: str


COUNTERS = {
    "instructions": Quantity("instructions", ","),
    "cycles_per_instruction": Quantity("CPI", ".2f"),
    "fetched_bytes": Quantity("fetched (B)", ","),
    "loaded_bytes": Quantity("loaded (B)", ","),
    "stored_bytes": Quantity("stored (B)", ","),
    "flips": Quantity("flips", ","),
}
ENERGIES = {part: Quantity(f"est. {part} energy (nJ)", ",.3f") for part in Energy._fields}
