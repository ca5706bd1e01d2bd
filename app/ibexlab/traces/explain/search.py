"""Finds the causes of a t-test's leaks by replaying the campaign's rows on the model."""

from __future__ import annotations

import itertools
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from ibexlab.base.progress import Progress
from ibexlab.base.run_point import RunPoint
from ibexlab.measure.replay import NoReplayError, Replayer
from ibexlab.measure.session import Session
from ibexlab.targets.wires import DataWire
from ibexlab.traces.explain.causes import Cause, Causes, Unexplained
from ibexlab.traces.explain.kinds import kind_of
from ibexlab.traces.explain.naming import Names, addresses_in
from ibexlab.traces.explain.wire_test import RowReplay, UnfaithfulReplayError
from ibexlab.traces.snapshot import session_of
from ibexlab.traces.store import Campaign

ROWS_REPLAYED = (2000, 16_000, 128_000, 1_024_000)
"""At first; and then, for as long as a leak is too weak to show on any wire."""
CYCLES_BEFORE, CYCLES_AFTER = 3, 1
"""A scope's sample may show earlier cycles through a filter's tail, and any through an offset."""

_SIGNAL_OF = {
    DataWire.REGISTER: "registers",
    DataWire.OPERAND_A: "operands",
    DataWire.OPERAND_B: "operands",
    DataWire.RESULT: "result",
    DataWire.LOAD_BUS: "load",
    DataWire.STORE_BUS: "store",
}
"""Not the instruction: rows that are at the same place have the same."""

_SECOND_ORDER = (
    "A second-order leak needs no two values to meet on a wire, and two shares always have one. "
    "Only a first-order test can be explained."
)
_APART = (
    "The rows execute different instructions there, so the path or the time depends on the data. "
    "Find the branch with 'ibexlab time'."
)
_NO_WIRE = (
    "No wire of the model leaks alone there. The leak may be spread thinly over several wires, or "
    "come from something that the model lacks."
)
_JITTER = (
    "No wire of the model leaks alone there. A trigger's jitter spreads a leak over the samples "
    "around it, unless --align undoes that. Or it comes from something that the model lacks."
)
_MEASURED = (
    "These traces are a scope's, and the explanation is the model's: it names the wires that leak "
    f"on the model from {CYCLES_BEFORE} cycles before a leaking sample to {CYCLES_AFTER} after it. "
    "The chip may leak there for another reason too."
)
_REJOINED = (
    "The rows take different paths before some of these cycles. The lines that produced the values "
    "are those of one row of the fixed class."
)


@dataclass
class _LeakingWire:
    cycle: int
    wire: DataWire
    t: float
    unmasked: list[bool]
    samples: list[int] = field(default_factory=list)


def explain_leaks(
    campaign: Campaign,
    leaks: Mapping[int, float],
    order: int,
    progress: Progress,
    spread: tuple[int, int] = (0, 0),
) -> Causes:
    """`leaks` has the t of each leaking sample, into which `spread` samples to either side went."""
    if not leaks:
        return Causes()
    stored = campaign.recipe
    if order != 1:
        return _none_explained(campaign, leaks, _SECOND_ORDER)
    try:
        with session_of(campaign.folder, stored, progress) as session:
            if stored.probe_ignores_extensions and session.core.extension_names:
                why = "A campaign of format 1 has other results for an extension than the model."
                return _none_explained(campaign, leaks, why)
            with session.replayer() as replayer:
                return _Search(campaign, leaks, spread, session, replayer).explanation()
    except NoReplayError as error:
        return _none_explained(campaign, leaks, error.cause)
    except UnfaithfulReplayError as error:
        return _none_explained(campaign, leaks, str(error))


def _none_explained(campaign: Campaign, leaks: Mapping[int, float], reason: str) -> Causes:
    return Causes(unexplained=_by_line(campaign, dict.fromkeys(leaks, reason)))


def _by_line(campaign: Campaign, reasons: Mapping[int, str]) -> list[Unexplained]:
    groups: dict[object, list[int]] = defaultdict(list)
    for sample, reason in sorted(reasons.items()):
        found = campaign.instruction_at(sample)
        groups[found and (found.source, found.macro), reason].append(sample)
    return [
        Unexplained(campaign.instruction_at(samples[0]), reasons[samples[0]], samples)
        for samples in groups.values()
    ]


class _Search:
    def __init__(
        self,
        campaign: Campaign,
        leaks: Mapping[int, float],
        spread: tuple[int, int],
        session: Session,
        replayer: Replayer,
    ) -> None:
        self._campaign, self._leaks, self._spread = campaign, leaks, spread
        self._session, self._replayer = session, replayer
        self._plan = campaign.recipe.plan
        self._wires: dict[tuple[int, DataWire], _LeakingWire] = {}
        self._unexplained = dict.fromkeys(leaks, _NO_WIRE)
        self._rows = 0
        self._rejoined: set[int] = set()

    def explanation(self) -> Causes:
        campaign = self._campaign
        if (run := campaign.point_at(0)) is None:
            raise UnfaithfulReplayError(
                "None of the campaign's first rows is a good one to follow."
            )
        for rows in ROWS_REPLAYED:
            pending = [sample for sample, why in self._unexplained.items() if why == _NO_WIRE]
            if pending and self._rows < campaign.rows - campaign.faults:
                self._test(pending, rows)
        rejoined = any(cycle in self._rejoined for cycle, _ in self._wires)
        cautions = [_MEASURED] * (not self._plan.probed) + [_REJOINED] * rejoined
        reworded = {} if self._plan.probed else {_NO_WIRE: _JITTER}
        reasons = {sample: reworded.get(why, why) for sample, why in self._unexplained.items()}
        unexplained = _by_line(campaign, reasons)
        return Causes(_grouped(self._causes(run)), unexplained, self._rows, cautions)

    def _test(self, samples: list[int], rows: int) -> None:
        cycles = sorted({cycle for sample in samples for cycle in self._cycles_of(sample)})
        replay = RowReplay(self._campaign, self._replayer)
        test = replay.test(cycles, rows, compare_paths=not self._rows)
        self._rejoined.update(itertools.compress(cycles, test.rejoined))
        self._rows = test.rows
        index_of = {cycle: index for index, cycle in enumerate(cycles)}
        for sample in samples:
            indices = [index_of[cycle] for cycle in self._cycles_of(sample)]
            found = [
                (at, wire)
                for at in indices
                for wire in _SIGNAL_OF
                if test.leaks[at, wire] and self._weight(wire)
            ]
            # A scope's polarity is unknown. On the probe, some wire must pull the sample's way.
            pulls = (
                test.t[at, wire] * self._weight(wire) * self._leaks[sample] for at, wire in found
            )
            if not any(pull > 0 or not self._plan.probed for pull in pulls):
                self._unexplained[sample] = _APART if test.apart[indices].any() else _NO_WIRE
                continue
            del self._unexplained[sample]
            for at, wire in found:
                t, unmasked = float(test.t[at, wire]), test.unmasked[at, wire].tolist()
                leaking = _LeakingWire(cycles[at], wire, t, unmasked)
                self._wires.setdefault((cycles[at], wire), leaking).samples.append(sample)

    def _cycles_of(self, sample: int) -> range:
        first, per_sample = self._plan.first_cycle, self._campaign.recipe.cycles_per_sample
        start = self._campaign.cycle_of(sample - self._spread[0])
        end = max(start + 1, math.ceil(first + (sample + self._spread[1] + 1) * per_sample - 1e-6))
        if self._plan.probed:
            return range(start, min(end, self._plan.end_cycle or end))
        return range(max(0, start - CYCLES_BEFORE), end + CYCLES_AFTER)

    def _weight(self, wire: DataWire) -> float:
        return self._plan.weights.get(_SIGNAL_OF[wire], 1.0) if self._plan.probed else 1.0

    def _causes(self, run: RunPoint) -> Iterator[Cause]:
        """One for each leaking wire in each cycle."""
        if not (cycles := sorted({cycle for cycle, _ in self._wires})):
            return
        self._replayer.progress.step("Following the values")
        window = self._campaign.recipe.window
        found = self._replayer.origins(dict(run.inputs), run.run_seed, window, cycles)
        if len(found) < len(cycles):
            raise UnfaithfulReplayError("The run that was followed leaves the window too early.")
        meetings = dict(zip(cycles, found, strict=True))
        pairs = {(cycle, wire): meetings[cycle].on(wire) for cycle, wire in self._wires}
        addresses = {meeting.pc for meeting in found}
        addresses.update(at for pair in pairs.values() for one in pair for at in addresses_in(one))
        session = self._session
        names = Names(self._campaign.folder, session.program, session.core, addresses, run)
        for key, leak in self._wires.items():
            before, after = (
                names.value(carried, unmasked=unmasked)
                for carried, unmasked in zip(pairs[key], leak.unmasked, strict=True)
            )
            named = f" {after.register}" * (leak.wire == DataWire.REGISTER)
            yield Cause(
                instruction=names.instructions[meetings[leak.cycle].pc],
                kind=kind_of(leak.wire, *pairs[key], unmasked=any(leak.unmasked)),
                signal=leak.wire.name.lower() + named,
                t=leak.t,
                before=before,
                after=after,
                cycles=[leak.cycle],
                samples=sorted(leak.samples, key=lambda sample: -abs(self._leaks[sample])),
                point=replace(run, cycle=leak.cycle),
            )


def _grouped(single: Iterator[Cause]) -> list[Cause]:
    """Line by line, the strongest first."""
    lines: dict[object, dict[object, list[Cause]]] = defaultdict(lambda: defaultdict(list))
    for cause in sorted(single, key=lambda cause: (-abs(cause.t), cause.cycles[0])):
        at = cause.instruction
        alike = cause.kind, cause.signal, cause.before.line, cause.after.line
        lines[(at.source, at.macro) if at.file else at.address][alike].append(cause)
    return [
        replace(
            group[0],
            cycles=[cause.cycles[0] for cause in group],
            samples=list(dict.fromkeys(sample for cause in group for sample in cause.samples)),
        )
        for groups in lines.values()
        for group in groups.values()
    ]
