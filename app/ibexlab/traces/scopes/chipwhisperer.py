"""ChipWhisperer Lite, Pro and Husky, which sample in step with the chip's clock-out pin."""

from __future__ import annotations

import contextlib
import importlib
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ibexlab.errors import IbexLabError, InputError, ToolError
from ibexlab.installation import extra_remedy
from ibexlab.traces.scopes.options import Options
from ibexlab.traces.scopes.polling import comes_true
from ibexlab.traces.scopes.scope import MissedTriggerError, Scope, ScopeError, Span, Waveform


@dataclass(frozen=True)
class _Model:
    bits: int
    fastest_hz: int
    buffer: int
    husky: bool = False

    def multipliers(self, clock_hz: int) -> list[int]:
        """The samples a cycle that it can take."""
        possible = range(1, 11) if self.husky else (1, 4)
        return [count for count in possible if count * clock_hz <= self.fastest_hz]


_MODELS = {
    "ChipWhisperer Lite": _Model(10, 105_000_000, 24_400),
    "ChipWhisperer Pro": _Model(10, 105_000_000, 96_000),
    "ChipWhisperer Husky": _Model(12, 200_000_000, 131_070, husky=True),
    "ChipWhisperer Husky Plus": _Model(12, 250_000_000, 327_828, husky=True),
}
_DEFAULTS = {"gain": "25", "samples_per_cycle": "auto", "trigger_wait": "2"}
_USUAL_SAMPLES_PER_CYCLE = 4
_HEADROOM = 1.25  # another input may take longer than the known answer
_FEWEST_SAMPLES = 24
_LOCK_SECONDS = 3.0
_CLOCK_TOLERANCE = 0.02


class ChipWhisperer(Scope):
    def __init__(self, address: str, options: Mapping[str, str]) -> None:
        chosen = Options(options, _DEFAULTS)
        self._gain = chosen.number("gain", -15, 65)
        self._wanted = chosen.choice("samples_per_cycle", ["auto", *map(str, range(1, 11))])
        self._trigger_wait = chosen.number("trigger_wait", 0.001, 3600)
        self._armed = False
        try:
            package = importlib.import_module("chipwhisperer")
        except ImportError as error:
            remedy = extra_remedy("chipwhisperer")
            raise ToolError("This scope needs the package chipwhisperer.", remedy) from error
        with _talking():
            self._scope: Any = package.scope(sn=address or None)
        try:
            with _talking():
                self._name = self._scope.get_name()
                if self._name not in _MODELS:
                    cause = f"A {self._name} cannot sample in step with the chip's clock."
                    raise InputError(cause, "Use a Lite, a Pro or a Husky.")
                self._model = _MODELS[self._name]
                self._release_pins()
        except BaseException:
            self.close()
            raise

    @classmethod
    def sockets(cls, options: Mapping[str, str]) -> dict[str, str]:
        return {
            "trigger": "20-pin connector, pin 16 (TIO4)",
            "clock": "20-pin connector, pin 4 (HS1)",
            "ground": "20-pin connector, pin 17. Leave pins 3 and 18 (3.3 V) open",
            "power": "Measure",
        }

    def configure(self, span: Span) -> None:
        per_cycle = self._per_cycle = self._samples_per_cycle(span.clock_hz)
        self._span = span
        if not (self._model.husky or -6.5 <= self._gain <= 56):
            cause = f"A {self._name} has no gain of {self._gain:g} dB."
            raise InputError(cause, "Give a number from -6.5 to 56.")
        wanted = math.ceil((span.end_cycle - span.first_cycle) * per_cycle * _HEADROOM)
        self._samples = min(max(wanted, _FEWEST_SAMPLES), self._model.buffer)
        with _talking():
            self._follow_clock()
            self._scope.gain.db = self._gain
            self._scope.trigger.triggers = "tio4"
            adc = self._scope.adc
            adc.basic_mode = "rising_edge"
            adc.decimate = 1
            adc.presamples = 0
            adc.offset = span.first_cycle * per_cycle
            adc.samples = self._samples
            adc.timeout = self._trigger_wait

    def settings(self) -> dict[str, str]:
        with _talking():
            return {
                "model": self._name,
                "serial number": str(self._scope.sn),
                "gain": f"{self._scope.gain.db:.1f} dB",
                "samples a cycle": str(self._per_cycle),
                "offset": str(self._scope.adc.offset),
                "record length": str(self._scope.adc.samples),
            }

    def arm(self) -> None:
        with _talking():
            self._scope.arm()
        self._armed = True

    def read(self) -> Waveform:
        armed, self._armed = self._armed, False
        with _talking():
            # True means failure. The package then forces a trigger, so there is a worthless trace.
            if not armed or self._scope.capture():
                raise MissedTriggerError("The scope saw no trigger.", "Check the wire to TIO4.")
            if not self._scope.clock.adc_locked:
                raise ScopeError("The scope has lost the chip's clock.", "Check the wire to HS1.")
            # The default of as_int differs between releases.
            codes = np.asarray(self._scope.get_last_trace(as_int=True))
        if len(codes) != self._samples:
            raise ScopeError(f"The scope sends {len(codes):,} of {self._samples:,} samples.")
        steps, clock_hz = 1 << self._model.bits, self._span.clock_hz
        return Waveform(
            (codes / steps - 0.5).astype(np.float32),
            self._span.first_cycle / clock_hz,
            1 / (clock_hz * self._per_cycle),
            (codes == 0) | (codes == steps - 1),
        )

    def close(self) -> None:
        with contextlib.suppress(Exception):
            self._scope.dis()

    def _release_pins(self) -> None:
        """In place of default_setup(), which would drive a clock on HS2 and a UART on TIO2."""
        io = self._scope.io
        io.hs2 = None
        io.tio1 = io.tio2 = io.tio3 = io.tio4 = "high_z"
        io.nrst = io.pdic = io.pdid = "high_z"

    def _samples_per_cycle(self, clock_hz: int) -> int:
        possible = self._model.multipliers(clock_hz)
        usual = [count for count in possible if count <= _USUAL_SAMPLES_PER_CYCLE]
        count = max(usual, default=1) if self._wanted == "auto" else int(self._wanted)
        if count not in possible:
            raise InputError(
                f"A {self._name} cannot take {count} samples a cycle at {clock_hz / 1e6:g} MHz.",
                f"Possible: {', '.join(map(str, possible)) or 'none'}.",
            )
        return count

    def _follow_clock(self) -> None:
        clock, clock_hz = self._scope.clock, self._span.clock_hz
        if self._model.husky:
            clock.adc_mul = 1  # or the rate might pass its limit on the way
            clock.clkgen_src = "extclk"
            clock.clkgen_freq = clock_hz
            clock.adc_mul = self._per_cycle
        else:
            clock.adc_src = f"extclk_x{self._per_cycle}"
        clock.freq_ctr_src = "extclk"
        clock.reset_adc()

        # The Husky's setters only log their failures, so the outcome has to be looked at.
        def in_step() -> bool:
            rates = clock.freq_ctr, clock.adc_freq / self._per_cycle
            near = all(math.isclose(rate, clock_hz, rel_tol=_CLOCK_TOLERANCE) for rate in rates)
            return near and bool(clock.adc_locked)

        if not comes_true(in_step, _LOCK_SECONDS):
            raise ScopeError(
                f"The scope does not lock to the chip's {clock_hz / 1e6:g} MHz: it counts "
                f"{clock.freq_ctr / 1e6:.2f} MHz.",
                "Connect the board's clock-out pin to HS1.",
            )


@contextlib.contextmanager
def _talking() -> Iterator[None]:
    try:
        yield
    except IbexLabError:
        raise
    except Exception as error:  # libusb's errors, OSError, ValueError, and even Warning
        raise ScopeError(
            f"The ChipWhisperer fails: {str(error).rstrip('.')}.",
            "Check its USB cable. If there are several, name one as chipwhisperer:SERIAL.",
        ) from error
