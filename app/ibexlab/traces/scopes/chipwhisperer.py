"""ChipWhisperer Lite, Pro and Husky, which sample in step with the chip's clock-out pin."""

from __future__ import annotations

import contextlib
import importlib
import logging
import math
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from operator import attrgetter
from typing import Annotated, Any

import numpy as np

from ibexlab.base.errors import IbexLabError, InputError, ToolError
from ibexlab.base.installation import extra_remedy
from ibexlab.base.options import ChoiceOption, QuantityOption
from ibexlab.traces.scopes.chipwhisperer_models import MODELS
from ibexlab.traces.scopes.options import TriggerWait, parsed
from ibexlab.traces.scopes.polling import comes_true
from ibexlab.traces.scopes.readback import Setting, read_back
from ibexlab.traces.scopes.scope import Gain, MissedTriggerError, Scope, ScopeError, Span, Waveform

_LOG = logging.getLogger(__name__)
# In place of default_setup(), which would drive a clock on HS2 and a UART on TIO2.
_RELEASED_PINS = [
    Setting("clock output HS2", "io.hs2", None),
    Setting("high-power glitch switch", "io.glitch_hp", False),
    Setting("low-power glitch switch", "io.glitch_lp", False),
    *(
        Setting(f"pin {pin.upper()}", f"io.{pin}", "high_z")
        for pin in ("tio1", "tio2", "tio3", "tio4", "nrst", "pdic", "pdid")
    ),
]
_USUAL_SAMPLES_PER_CYCLE = 4
_HEADROOM = 1.25  # another input may take longer than the known answer
_FEWEST_SAMPLES = 24
_LOCK_SECONDS = 3.0
_COUNTER_SECONDS = 0.5  # the frequency counters settle within this time after a lock
_CLOCK_TOLERANCE = 0.02
_CRYSTAL_MULTIPLE_HZ = 48_000_000
_HALF_A_GAIN_STEP_DB = 0.35
_WAITING = 0x01  # in the FPGA's status
# The samples themselves show the first two. A window that opens again sets the third.
_HARMLESS_FLAGS = {"ADC clipped", "gain too low error", "trigger too soon error"}


@dataclass(frozen=True)
class ChipWhispererOptions:
    gain: Annotated[
        float,
        QuantityOption(
            "The amplifier's gain. A Lite or a Pro has -6.5 to 56.", least=-15, most=65, unit="dB"
        ),
    ] = 25
    samples_per_cycle: Annotated[
        str,
        ChoiceOption(
            "With auto, the most that the model can take at the chip's clock, up to 4.",
            choices=("auto", *map(str, range(1, 11))),
        ),
    ] = "auto"
    trigger_wait: TriggerWait = 2


class ChipWhisperer(Scope):
    Options = ChipWhispererOptions

    def __init__(self, address: str, options: Mapping[str, str]) -> None:
        chosen = parsed(ChipWhispererOptions, options)
        self._gain, self._wanted = chosen.gain, chosen.samples_per_cycle
        self._trigger_wait = chosen.trigger_wait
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
                is_nano = not hasattr(self._scope, "get_name")  # it has a class of its own
                self._name = "ChipWhisperer Nano" if is_nano else self._scope.get_name()
                if self._name not in MODELS:
                    cause = f"A {self._name} cannot sample in step with the chip's clock."
                    raise InputError(cause, "Use a Lite, a Pro or a Husky.")
                self._model = MODELS[self._name]
                self._apply(_RELEASED_PINS)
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
        counts = self._samples_per_cycle(span.clock_hz)
        self._span = span
        if not (gain := self.gain()).least <= gain.now <= gain.most:
            cause = f"A {self._name} has no gain of {self._gain:g} dB."
            raise InputError(cause, f"Give a number from {gain.least:g} to {gain.most:g}.")
        with _talking():
            self._follow_clock(counts)
            per_cycle = self._per_cycle
            wanted = math.ceil((span.end_cycle - span.first_cycle) * per_cycle * _HEADROOM)
            self._samples = min(max(wanted, _FEWEST_SAMPLES), self._model.buffer)
            self._apply(
                [
                    *self._model.modes,
                    Setting("gain in dB", "gain.db", self._gain, _HALF_A_GAIN_STEP_DB),
                    Setting("trigger pin", "trigger.triggers", "tio4"),
                    Setting("trigger slope", "adc.basic_mode", "rising_edge"),
                    Setting("decimation", "adc.decimate", 1),
                    Setting("record length", "adc.samples", self._samples),
                    Setting("number of samples before the trigger", "adc.presamples", 0),
                    Setting("offset", "adc.offset", span.first_cycle * per_cycle),
                ]
            )
            # The package works out gain.db from the range that it asked for.
            high = self._gain >= (15 if self._model.husky else 5.5)
            self._read_back([Setting("gain range", "gain.mode", "high" if high else "low")])
            self._scope.adc.timeout = self._trigger_wait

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

    def gain(self) -> Gain:
        return Gain(self._gain, *((-15, 65) if self._model.husky else (-6.5, 56)))

    def arm(self) -> None:
        self._armed = False
        with _talking():
            fpga = self._scope.sc
            fpga.arm(False)  # it arms on this bit's edge, and would keep a record that was not read
            _LOG.debug("%s: arm", self._name)
            self._scope.arm()
            if not comes_true(lambda: bool(fpga.getStatus() & _WAITING), _COUNTER_SECONDS):
                self._require_clock()
                raise ScopeError(
                    "The scope does not wait for the trigger.",
                    "Check that nothing but the chip's trigger pin drives TIO4.",
                )
        self._armed = True

    def read(self) -> Waveform:
        armed, self._armed = self._armed, False
        with _talking():
            # True means failure. The package then forces a trigger, so there is a worthless trace.
            missed = not armed or self._scope.capture()
            _LOG.debug("%s: capture, %s", self._name, "no trigger" if missed else "triggered")
            self._require_clock()  # first, because without a clock it sees no trigger either
            if missed:
                raise MissedTriggerError("The scope saw no trigger.", "Check the wire to TIO4.")
            if self._model.husky:
                self._require_no_error_flag()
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

    def _apply(self, settings: list[Setting]) -> None:
        for setting in settings:
            part, _, attribute = setting.key.partition(".")
            setattr(getattr(self._scope, part), attribute, setting.value)
        self._read_back(settings)

    def _read_back(self, settings: list[Setting]) -> None:
        self._scope.adc._clear_caches()  # or the package answers with what it was told
        read_back(settings, lambda path: attrgetter(path)(self._scope))

    def _samples_per_cycle(self, clock_hz: int) -> list[int]:
        """The counts that would do, the best first."""
        possible = self._model.multipliers(clock_hz)
        usual = [count for count in possible if count <= _USUAL_SAMPLES_PER_CYCLE]
        count = max(usual, default=1) if self._wanted == "auto" else int(self._wanted)
        if count not in possible:
            raise InputError(
                f"A {self._name} cannot take {count} samples a cycle at {clock_hz / 1e6:g} MHz.",
                f"Possible: {', '.join(map(str, possible)) or 'none'}.",
            )
        return usual[::-1] if self._wanted == "auto" else [count]

    def _follow_clock(self, counts: list[int]) -> None:
        clock, clock_hz = self._scope.clock, self._span.clock_hz
        clock.freq_ctr_src = "extclk"
        chosen = self._set_up_pll(counts) if self._model.husky else self._set_up_dcm(counts[0])
        self._read_back([Setting("frequency counter's input", "clock.freq_ctr_src", "extclk")])
        self._read_back(chosen)
        clock.reset_adc()
        if not comes_true(self._is_locked, _LOCK_SECONDS):
            raise ScopeError(
                f"The scope does not lock to the chip's {clock_hz / 1e6:g} MHz: it counts "
                f"{clock.freq_ctr / 1e6:.2f} MHz.",
                "Connect the board's clock-out pin to HS1.",
            )
        # A Lite's or a Pro's adc_freq is measured, and the package keeps its first reading.
        time.sleep(_COUNTER_SECONDS)
        rate = clock_hz * self._per_cycle
        self._read_back([Setting("sample rate", "clock.adc_freq", rate, rate * _CLOCK_TOLERANCE)])
        if self._model.husky:  # these flags stay set, also from before this connection
            clock.extclk_error = self._scope.XADC.status = 0

    def _set_up_dcm(self, count: int) -> list[Setting]:
        """For a Lite or a Pro. Returns what to read back."""
        self._per_cycle = count
        source = self._scope.clock.adc_src = f"extclk_x{count}"
        return [Setting("clock source", "clock.adc_src", source)]

    def _set_up_pll(self, counts: list[int]) -> list[Setting]:
        """For a Husky, whose setters only log their failures. Returns what to read back."""
        clock, clock_hz = self._scope.clock, self._span.clock_hz
        clock.adc_mul = 1  # or the rate might pass its limit on the way
        # The source changes only while the frequency made from the crystal is a whole number.
        clock.clkgen_freq = clock_hz
        if clock.clkgen_freq % 1:
            clock.clkgen_freq = _CRYSTAL_MULTIPLE_HZ
        clock.clkgen_src = "extclk"
        clock.clkgen_freq = clock_hz
        for count in counts:  # the PLL cannot make each multiple of each frequency
            clock.adc_mul = self._per_cycle = count
            if clock.adc_mul == count:
                break
        remedy = "Choose another value of the scope's option samples_per_cycle."
        return [
            Setting("clock source", "clock.clkgen_src", "extclk"),
            Setting("clock frequency", "clock.clkgen_freq", clock_hz, tolerance=1),
            Setting("number of samples a cycle", "clock.adc_mul", self._per_cycle, remedy=remedy),
        ]

    def _is_locked(self) -> bool:
        """The flag alone is not enough: a Lite's may stay set when its input stops."""
        clock = self._scope.clock
        counted = math.isclose(clock.freq_ctr, self._span.clock_hz, rel_tol=_CLOCK_TOLERANCE)
        return counted and bool(clock.adc_locked)

    def _require_clock(self) -> None:
        # A Husky also remembers a gap in the clock after which it has locked again.
        if not self._is_locked() or (self._model.husky and self._scope.clock.extclk_error):
            raise ScopeError("The scope has lost the chip's clock.", "Check the wire to HS1.")

    def _require_no_error_flag(self) -> None:
        """The package hands over a Husky's record whatever its FPGA says of it."""
        reports = self._scope.adc.errors, self._scope.XADC.errors()
        flags = [flag.strip() for report in reports if report for flag in report.split(",")]
        if faults := [flag for flag in flags if flag and flag not in _HARMLESS_FLAGS]:
            raise ScopeError(
                f"The scope reports a fault in this record: {', '.join(faults)}.",
                "Take fewer samples a cycle, and check its power supply and cooling.",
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
            "Check its USB cable, and the manual's udev rule. If there are several, name "
            "one as chipwhisperer:SERIAL.",
        ) from error
