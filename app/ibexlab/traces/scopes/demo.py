"""The rehearsal scope: a made-up amplifier, converter and trigger behind the simulated probe.

Its faults are those of a real bench, but their sizes are invented and predict nothing.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from ibexlab.base.errors import InputError
from ibexlab.base.options import QuantityOption
from ibexlab.traces.scopes.options import TriggerLevel, parsed
from ibexlab.traces.scopes.scope import Gain, MissedTriggerError, Scope, Span, Waveform

NOTICE = "Simulated and uncalibrated: a rehearsal scope fed with bit flips, not a measurement."
MARGIN_CYCLES = 128
"""What it should be fed on either side of the span, which jitter and the filter bring into view."""

_MOST_SHIFT_CYCLES = 64
_STEPS = 256
_LEAST_DB, _MOST_DB = -20, 60
_FULL_SCALE_PER_FLIP = 0.0005  # at 0 dB
_FLIPS_AT_CENTRE = 32
_PIN_VOLTS = 3.3
_TIME_CONSTANTS_KEPT = 12


@dataclass(frozen=True)
class DemoOptions:
    gain: Annotated[
        float, QuantityOption("The amplifier's gain.", least=_LEAST_DB, most=_MOST_DB, unit="dB")
    ] = 16
    level: TriggerLevel = 1.65
    jitter: Annotated[
        float,
        QuantityOption(
            "The standard deviation of the trigger's time, with the level at half the swing.",
            least=0,
            most=16,
            step=0.25,
            unit="cycles",
        ),
    ] = 3
    missed: Annotated[
        float,
        QuantityOption("The share of triggers that it misses.", least=0, most=1, step=0.01),
    ] = 0.002
    samples_per_cycle: Annotated[
        int, QuantityOption("How many samples it takes in a cycle.", least=1, most=16, whole=True)
    ] = 4
    bandwidth: Annotated[
        float,
        QuantityOption("The corner of its first-order low-pass.", least=2, most=1000, unit="MHz"),
    ] = 40
    noise: Annotated[
        float,
        QuantityOption(
            "The standard deviation of each sample's noise.", least=0, most=1000, unit="bit flips"
        ),
    ] = 2


class DemoScope(Scope):
    """`feed` stands for its wires. A record depends on nothing but its options and that call."""

    Options = DemoOptions

    def __init__(self, address: str, options: Mapping[str, str]) -> None:
        if address:
            raise InputError("The rehearsal scope has no address.", "Write demo alone.")
        self._options = parsed(DemoOptions, options)
        self._armed = False
        self._record: Waveform | None = None

    @classmethod
    def sockets(cls, options: Mapping[str, str]) -> dict[str, str]:
        return {}

    def configure(self, span: Span) -> None:
        self._span = span

    def settings(self) -> dict[str, str]:
        values = {name: f"{value:.12g}" for name, value in vars(self._options).items()}
        return {"model": "simulated rehearsal scope", **values}

    def gain(self) -> Gain:
        return Gain(self._options.gain, _LEAST_DB, _MOST_DB)

    def arm(self) -> None:
        self._armed, self._record = True, None

    def feed(self, flips: NDArray[np.integer], first_cycle: int, seed: Sequence[int]) -> None:
        """A run has flipped so many bits in each cycle of its window, from `first_cycle` on."""
        options, random = self._options, np.random.default_rng(seed)
        # The pin's edge is steepest half way up. Where it is flatter, noise moves it further.
        height = options.level / _PIN_VOLTS
        slope = 4 * height * (1 - height)
        armed, self._armed = self._armed, False
        if not (armed and len(flips)) or slope <= 0 or random.random() < options.missed:
            return
        late = random.normal(0, options.jitter / slope)
        late = max(-_MOST_SHIFT_CYCLES, min(late, _MOST_SHIFT_CYCLES))
        signal = self._filtered(flips, self._span.first_cycle - first_cycle + late)
        signal += random.normal(-_FLIPS_AT_CENTRE, options.noise, len(signal))
        steps_per_flip = _STEPS * _FULL_SCALE_PER_FLIP * 10 ** (options.gain / 20)
        codes = np.rint(signal * steps_per_flip + _STEPS // 2).clip(0, _STEPS - 1)
        self._record = Waveform(
            (codes / _STEPS - 0.5).astype(np.float32),
            self._span.first_cycle / self._span.clock_hz,
            1 / (self._span.clock_hz * options.samples_per_cycle),
            (codes == 0) | (codes == _STEPS - 1),
        )

    def read(self) -> Waveform:
        record, self._record = self._record, None
        if record is None:
            remedy = "Check the scope's options level and missed."
            raise MissedTriggerError("The scope saw no trigger.", remedy)
        return record

    def close(self) -> None:
        """It holds nothing."""

    def _filtered(self, flips: NDArray[np.integer], start: float) -> NDArray[np.float64]:
        """The low-pass of a current that is level within each cycle, from cycle `start` on."""
        per_cycle, whole = self._options.samples_per_cycle, math.floor(start)
        constant = self._span.clock_hz / (2e6 * math.pi * self._options.bandwidth)  # in cycles
        taps = math.ceil(_TIME_CONSTANTS_KEPT * constant) + 2
        # Row n of `recent` has the flips of the cycles up to `whole + n + 1`, the oldest first.
        before = taps + _MOST_SHIFT_CYCLES
        cycles = np.zeros(2 * before + len(flips) + MARGIN_CYCLES)
        cycles[before : before + len(flips)] = flips
        recent = sliding_window_view(cycles, taps)[before + whole + 2 - taps :][: len(flips)]
        phases = start - whole + (np.arange(per_cycle) + 0.5) / per_cycle
        ages = np.arange(taps - 2, -2, -1)[:, None] + phases
        response = np.exp(-(ages - 1).clip(0) / constant) - np.exp(-ages.clip(0) / constant)
        return np.asarray(np.ascontiguousarray(recent) @ response).ravel()
