"""How a capture ended, and what its t-test shows."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ibexlab.base.figure import Figure
from ibexlab.base.presentation import Message, Table, Tone, count
from ibexlab.base.progress import Progress
from ibexlab.traces.analysis.evidence import why_no_verdict
from ibexlab.traces.analysis.ttest import LEAKS_PRINTED, Assessment, t_figure
from ibexlab.traces.keeping import keep_campaign
from ibexlab.traces.live import Live
from ibexlab.traces.plan import RANDOM
from ibexlab.traces.result import CampaignResult, line_of, sample_figure
from ibexlab.traces.store import LOG, Campaign


@dataclass(frozen=True)
class Captured(CampaignResult):
    """A campaign, how its capture ended, and its first-order t-test if the plan has two classes.

    Args:
        campaign: With all the rows that are kept.
        ending: "complete", "stopped" (by the user), "faults" (too many in a row), or "running".
        max_t: The highest |t|, or None if nothing was compared.
        threshold: The |t| above which a sample leaks.
        rows_so_far: While it is running, since `campaign` may lack the latest.
        charts: The t-curve, the last trace and the mean.
        classes: The good traces of the fixed and of the random class.
        points: How many samples the t-test compared.
        no_verdict: Why nothing follows from the t-test, if so.
        assessment: Otherwise the t-test, as `t_test` gives it.
        cautions: The warnings of the t-test.
    """

    rows_printed = LEAKS_PRINTED

    ending: str
    max_t: float | None = None
    threshold: float | None = None
    rows_so_far: int | None = None
    charts: dict[str, Figure] = field(default_factory=dict, repr=False)
    classes: tuple[int, int] | None = None
    points: int = 0
    no_verdict: str | None = None
    assessment: Assessment | None = field(default=None, repr=False)

    @classmethod
    def of(cls, campaign: Campaign, live: Live, ending: str = "running") -> Captured:
        """`campaign` as `live` has it, with its `ending`. Another thread may draw this copy."""
        curve = live.curve
        charts = {"t-curve": t_figure(campaign, curve)} if curve and curve.varying else {}
        for title, name, values, caption in (
            ("Latest trace", "trace", live.latest, count(len(live.latest), "sample")),
            ("Mean", "mean", live.mean, f"of {count(sum(live.classes), 'trace')}"),
        ):
            if len(values):
                charts[title] = sample_figure(campaign, "", line_of(name, values), caption)
        untested = cls(campaign, ending, rows_so_far=live.rows, charts=charts)
        if ending == "running" or campaign.attributes.kind == RANDOM:
            return untested
        if not live.caught_up:
            return replace(untested, no_verdict="It was stopped before it had read the rows.")
        known: dict[str, Any] = {}
        why = why_no_verdict(campaign, curve, live.classes)
        if curve and curve.varying:
            known |= {"max_t": curve.max_t, "threshold": curve.threshold, "points": curve.points}
        if curve and not why:
            test = Assessment.of(campaign, range(campaign.samples), 1, curve)
            known |= {"assessment": test, "cautions": test.cautions}
        return replace(untested, classes=live.classes, no_verdict=why, **known)

    @property
    def rows(self) -> int:
        return self.campaign.rows if self.rows_so_far is None else self.rows_so_far

    @property
    def ok(self) -> bool:
        return not self.campaign.faults

    def _findings(self) -> Iterator[Message]:
        """The weightiest first."""
        campaign, traces = self.campaign, count(self.rows, "trace")
        if self.ending == "faults":
            log = f"{campaign.folder / LOG} says what happened to each."
            yield Message(Tone.BAD, f"Stopped after {traces}: too many in a row went wrong.", log)
        elif self.ending != "complete":
            planned, stopped = count(campaign.attributes.planned, "trace"), self.ending == "stopped"
            kept = f"Stopped: {self.rows:,} of {planned} are in {campaign.folder}."
            if not stopped:  # the latest are not on the disk yet
                kept = f"{self.rows:,} of {planned} so far, for {campaign.folder}."
            yield Message(Tone.WARNING if stopped else Tone.PLAIN, kept, self.subject)
        elif not (self.assessment or self.no_verdict):
            verb = "Imported" if campaign.imported else "Captured"
            faults = f", of which {campaign.faults:,} went wrong" * (not self.ok)
            tone = self.cautious(Tone.GOOD) if self.ok else Tone.BAD
            yield Message(tone, f"{verb} {traces}{faults}.", self.subject)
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
        return self.annotated(self.charts)

    def settings(self) -> list[tuple[str, str]]:
        folder, *facts = self.campaign.facts()
        if self.ending == "running":  # the campaign's counts lag, and the verdict has the live one
            facts = [fact for fact in facts if fact[0] == "origin"]
        return [*facts, *self.campaign.settings(), folder, ("ending", self.ending)]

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
            "setup": (capture := campaign.attributes.capture) and capture.setup.model_dump(),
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
    keep_campaign(progress, captured := Captured.of(campaign, live, ending))
    return captured
