"""Before a campaign: a known answer, what the campaign will take, and a look at pilot traces."""

from __future__ import annotations

import contextlib
import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ibexlab.base import limits
from ibexlab.base.errors import CancelledError, InputError
from ibexlab.base.figure import SAMPLES, Clock, Figure
from ibexlab.base.presentation import Message, Result, Tone, count
from ibexlab.base.progress_text import duration
from ibexlab.base.threads import processors
from ibexlab.measure.provenance import Provenance
from ibexlab.measure.result import RunResult
from ibexlab.measure.session import Session
from ibexlab.measure.windows import noting_part_seen, window_index
from ibexlab.traces.bench import Bench
from ibexlab.traces.function_call import Call, find_call
from ibexlab.traces.likeness import FLAT, likeness_of
from ibexlab.traces.plan import PROBE, CapturePlan
from ibexlab.traces.probe import Probe, ProbeModel
from ibexlab.traces.result import line_of, power_axis
from ibexlab.traces.samples import Samples
from ibexlab.traces.schedule import Schedule
from ibexlab.traces.shots import Acquirer, Shots, merged, run_warnings

PILOT_TRACES = 100

_PILOTS_SHOWN = 3
_PILOT_SECONDS = 5.0
_PILOT_SAMPLES = 1 << 24
_SAMPLE_BYTES = 4


class KnownAnswerError(InputError):
    """The program does not do its job, so its traces would be of no use."""


@dataclass(frozen=True)
class KnownAnswer:
    result: RunResult
    window: int
    """The one to capture, counted from 0."""
    call: Call | None = None
    """The one to capture, if the plan names a function."""

    def with_range(self, plan: CapturePlan) -> CapturePlan:
        """`plan` with cycles in place of a function."""
        if not (call := self.call):
            return plan
        return replace(
            plan, function=None, call=1, first_cycle=call.first_cycle, end_cycle=call.end_cycle
        )

    @property
    def match(self) -> bool | None:
        """None if nothing was compared: there is no reference, or no byte of output."""
        result = self.result
        return result.match if result.output or result.rejected else None

    @property
    def window_name(self) -> str:
        return self.result.windows[self.window].name

    @property
    def cycles(self) -> int:
        return self.result.windows[self.window].cycles


@dataclass(frozen=True)
class Setup(Result):
    plan: CapturePlan
    answer: KnownAnswer
    traces: int
    samples: int
    seconds: float
    disk_bytes: int
    pilots: list[Samples]
    warnings: list[str]
    cycles_per_sample: float
    faults: int = 0
    """The pilot runs that went wrong."""
    generated: bool = False
    """Whether the experiment's generator makes the inputs that vary."""

    @property
    def provenance(self) -> Provenance:
        return self.answer.result.provenance

    @property
    def verdict(self) -> Message:
        answer = self.answer
        known = "matches the reference" if answer.match else "ran, unchecked"
        return Message(
            Tone.BAD if self.faults else Tone.WARNING if self.warnings else Tone.GOOD,
            f"The known answer {known}{', but other inputs go wrong' * bool(self.faults)}.",
            f"Window {answer.window_name}: {count(answer.cycles, 'cycle')}, "
            f"{count(self.samples, 'sample')}. {count(self.traces, 'trace')}: about "
            f"{duration(max(self.seconds, 1))}, and {self.disk_bytes / 1e6:,.1f} MB of disk."
            + (f" {answer.call}" if answer.call else ""),
        )

    def remarks(self) -> list[Message]:
        return [Message(Tone.WARNING, warning) for warning in self.warnings]

    def settings(self) -> list[tuple[str, str]]:
        return self.provenance.facts()

    def figures(self) -> dict[str, Figure]:
        """A few pilots together show their alignment, and the extremes of all any clipping."""
        if not (pilots := self.pilots):
            return {}
        origin, shortest = self.provenance, min(map(len, pilots))
        axes = SAMPLES, power_axis(simulated=origin.simulated, probed=self.plan.scope == PROBE)
        clock = Clock(self.plan.first_cycle, self.cycles_per_sample, origin.clock_hz)
        first = [line_of(f"pilot {n}", trace) for n, trace in enumerate(pilots[:_PILOTS_SHOWN], 1)]
        stack = np.array([trace[:shortest] for trace in pilots])
        extremes = [line_of("highest", stack.max(axis=0)), line_of("lowest", stack.min(axis=0))]
        caption = f"from {count(len(pilots), 'pilot trace')}"
        return self.annotated(
            {
                title: Figure(f"{origin.experiment}-{title.lower()}", *axes, lines, caption, clock)
                for title, lines in (("Pilots", first), ("Extremes", extremes))
            }
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "known_answer": self.answer.match,
            "window": self.answer.window_name,
            "window_cycles": self.answer.cycles,
            "call": self.answer.call and self.answer.call.to_json(),
            "traces": self.traces,
            "samples": self.samples,
            "seconds": self.seconds,
            "disk_bytes": self.disk_bytes,
            "pilots": len(self.pilots),
            "faults": self.faults,
            "generated": self.generated,
            "warnings": self.warnings,
        }


def known_answer(session: Session, plan: CapturePlan, schedule: Schedule) -> KnownAnswer:
    """Run the fixed input, and find the window in it."""
    result = session.check(next(session.runner().run([schedule.fixed], session.progress)))
    if result.status == "stopped":
        raise CancelledError
    if not (result.match or result.passed):
        file, line = (result.error.file, result.error.line) if result.error else (None, None)
        cause = f"The known answer fails. {result.verdict}"
        raise KnownAnswerError(cause, "Nothing is captured.", file=file, line=line)
    if result.cycles is None:
        raise InputError(f"There is nothing to capture: {result.not_measured}.")

    wanted = plan.window or session.configuration.settings.main_window or "1"
    index = window_index(result, wanted)
    answer = KnownAnswer(noting_part_seen(result, session.program.interface, index), index)
    if answer.cycles <= plan.first_cycle:
        cause = (
            f"{answer.window_name} has {answer.cycles:,} cycles, "
            f"so there is none from {plan.first_cycle:,} on."
        )
        raise InputError(cause, "Choose another window or range.")
    if plan.function:
        run = schedule.fixed, answer.window, answer.cycles
        answer = replace(answer, call=find_call(session, *run, plan.function, plan.call))
    ranged = answer.with_range(plan)
    limits.TRACE_CYCLES.check(min(answer.cycles, ranged.stop_cycle) - ranged.first_cycle)
    return answer


def acquirer_for(
    session: Session,
    model: ProbeModel,
    log: Callable[[str], None],
    jobs: int | None,
    scheduler: str | None = None,
) -> Acquirer:
    """The simulated probe or the bench, whichever the model's plan names."""
    if model.plan.scope == PROBE:
        return Probe(session, model, jobs, scheduler)
    if scheduler:
        raise InputError("A cluster can only simulate.", "Leave out the scheduler or the scope.")
    return Bench(session, model.plan, model.window, model.window_cycles, log)


def try_out(
    acquirer: Acquirer,
    plan: CapturePlan,
    schedule: Schedule,
    answer: KnownAnswer,
    traces: int,
    folder: Path | None,
    session: Session,
) -> Setup:
    """Take pilot traces, for a few seconds at most, and judge the set-up by them."""
    blocks: list[Shots] = []
    ends: list[float] = []
    wanted, started, held = min(PILOT_TRACES, traces), time.monotonic(), 0
    with contextlib.closing(acquirer.shots(schedule, range(wanted))) as taken:
        for shots in taken:
            blocks.append(shots)
            session.progress.step("Taking pilot traces", shots.rows.stop, wanted)
            ends.append(time.monotonic() - started)
            held += shots.arrays["traces"].size
            if (ends[-1] > _PILOT_SECONDS or held > _PILOT_SAMPLES) and shots.rows.stop > 1:
                break

    pilots = Shots.joined(blocks)
    good = [pilots.trace(row) for row in pilots.rows if row not in pilots.faults]
    samples = pilots.arrays["traces"].shape[1]
    fields = sum(map(len, [*answer.result.inputs.values(), answer.result.output]))
    disk_bytes = traces * (samples * _SAMPLE_BYTES + fields)
    signal = list(_signal_warnings(pilots, good, acquirer.cycles_per_sample))
    warnings = merged(signal, run_warnings(answer.result))
    warnings += schedule.warnings()
    of_rows = pilots.warnings
    if answer.call:
        warnings += answer.call.warnings
        of_rows = of_rows + pilots.range_warnings(answer.cycles)
    for row, warning in of_rows:
        warnings = merged(warnings, [warning], row)
    if faults := len(pilots.faults):
        warnings.append(f"{faults} of {len(pilots.rows)} pilot runs went wrong.")
    if answer.result.match is None:
        warnings.append("The experiment has no reference, so outputs are not checked.")
    if folder and disk_bytes > (free := _free_bytes(folder)):
        warnings.append(
            f"The campaign needs {disk_bytes / 1e9:.1f} GB, and {free / 1e9:.1f} GB is free."
        )
    # The first row also pays for what is loaded once.
    each = (ends[-1] - ends[0]) / max(len(pilots.rows) - 1, 1)
    time_needed = ends[0] + each * (traces - 1) / min(acquirer.workers, processors())
    size = traces, samples, time_needed, disk_bytes
    pace = acquirer.cycles_per_sample
    return Setup(plan, answer, *size, good, warnings, pace, faults, schedule.generates)


def _free_bytes(folder: Path) -> int:
    return shutil.disk_usage(next(p for p in folder.absolute().parents if p.exists())).free


def _signal_warnings(
    pilots: Shots, good: Sequence[Samples], cycles_per_sample: float
) -> Iterator[str]:
    """`good` has the traces of the good pilots."""
    if not good:
        return
    column = {
        name: values[pilots.good] for name, values in pilots.arrays.items() if values.ndim == 1
    }
    of_all = f"of {len(good)} pilot traces"
    if clipped := column["clipped"].sum():
        yield f"{clipped} {of_all} are clipped. Lower the gain, or widen the vertical range."
    for short in np.flatnonzero(column["cut_short"])[:1]:
        covered = round(len(good[short]) * cycles_per_sample)
        yield (
            f"The capture is shorter than the window: it covers {covered:,} cycles of "
            f"{column['cycles'][short]:,}. Record for longer, or choose a range of cycles."
        )
    if disturbed := column["disturbed"].sum():
        yield f"In {disturbed} {of_all} the controller woke up, which adds its power."
    lengths = set(column["cycles"].tolist())
    if len(lengths) > 1:
        yield (
            f"The window takes from {min(lengths):,} to {max(lengths):,} cycles, so the traces "
            "are misaligned. 'ibexlab time' finds the cause."
        )

    if not (likeness := likeness_of(good)):
        return
    if likeness.flat:
        yield FLAT
    elif len(lengths) == 1:
        lags = likeness.lags
        shifted = np.abs(lags - np.median(lags)) > max(0.5, 0.5 / cycles_per_sample)
        if shifted.mean() > 0.1:
            remedy = "Check the trigger and the clock, or align when analysing."
            yield f"{shifted.sum()} {of_all} are misaligned. {remedy}"
