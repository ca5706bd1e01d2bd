"""Capturing with a scope, through missed triggers and lost connections."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Generator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ibexlab.base.errors import CancelledError, IbexLabError, InputError, TargetError
from ibexlab.measure.block import Block
from ibexlab.measure.session import Session
from ibexlab.traces.plan import DEMO, CapturePlan
from ibexlab.traces.probe import flips, last_cycle_kept
from ibexlab.traces.samples import decimated
from ibexlab.traces.schedule import PlannedRows, Schedule
from ibexlab.traces.scopes import (
    Gain,
    MissedTriggerError,
    Scope,
    ScopeError,
    Span,
    Waveform,
    open_scope,
)
from ibexlab.traces.scopes.demo import MARGIN_CYCLES, DemoScope
from ibexlab.traces.shots import Acquirer, Shots, cycles_of

MAX_ATTEMPTS = 8
"""For one row. The pauses between them double, and add up to about half a minute."""
FIRST_PAUSE_SECONDS = 0.25

_ROUNDING = 1e-6  # of a sample, so that one that lies exactly on a cycle's edge counts as in it


class ChangedSetupError(IbexLabError):
    """Further traces would not be comparable with those so far, so trying again is no use."""


def require_same(what: str, before: dict[str, Any], now: dict[str, Any]) -> None:
    changes = [
        f"{key} is {now.get(key)}, and was {before.get(key)}"
        for key in dict.fromkeys([*before, *now])
        if before.get(key) != now.get(key)
    ]
    if changes:
        raise ChangedSetupError(
            f"{what} has changed since the campaign began: {'; '.join(changes)}.",
            "Set it back and resume, or start another campaign.",
        )


def chip_facts(session: Session) -> dict[str, Any]:
    identity = session.target.identity
    return {
        "design": identity.design_hash,
        "clock": identity.clock_hz,
        "simulated": identity.simulated,
    }


class Bench(Acquirer):
    """`window_cycles` is the longest window to expect. `log` gets a line for each retry."""

    def __init__(
        self,
        session: Session,
        plan: CapturePlan,
        window: int,
        window_cycles: int,
        log: Callable[[str], None],
    ) -> None:
        if plan.scope == DEMO and not session.target.observable:
            raise InputError(
                f"The rehearsal scope cannot see into {session.target.address}.",
                "Name a real scope, or use the target sim.",
            )
        self._session = session
        self._plan = plan
        self._window = window
        self._window_cycles = window_cycles
        self._log = log
        self._chip = chip_facts(session)
        end = window_cycles if plan.end_cycle is None else plan.end_cycle
        self._span = Span(session.target.identity.clock_hz, plan.first_cycle, end)
        self._scope: Scope | None = None
        self._chip_lost = False
        self._interval: float | None = None
        self._settings: dict[str, str] | None = None
        self._connected_scope()
        self._options_before = session.options
        session.options = replace(session.options, pin_window=window + 1)

    def shots(self, schedule: Schedule, rows: range) -> Generator[Shots, None, None]:
        yield from (self._shot_with_retries(schedule.rows([row])) for row in rows)

    def attempt(self, schedule: Schedule, row: int) -> Shots:
        return self._shot(schedule.rows([row]), 0)

    def gain(self) -> Gain | None:
        return self._connected_scope().gain()

    def settings(self) -> dict[str, Any]:
        return {**(self._settings or {}), "sample interval": self._interval}

    @property
    def cycles_per_sample(self) -> float:
        return (self._interval or 0) * self._span.clock_hz * self._plan.decimate

    def close(self) -> None:
        self._disconnect_scope()
        self._session.options = self._options_before

    def _disconnect_scope(self) -> None:
        if self._scope is not None:
            self._scope.close()
            self._scope = None

    def _connected_scope(self) -> Scope:
        if self._scope is None:
            scope = open_scope(self._plan.scope, self._plan.scope_options)
            try:
                scope.configure(self._span)
                settings = scope.settings()
                if self._settings is None:
                    self._settings = settings
                require_same("The scope", self._settings, settings)
            except BaseException:
                scope.close()
                raise
            self._scope = scope
        return self._scope

    def _shot_with_retries(self, planned: PlannedRows) -> Shots:
        (row,) = planned.numbers
        for attempt in range(MAX_ATTEMPTS):
            self._session.progress.check()
            try:
                shot = self._shot(planned, attempt)
                shot.arrays["retries"][0] = attempt
                return shot
            except TargetError as error:
                self._log(f"row {row}, attempt {attempt + 1}: {error.cause}")
                if attempt == MAX_ATTEMPTS - 1:
                    cause = f"Row {row} failed {MAX_ATTEMPTS} times. {error.cause}"
                    raise TargetError(cause, error.remedy) from error
                if isinstance(error, MissedTriggerError):
                    continue
                # Either way the scope may hold a record of this attempt, so it starts afresh.
                self._disconnect_scope()
                self._chip_lost = self._chip_lost or not isinstance(error, ScopeError)
                self._pause(FIRST_PAUSE_SECONDS * 2**attempt)
        raise AssertionError("the last attempt returns or raises")

    def _pause(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline and not self._session.progress.cancelled:
            time.sleep(min(0.05, seconds))

    def _shot(self, planned: PlannedRows, attempt: int) -> Shots:
        session = self._session
        if self._chip_lost:
            session.reconnect()
            require_same("The chip", self._chip, chip_facts(session))
            self._chip_lost = False
        session.runner()  # uploads, and checks the upload, if the chip lacks the program
        scope = self._connected_scope()

        scope.arm()
        block = self._run(scope, planned, attempt)
        block.check(session.reference)
        shot = Shots.of(planned, block, self._window, np.empty(0, np.float32), np.array([0]))
        try:
            waveform = scope.read()
        except ScopeError:
            if not shot.faults:
                raise
            self._disconnect_scope()
            return shot  # a fault is a finding: it is kept, even without its trace
        cycles = cycles_of(block.examples[0], self._window)
        return replace(shot, arrays=shot.arrays | self._arrays_of(waveform, cycles))

    def _run(self, scope: Scope, planned: PlannedRows, attempt: int) -> Block:
        session = self._session
        if isinstance(scope, DemoScope):
            first = max(self._plan.first_cycle - MARGIN_CYCLES, 0)
            end = last_cycle_kept(self._plan, self._window_cycles) + MARGIN_CYCLES
            block, (counts,) = flips(session, planned, self._window, first, end)
            scope.feed(counts.sum(axis=1), first, (*planned.numbers, attempt, session.options.seed))
            return block
        runner = session.runner()
        block = runner.run_block(planned.numbers, planned.inputs, session.progress.quiet())
        if not block.complete:
            raise CancelledError
        return block

    def _arrays_of(self, waveform: Waveform, cycles: int | None) -> dict[str, NDArray[Any]]:
        interval = waveform.interval_seconds
        if not (0 < interval < math.inf and math.isfinite(waveform.start_seconds)):
            raise ScopeError(f"The scope gives no usable time base: {interval} s a sample.")
        self._interval = self._interval or interval
        require_same(
            "The scope", {"sample interval": self._interval}, {"sample interval": interval}
        )

        def sample_at(cycle: int) -> int:
            seconds = cycle / self._span.clock_hz - waveform.start_seconds
            return math.ceil(seconds / interval - _ROUNDING)

        cycles = self._span.end_cycle if cycles is None else cycles
        start = sample_at(self._plan.first_cycle)
        end = max(start, sample_at(min(cycles, self._plan.end_cycle or cycles)))
        if start < 0:  # every sample would be taken for another cycle than its own
            raise ChangedSetupError(
                f"The scope's record starts {-start} samples after the first cycle to capture.",
                "Move the trigger position onto the screen, or capture a later range of cycles.",
            )
        samples = decimated(waveform.samples[start:end], self._plan.decimate)
        if not np.isfinite(samples).all():
            raise ScopeError("The scope gave a sample that is not finite.", "Check its range.")
        return {
            "traces": samples[None],
            "lengths": np.array([len(samples)], np.uint32),
            "clipped": np.array([waveform.clipped[start:end].any()]),
            "cut_short": np.array([end > len(waveform.samples)]),
        }
