"""What following the varied data adds to a timing session, and its wording."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ibexlab.base.presentation import count
from ibexlab.measure.taint.findings import TaintFinding

NOT_FOLLOWED = "The inputs were not followed through the code, so a rare branch would be missed."


@dataclass(frozen=True)
class Followed:
    """Where varied data decides the time inside the windows, on the paths of some runs."""

    runs: int = 0
    why_not: str | None = None
    """Why there are no runs."""
    tries: int = 0
    """The inputs that the search has made."""
    unturned: tuple[TaintFinding, ...] = ()
    """Places that no input has sent another way."""
    turned: tuple[TaintFinding, ...] = ()
    """Places that went both ways, with no difference between comparable runs."""
    excused: tuple[TaintFinding, ...] = ()
    """Places that the manifest accepts, or that only data released by PROACT_PUBLIC reaches."""
    found_pair: bool = False
    """Whether the two runs that differ come from the search, and the RTL has confirmed them."""

    @property
    def suspects(self) -> tuple[TaintFinding, ...]:
        return *self.unturned, *self.turned

    def sentences(self) -> Iterator[str]:
        if not self.runs:
            yield f"{NOT_FOLLOWED} {self.why_not}"
            return
        if self.found_pair:
            yield (
                f"Sampling showed no difference. A search of {count(self.tries, 'input')}, steered "
                "by the values compared, found this one, and the RTL confirms it."
            )
            return
        places = len(self.suspects) + len(self.excused)
        where = count(places, "place") if places else "no place"
        yield (
            f"The varied data was followed on the paths of {count(self.runs, 'run')}, and "
            f"reached {where} where it can decide a window's time."
        )
        if self.tries:
            yield f"A search of {count(self.tries, 'further input')} found no difference."
        if self.unturned:
            yield "Repair each suspect, or accept it in the manifest with a reason."
        if self.turned:
            yield f"{count(len(self.turned), 'place')} went both ways."
        if self.excused:
            yield f"The manifest or PROACT_PUBLIC excuses {count(len(self.excused), 'place')}."

    def suspects_json(self) -> list[dict[str, Any]]:
        return [each.to_json() | {"turned": each in self.turned} for each in self.suspects]

    def to_json(self) -> dict[str, Any]:
        return {
            "runs": self.runs,
            "why_not": self.why_not,
            "tries": self.tries,
            "found_pair": self.found_pair,
            "excused": [each.to_json() for each in self.excused],
        }
