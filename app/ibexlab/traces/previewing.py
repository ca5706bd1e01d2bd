"""Repeating a run to look at it, once for a report or for as long as someone turns the knobs."""

from __future__ import annotations

import contextlib
import itertools
import math
import time
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from typing import Annotated

import numpy as np

from ibexlab.base import limits
from ibexlab.base.errors import CancelledError, IbexLabError, InputError
from ibexlab.base.options import IntegerOption, SwitchOption, checked
from ibexlab.measure.session import Session
from ibexlab.traces.bench import ChangedSetupError
from ibexlab.traces.knobs import Knobs
from ibexlab.traces.plan import CapturePlan
from ibexlab.traces.preview import Preview, Shot
from ibexlab.traces.probe import ProbeModel
from ibexlab.traces.schedule import Schedule
from ibexlab.traces.scopes import MissedTriggerError, ScopeError
from ibexlab.traces.scopes.options import GAIN
from ibexlab.traces.setup import acquirer_for, known_answer

DEFAULT_SHOTS = 32

ShotCount = Annotated[int, IntegerOption("How many runs to look at.", limit=limits.PREVIEW_SHOTS)]
AutoGain = Annotated[bool, SwitchOption("First find the gain that fills the converter's range.")]

_FRAME_SECONDS = 0.04
_MOST_SAMPLES_HELD = 1 << 25
_NO_SAMPLES = np.empty(0, np.float32)
_WANTED_PEAK = 0.75  # of the range: a campaign's inputs reach further than these few
_GAIN_SHOTS, _GAIN_ROUNDS = 16, 16
_STEP_DOWN_DB, _MOST_STEP_UP_DB, _CLOSE_ENOUGH_DB = 9, 20, 1


class _Viewer:
    """Takes the rows that a campaign of this plan would, once each, and keeps the latest."""

    def __init__(self, session: Session, plan: CapturePlan, kept: int) -> None:
        self._schedule = Schedule(session, plan)
        self._answer = answer = known_answer(session, plan, self._schedule)
        self._ranged = answer.with_range(plan)
        self._rows = itertools.count()
        self._shots: deque[Shot] = deque(maxlen=kept)
        model = ProbeModel(self._ranged, answer.window, answer.cycles)
        self._acquirer = acquirer_for(session, model, session.progress.note, jobs=1)
        self.gain = self._acquirer.gain()

    def shoot(self) -> None:
        row = next(self._rows)
        try:
            taken = self._acquirer.attempt(self._schedule, row)
        except MissedTriggerError:
            self._shots.append(Shot(_NO_SAMPLES, missed=True))
            return
        if fault := taken.faults.get(row):
            self._shots.append(Shot(_NO_SAMPLES, fault=fault))
            return
        facts = (taken.arrays[name].item() for name in ("cycles", "clipped", "cut_short"))
        self._shots.append(Shot(taken.trace(row), *facts))
        while (
            len(self._shots) > 2 and sum(len(s.samples) for s in self._shots) > _MOST_SAMPLES_HELD
        ):
            self._shots.popleft()

    def preview(self, gain: float | None = None) -> Preview:
        scale = self._acquirer.cycles_per_sample, self.gain is not None
        origin = self._answer.result.provenance
        return Preview(self._ranged, origin, list(self._shots), *scale, gain)

    def close(self) -> None:
        self._acquirer.close()


@checked
def preview(
    session: Session,
    plan: CapturePlan,
    *,
    shots: ShotCount = DEFAULT_SHOTS,
    auto_gain: AutoGain = False,
) -> Preview:
    """Of very long traces it keeps fewer shots, and says how many."""
    gain = find_gain(session, plan) if auto_gain else None
    with contextlib.closing(_Viewer(session, with_gain(plan, gain), shots)) as viewer:
        for done in range(shots):
            session.progress.step("Previewing", done, shots)
            viewer.shoot()
        return viewer.preview(gain)


def with_gain(plan: CapturePlan, gain: float | None) -> CapturePlan:
    if gain is None:
        return plan
    return replace(plan, scope_options={**plan.scope_options, GAIN: f"{gain:g}"})


def find_gain(session: Session, plan: CapturePlan) -> float:
    """The gain, in steps of half a dB, at which the peak takes three quarters of the range."""
    plan = replace(plan, decimate=1)  # it is the converter's own samples that clip
    wanted: float | None = None
    ceiling = math.inf  # the lowest gain that has clipped
    for _ in range(_GAIN_ROUNDS):
        with contextlib.closing(_Viewer(session, with_gain(plan, wanted), _GAIN_SHOTS)) as viewer:
            if (possible := viewer.gain) is None:
                cause = "This scope's gain cannot be set from here."
                raise InputError(cause, "Set the vertical range by hand, and watch for clipping.")
            gain = possible.now
            for done in range(_GAIN_SHOTS):
                session.progress.step(f"Trying a gain of {gain:g} dB", done, _GAIN_SHOTS)
                viewer.shoot()
            seen = viewer.preview()
        if seen.peak is None:
            raise ScopeError(
                f"No gain can be found: {seen.verdict.headline}", " ".join(seen.remarks())
            )
        if seen.clipped:
            step, ceiling = float(-_STEP_DOWN_DB), min(gain, ceiling)
        else:
            step = min(20 * math.log10(_WANTED_PEAK / max(seen.peak, 1e-9)), _MOST_STEP_UP_DB)
        wanted = min(round(2 * (gain + step)) / 2, possible.most, ceiling - _CLOSE_ENOUGH_DB)
        wanted = max(wanted, possible.least)
        if seen.clipped and wanted >= gain:
            cause = f"The signal clips even at the lowest gain, {gain:g} dB."
            raise ScopeError(cause, "Use a smaller shunt, or an attenuator.")
        if not seen.clipped and abs(wanted - gain) < _CLOSE_ENOUGH_DB:
            return gain
    raise ScopeError(
        "No gain can be found: the signal's height keeps changing.", "Check the probe."
    )


def watch(session: Session, knobs: Knobs, show: Callable[[Preview | IbexLabError], None]) -> None:
    """Preview until cancelled.

    What a turn of a knob can mend is shown like a frame, and then waits for that turn.
    """
    plan, progress = knobs.plan, session.progress

    def undisturbed() -> bool:
        progress.check()
        return knobs.plan == plan and not knobs.gain_wanted.is_set()

    with contextlib.suppress(CancelledError):
        while True:
            plan, gain = knobs.plan, None
            try:
                if knobs.gain_wanted.is_set():
                    knobs.gain_wanted.clear()
                    gain = find_gain(session, plan)
                viewer = _Viewer(session, with_gain(plan, gain), DEFAULT_SHOTS)
                with contextlib.closing(viewer):
                    progress.step("Previewing")
                    while undisturbed():
                        due = time.monotonic() + _FRAME_SECONDS
                        viewer.shoot()
                        show(viewer.preview(gain))
                        gain = None  # it is news only once
                        time.sleep(max(due - time.monotonic(), 0))
            except (InputError, ScopeError, ChangedSetupError) as error:
                show(error)
                while undisturbed():
                    time.sleep(_FRAME_SECONDS)
