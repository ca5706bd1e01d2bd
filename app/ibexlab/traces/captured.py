"""How a capture ended, and what its t-test shows."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ibexlab.base.presentation import Block, Facts, Result, Text, Tone
from ibexlab.traces.analysis.evidence import why_no_verdict
from ibexlab.traces.live import Live
from ibexlab.traces.plan import RANDOM
from ibexlab.traces.store import Campaign


@dataclass(frozen=True)
class Captured(Result):
    """A campaign, and how its capture ended."""

    campaign: Campaign
    ending: str
    """complete, stopped (by the user) or faults (too many in a row)."""
    max_t: float | None
    threshold: float | None = None
    classes: tuple[int, int] | None = None
    """The good traces of the fixed and of the random class, if the plan has two."""
    points: int = 0
    """The samples that the t-test compared."""
    no_verdict: str | None = None
    """Why nothing follows from the t-test, if so."""

    def present(self) -> Iterator[Block]:
        rows = [*self.campaign.facts(), *self.campaign.settings()]
        if self.no_verdict:
            rows.append(("t-test", f"no verdict. {self.no_verdict}"))
        elif self.classes:
            figures = f"max |t| {self.max_t:.2f}, threshold {self.threshold:.2f}"
            fixed, random = self.classes
            basis = f"{fixed:,} fixed and {random:,} random traces at {self.points:,} samples"
            rows.append(("t-test", f"{figures}, from {basis}"))
        advice = "" if self.ending == "complete" else ": --resume continues it"
        yield Facts([*rows, ("ending", self.ending + advice)])
        yield from (Text(warning, Tone.WARNING) for warning in self.campaign.warnings)

    def to_json(self) -> dict[str, Any]:
        campaign = self.campaign
        return {
            "path": str(campaign.folder),
            "traces": campaign.rows,
            "samples": campaign.samples,
            "faults": campaign.faults,
            "ending": self.ending,
            "max_t": self.max_t,
            "threshold": self.threshold,
            "classes": self.classes and dict(zip(("fixed", "random"), self.classes, strict=True)),
            "points": self.points,
            "no_verdict": self.no_verdict,
            "setup": campaign.details["setup"],
            **campaign.origin_json(),
        }


def concluded(campaign: Campaign, ending: str, live: Live) -> Captured:
    if campaign.attributes.plan.kind == RANDOM:
        return Captured(campaign, ending, None)
    if not live.caught_up:
        return Captured(
            campaign, ending, None, no_verdict="It was stopped before it had read the rows."
        )
    curve, why = live.curve, why_no_verdict(campaign, live.curve, live.classes)
    if curve is None or not curve.varying:
        return Captured(campaign, ending, None, None, live.classes, 0, why)
    return Captured(campaign, ending, curve.max_t, curve.threshold, curve.traces, curve.points, why)
