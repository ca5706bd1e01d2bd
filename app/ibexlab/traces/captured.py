"""How a capture ended, and what its t-test shows."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ibexlab.base.figure import Figure
from ibexlab.base.presentation import Block, Message, Table, Tone, count
from ibexlab.base.progress import Progress
from ibexlab.traces.analysis.evidence import why_no_verdict
from ibexlab.traces.analysis.ttest import Assessment, strongest_only
from ibexlab.traces.live import Live, Preview
from ibexlab.traces.plan import RANDOM
from ibexlab.traces.result import CampaignResult
from ibexlab.traces.store import LOG, Campaign


@dataclass(frozen=True)
class Captured(CampaignResult):
    """A campaign, how its capture ended, and its first-order t-test if the plan has two classes.

    Args:
        campaign: With all the rows that are kept.
        ending: "complete", "stopped" (by the user) or "faults" (too many in a row).
        max_t: The highest |t|, or None if nothing was compared.
        threshold: The |t| above which a sample leaks.
        classes: The good traces of the fixed and of the random class.
        points: How many samples the t-test compared.
        no_verdict: Why nothing follows from the t-test, if so.
        assessment: Otherwise the t-test, as `t_test` gives it.
        preview: The last trace and the mean, for the figures.
        cautions: The warnings of the t-test.
    """

    ending: str
    max_t: float | None = None
    threshold: float | None = None
    classes: tuple[int, int] | None = None
    points: int = 0
    no_verdict: str | None = None
    assessment: Assessment | None = field(default=None, repr=False)
    preview: Preview | None = field(default=None, repr=False)

    @classmethod
    def of(cls, campaign: Campaign, ending: str, live: Live) -> Captured:
        curve = live.curve
        known: dict[str, Any] = {"preview": live.preview()}
        if campaign.attributes.plan.kind == RANDOM:
            return cls(campaign, ending, **known)
        if not live.caught_up:
            return cls(campaign, ending, no_verdict="It was stopped before it had read the rows.")
        why = why_no_verdict(campaign, curve, live.classes)
        if curve and curve.varying:
            known |= {"max_t": curve.max_t, "threshold": curve.threshold, "points": curve.points}
        if curve and not why:
            test = Assessment.of(campaign, range(campaign.samples), 1, curve)
            known |= {"assessment": test, "cautions": test.cautions}
        return cls(campaign, ending, classes=live.classes, no_verdict=why, **known)

    @property
    def ok(self) -> bool:
        return not self.campaign.faults

    def _findings(self) -> Iterator[Message]:
        """The weightiest first."""
        campaign, traces = self.campaign, count(self.campaign.rows, "trace")
        if self.ending == "faults":
            headline = f"Stopped after {traces}: too many runs in a row went wrong."
            yield Message(
                Tone.BAD, headline, f"{campaign.folder / LOG} says what happened to each."
            )
        elif self.ending == "stopped":
            headline = f"Stopped after {traces}, which are kept in {campaign.folder}."
            yield Message(Tone.WARNING, headline, self.subject)
        elif not (self.assessment or self.no_verdict):
            faults = f", of which {campaign.faults:,} went wrong" * (not self.ok)
            tone = self.cautious(Tone.GOOD) if self.ok else Tone.BAD
            yield Message(tone, f"Captured {traces}{faults}.", self.subject)
        if self.assessment:
            yield self.assessment.verdict
        elif self.no_verdict:
            why = f"{self.no_verdict} {self.subject}"
            yield Message(Tone.WARNING, "The t-test gives no verdict.", why)

    @property
    def verdict(self) -> Message:
        return next(self._findings())

    def remarks(self) -> list[Message]:
        return [*self._findings(), *super().remarks()][1:]

    def tables(self) -> dict[str, Table]:
        return self.assessment.tables() if self.assessment else {}

    def figures(self) -> dict[str, Figure]:
        return self.annotated(self.preview.figures() if self.preview else {})

    def settings(self) -> list[tuple[str, str]]:
        return [*self.campaign.facts(), *self.campaign.settings(), ("ending", self.ending)]

    def present(self) -> Iterator[Block]:
        return map(strongest_only, super().present())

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
            "setup": campaign.attributes.setup.model_dump(),
            **super().to_json(),
        }


def review(folder: Path, on_update: Callable[[Live], None], progress: Progress) -> Captured:
    """Read a stored campaign, and say of it what its capture did."""
    live = Live(campaign := Campaign(folder), on_update)
    campaign.verify(progress, traces=False)
    live.flush()  # so that it is known before the long read, which may be cancelled
    live.catch_up(progress)
    live.flush()
    ending = "stopped" if campaign.rows < campaign.attributes.planned else "complete"
    return Captured.of(campaign, ending, live)
