"""What all that is made of a campaign says of it: its build, its settings and its warnings."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from ibexlab.base.figure import SAMPLES, Axis, Figure, Series
from ibexlab.base.presentation import Block, Facts, Message, Result, Table, Tone
from ibexlab.traces.attributes import ImportedAttributes
from ibexlab.traces.settings import provenance_json
from ibexlab.traces.store import Campaign


def origin(simulated: bool | None) -> str:
    return {True: "Simulated", False: "Measured", None: "Imported"}[simulated]


def power_axis(*, simulated: bool | None, probed: bool) -> Axis:
    unit = "bit flips" if probed else "file's units" if simulated is None else "scope units"
    return Axis(origin(simulated), unit, whole=False)


def line_of(name: str, values: NDArray[np.floating], first: int = 0) -> Series:
    return Series(name, np.arange(first, first + len(values)), values)


def sample_figure(
    campaign: Campaign, quantity: str, line: Series, caption: str, *levels: float
) -> Figure:
    """A `quantity` over the samples, or if that is empty the power. `levels` are thresholds."""
    stored = campaign.attributes
    y = power_axis(simulated=stored.simulated, probed=stored.probed)
    y = Axis(f"{y.title} {quantity}", "", whole=False) if quantity else y
    series = [line, Series("threshold", [line.x[0] for _ in levels], levels, "levels")]
    name = f"{campaign.folder.name}-{line.name}"
    hint = "" if campaign.imported else "Click a peak for its line"
    return Figure(name, SAMPLES, y, series if levels else [line], caption, stored.clock, hint)


@dataclass(frozen=True)
class CampaignResult(Result):
    rows_printed: ClassVar[int | None] = None
    """Of each table, in a terminal or a notebook. By default all."""

    campaign: Campaign
    cautions: Sequence[str] = field(default=(), kw_only=True)
    """The warnings of this result, beside those of the campaign."""

    @property
    def ok(self) -> bool:
        """False for a negative verdict, which is exit status 1 on the command line."""
        return True

    @property
    def simulated(self) -> bool | None:
        return self.campaign.simulated

    @property
    def engine(self) -> str | None:
        return self.campaign.attributes.engine

    @property
    def warnings(self) -> list[str]:
        return [*self.cautions, *self.campaign.warnings]

    @property
    def subject(self) -> str:
        """The build that was captured, since the experiment may have changed afterwards."""
        attributes, source = self.campaign.attributes, ""
        if isinstance(attributes, ImportedAttributes):
            source = f", imported from {attributes.imported.file}"
        if (stored := attributes.capture) is None:
            return f"Traces of unknown origin{source}."
        snapshot = stored.snapshot
        chosen = (f"{name}={value}" for name, value in snapshot.parameters.items())
        build = " ".join([stored.provenance.experiment, *chosen, *snapshot.flags])
        unmasked = ", with the random source at zero" * (snapshot.rng == "zero")
        return f"{origin(stored.simulated)} traces of {build} on {snapshot.core}{unmasked}{source}."

    def cautious(self, tone: Tone) -> Tone:
        """`tone`, unless that would make a verdict with warnings look like a clean one."""
        return Tone.WARNING if self.warnings and tone != Tone.BAD else tone

    def remarks(self) -> Iterable[Message]:
        return [Message(Tone.WARNING, warning) for warning in self.warnings]

    def settings(self) -> list[tuple[str, str]]:
        return [("origin", self.campaign.notice), *self.campaign.settings()]

    def present(self) -> Iterator[Block]:
        for block in super().present():
            if isinstance(block, Table):
                yield replace(block, rows=block.rows[: self.rows_printed])
                if point := next(filter(None, block.points), None):
                    yield Facts([("debug the first", point)])
            else:
                yield block

    def to_json(self) -> dict[str, Any]:
        stored = self.campaign.attributes
        capture = stored.capture
        return {
            "verdict": self.verdict,
            "simulated": stored.simulated,
            "notice": stored.notice,
            "format": stored.ibexlab_campaign,
            "provenance": capture and provenance_json(capture),
            "plan": capture and capture.plan.model_dump(),
            "scope": capture and capture.scope,
            "imported": self.campaign.details.get("imported"),
            "settings": dict(self.campaign.settings()),
            "warnings": self.warnings,
        }
