"""What a few shots show of a set-up: the signal, its clipping and the trigger's jitter."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ibexlab.base.figure import SAMPLES, Clock, Figure, Series
from ibexlab.base.presentation import Message, Result, Tone, count
from ibexlab.measure.provenance import Provenance
from ibexlab.traces.likeness import FLAT, Likeness, likeness_of
from ibexlab.traces.plan import PROBE, CapturePlan
from ibexlab.traces.result import line_of, origin, power_axis
from ibexlab.traces.samples import Samples

FULL_SCALE = 0.5
"""The largest sample of a scope whose gain can be set."""

_SHOTS_DRAWN = "latest", "the one before"
_TOLERATED_JITTER_CYCLES = 0.5
_TOLERATED_MISSES = 0.1


class Shot(NamedTuple):
    samples: Samples
    """Empty if the trigger was missed or the run went wrong."""
    window_cycles: int = 0
    clipped: bool = False
    cut_short: bool = False
    missed: bool = False
    fault: str = ""


@dataclass(frozen=True)
class Preview(Result):
    """The latest shots of one set-up. Nothing of them is stored.

    Args:
        plan: With which they were taken. Its `scope_options` have the gain that was found.
        provenance: Of the program that ran.
        shots: The oldest first.
        cycles_per_sample: After decimation. 0 until a shot has had a trigger.
        has_full_scale: Whether the samples are fractions of the converter's range.
        gain: In dB, if the preview was asked to find it.
    """

    plan: CapturePlan
    provenance: Provenance
    shots: Sequence[Shot] = field(repr=False)
    cycles_per_sample: float
    has_full_scale: bool
    gain: float | None = None

    @property
    def traces(self) -> list[Samples]:
        return [shot.samples for shot in self.shots if len(shot.samples)]

    @property
    def clipped(self) -> int:
        """The shots with a sample at an end of the converter's range."""
        return sum(shot.clipped for shot in self.shots)

    @property
    def missed(self) -> int:
        """The shots without a trigger."""
        return sum(shot.missed for shot in self.shots)

    @property
    def faults(self) -> int:
        """The shots whose run went wrong."""
        return sum(bool(shot.fault) for shot in self.shots)

    @property
    def peak(self) -> float | None:
        """The share of the converter's range, from its centre, that the largest sample takes."""
        if not (self.has_full_scale and self.traces) or self.plan.decimate > 1:
            return None
        return max(float(np.abs(trace).max()) for trace in self.traces) / FULL_SCALE

    @property
    def jitter(self) -> float | None:
        """The standard deviation of the traces' shifts, in cycles. None if they have no pattern."""
        if not self._likeness or self._likeness.flat:
            return None
        return float(np.std([0, *self._likeness.lags], ddof=1)) * self.cycles_per_sample

    @property
    def ok(self) -> bool:
        return bool(self.traces) and not self.faults

    @cached_property
    def _likeness(self) -> Likeness | None:
        return likeness_of(self.traces)

    @property
    def verdict(self) -> Message:
        shots, jitter = count(len(self.shots), "shot"), self.jitter
        if not self.traces:
            why = "no trigger" if self.missed == len(self.shots) else "no trace"
            return Message(Tone.BAD, f"{shots}, and {why}.")
        if jitter is None:
            steadiness = "jitter unknown"
        else:
            steadiness = f"jitter {jitter:.2f} cycles" if jitter else "jitter below one sample"
        headline = f"{shots}: {self.clipped or 'none'} clipped, {steadiness}."
        facts = [f"{origin(self.provenance.simulated)} traces."]
        facts += [f"The gain found is {self.gain:g} dB."] if self.gain is not None else []
        facts += [f"The peak is at {self.peak:.0%} of the range."] if self.peak is not None else []
        facts += [f"{count(self.missed, 'trigger')} missed."] if self.missed else []
        doubtful = jitter is None or self.remarks()
        tone = Tone.BAD if self.faults else Tone.WARNING if doubtful else Tone.GOOD
        return Message(tone, headline, " ".join(facts))

    def remarks(self) -> list[Message]:
        return [Message(Tone.WARNING, warning) for warning in self._warnings()]

    def _warnings(self) -> Iterator[str]:
        if fault := next((shot.fault for shot in self.shots if shot.fault), None):
            yield f"{count(self.faults, 'run')} went wrong, the first with {fault}"
        if self.missed > _TOLERATED_MISSES * len(self.shots):
            yield "Check the trigger's wire, source and level."
        if self.clipped:
            yield "Against clipping, lower the gain or widen the vertical range."
        if any(shot.cut_short for shot in self.shots):
            yield "The scope's record ends before the cycles to capture do."
        if self._likeness and self._likeness.flat:
            yield FLAT
        if len({shot.window_cycles for shot in self.shots if len(shot.samples)}) > 1:
            yield "The window's length depends on the input, which also shifts the traces."
        elif (self.jitter or 0) > _TOLERATED_JITTER_CYCLES:
            yield "Against jitter, check the trigger and the clock, or align when analysing."

    def settings(self) -> list[tuple[str, str]]:
        options = (f"{name} {value}" for name, value in self.plan.scope_options.items())
        return [*self.provenance.facts(), ("scope", ", ".join([self.plan.scope, *options]))]

    def figures(self) -> dict[str, Figure]:
        """Two shots together show the jitter, and the converter's range how near they clip."""
        if not self.traces:
            return {}
        plan, source = self.plan, self.provenance
        lines = list(map(line_of, _SHOTS_DRAWN, self.traces[::-1]))
        if self.has_full_scale:
            lines.append(Series("clips at", [0, 0], [-FULL_SCALE, FULL_SCALE], "levels"))
        power = power_axis(simulated=source.simulated, probed=plan.scope == PROBE)
        clock = Clock(plan.first_cycle, self.cycles_per_sample, source.clock_hz)
        span = f"{plan.first_cycle}:{plan.end_cycle or ''}"
        caption = "The whole window" if span == "0:" else f"Cycles {span}"
        name = f"{source.experiment}-preview"
        return self.annotated({"Preview": Figure(name, SAMPLES, power, lines, caption, clock)})

    def to_json(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "simulated": self.provenance.simulated,
            "shots": len(self.shots),
            "clipped": self.clipped,
            "missed": self.missed,
            "faults": self.faults,
            "jitter": self.jitter,
            "peak": self.peak,
            "gain": self.gain,
            "scope_options": dict(self.plan.scope_options),
            "warnings": self.remarks(),
            "provenance": self.provenance.to_json(),
        }
