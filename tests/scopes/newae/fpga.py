"""The FPGA of a Lite, a Pro and a Husky, as its registers show it.

Addresses and bits are those that chipwhisperer 6.0.0 uses. The trigger and the Husky's error flags
behave as in NewAE's Verilog for the Husky. A register that is not named here only stores its bytes.
"""

from collections import defaultdict

import numpy as np

from scopes.newae.clocks import SYSTEM_HZ, Cdci6214, Dcm, FrequencyCounter

GAIN, SETTINGS, STATUS, FIFO, PIN_COUNTER, CLOCKS, SYSTEM_CLOCK, ADC_COUNTER = (
    0,
    1,
    2,
    3,
    5,
    6,
    7,
    8,
)
VERSION, DECIMATE, SAMPLES, PRESAMPLES, FIFO_BYTES, OFFSET = 10, 15, 16, 17, 18, 26
CLOCK_PINS, TRIGGER_PINS, TRIGGER_MODULE, PIN_ROUTING = 38, 39, 40, 55
RECONFIGURATION = 52  # only on a Lite or a Pro
# Only on a Husky:
SEQUENCER, SEGMENTS, ALARMS, FIFO_ERRORS, GAIN_RANGE = 19, 32, 43, 44, 61
CLOCK_MONITOR, MOST_SAMPLES, MOST_SEGMENT_SAMPLES, PATTERN_LENGTH = 82, 93, 94, 104
_MMCM_PORTS = 62, 64  # each takes an address, with 0x80 to write, and the next register the data

_RESET, _RISING_EDGE, _ARM, _FORCE = 0x01, 0x24, 0x08, 0x40  # in SETTINGS
_TIO4, _HS1 = 0x20, 3


class Fpga:
    """`clock_hz` is on HS1, and `edge` is what happens on TIO4 and the measuring input."""

    BITS = 0

    def __init__(self, kind, capacity, time):
        self.time, self.capacity = time, capacity
        self.clock_hz = 50_000_000
        self.misses, self.edges = lambda edge: False, 0
        self.on_arming = lambda: None
        self.ignored = set()
        """Registers that keep their value."""
        self._registers = defaultdict(lambda: bytearray(32))
        self._waiting, self._codes = False, np.zeros(0, int)
        self._pin_counter = FrequencyCounter(self.clock_hz)
        self._adc_counter = FrequencyCounter(4 * SYSTEM_HZ)
        self[VERSION], self[SYSTEM_CLOCK] = kind << 11, SYSTEM_HZ
        self[CLOCK_PINS], self[TRIGGER_PINS], self[PIN_ROUTING] = _HS1, _TIO4, 0x0201  # a UART

    def __getitem__(self, address):
        return int.from_bytes(self._registers[address], "little")

    def __setitem__(self, address, value):
        self._registers[address][:] = value.to_bytes(32, "little")

    @property
    def pin_hz(self):
        return self.clock_hz if self[CLOCK_PINS] & 7 == _HS1 else 0

    @property
    def adc_hz(self):
        raise NotImplementedError

    def pass_time(self, seconds):
        self._pin_counter.follow(self.pin_hz, self.time.now)
        self._adc_counter.follow(self.adc_hz, self.time.now)
        self.time.sleep(seconds)

    def edge(self, volts):
        """`volts` has a value for each cycle, as a fraction of full scale."""
        if self._waiting and self._listens_to_the_pin():
            self.edges += 1
            if not self.misses(self.edges):
                self._record(volts)

    def write(self, address, content):
        if address not in self.ignored:
            before = self[address]
            self._registers[address][: len(content)] = content[
                :32
            ]  # longer ones configure glitches
            self._written(address, self[address] & ~before)

    def read(self, address, count):
        if address == FIFO:
            return self._packed().ljust(count, b"\0")[:count]
        return self._value(address).to_bytes(max(count, 32), "little")[:count]

    def _listens_to_the_pin(self):
        wired = self[TRIGGER_PINS] & 0x3F == _TIO4 and self[TRIGGER_MODULE] & 7 == 0
        return wired and self[SETTINGS] & _RISING_EDGE == _RISING_EDGE and self.adc_hz

    def _written(self, address, risen):
        if address != SETTINGS:
            return
        if risen & _RESET:
            self[SETTINGS], self[SAMPLES], self[OFFSET] = 0, self.capacity, 0
        if not self[SETTINGS] & _ARM:
            self._waiting = False
        elif risen & _ARM and self.adc_hz:
            self._arm()
        elif risen & _FORCE:
            self._record(np.zeros(0))

    def _arm(self):
        self._waiting, self._codes = True, np.zeros(0, int)
        self.on_arming()

    def _record(self, volts):
        ticks = self[OFFSET] + np.arange(min(self[SAMPLES], self.capacity)) * (self[DECIMATE] + 1)
        cycles = np.floor(ticks * self.clock_hz / (self.adc_hz or 1) + 1e-6).astype(int)
        signal, steps = np.append(volts, 0)[cycles.clip(max=len(volts))], 1 << self.BITS
        self._codes = np.rint((signal + 0.5) * steps).clip(0, steps - 1).astype(int)
        self._waiting = False

    def _value(self, address):
        if address == STATUS:
            return self._waiting | 2
        if counter := {PIN_COUNTER: self._pin_counter, ADC_COUNTER: self._adc_counter}.get(address):
            return counter.count(self.time.now)
        return self[address]

    def _packed(self):
        raise NotImplementedError


class Spartan(Fpga):
    """A Lite or a Pro."""

    BITS = 10
    _TIMES_1, _FROM_PIN, _RESET_DCM, _LOCKED = 0x02, 0x04, 0x10, 0x40  # in CLOCKS
    _ALWAYS_SET = 0x0200_00A0  # the register exists, and the clock generator is loaded and locked

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self._dcm = Dcm()

    @property
    def adc_hz(self):
        return self._is_locked() * self._input_hz * (1 if self[CLOCKS] & self._TIMES_1 else 4)

    @property
    def _input_hz(self):
        return self.pin_hz if self[CLOCKS] & self._FROM_PIN else SYSTEM_HZ

    def _is_locked(self):
        return self._dcm.is_locked(self._input_hz, self.time.now)

    def _written(self, address, risen):
        if address == CLOCKS and risen & self._RESET_DCM:
            self._dcm.reset(self._input_hz, self.time.now)
        super()._written(address, risen)

    def _value(self, address):
        if address == RECONFIGURATION:
            return 0  # no error
        if address == CLOCKS:
            locked = self._LOCKED * self._is_locked()
            return self[CLOCKS] & ~self._LOCKED | locked | self._ALWAYS_SET
        return len(self._packed()) if address == FIFO_BYTES else super()._value(address)

    def _packed(self):
        """A byte to synchronise, then words of three samples. Their top bits place the trigger."""
        triples = np.pad(self._codes, (0, -len(self._codes) % 3)).reshape(-1, 3)
        return b"\xac" + (triples << [0, 10, 20]).sum(axis=1).astype(">u4").tobytes()


class Husky(Fpga):
    BITS = 12
    FAST_OVERFLOW, CLIPPED, LOW_GAIN, TOO_SOON = 1 << 3, 1 << 5, 1 << 8, 1 << 9  # in FIFO_ERRORS

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.pll = Cdci6214()
        self._clock_has_changed = False
        self._last_pin_count = 0
        self._mmcm_registers = defaultdict(int)
        self[MOST_SAMPLES] = self[MOST_SEGMENT_SAMPLES] = self.capacity
        self[SEGMENTS], self[PATTERN_LENGTH] = 1, 192

    @property
    def adc_hz(self):
        return self.pll.adc_hz(self.pin_hz)

    def pass_time(self, seconds):
        super().pass_time(seconds)
        count, limit = self._pin_counter.count(self.time.now), self[CLOCK_MONITOR]
        self._clock_has_changed |= 0 < limit < abs(count - self._last_pin_count)
        self._last_pin_count = count

    def edge(self, volts):
        if not self._waiting:
            self[FIFO_ERRORS] |= self.TOO_SOON
        super().edge(volts)

    def _listens_to_the_pin(self):
        return super()._listens_to_the_pin() and not self[SEQUENCER] & 0x80

    def _written(self, address, risen):
        if address in _MMCM_PORTS:
            place = address, self[address] & 0x7F
            if self[address] & 0x80:
                self._mmcm_registers[place] = self[address + 1]
            self[address + 1] = self._mmcm_registers[place]
        if address == FIFO_ERRORS:
            self[FIFO_ERRORS] = 0
        if address == CLOCK_MONITOR and not self[CLOCK_MONITOR]:
            self._clock_has_changed = False
        super()._written(address, risen)

    def _arm(self):
        self[FIFO_ERRORS] = 0
        super()._arm()

    def _record(self, volts):
        super()._record(volts)
        self[FIFO_ERRORS] |= self.CLIPPED * bool(np.isin(self._codes, (0, 4095)).any())
        self[FIFO_ERRORS] |= self.LOW_GAIN * bool((abs(self._codes - 2048) < 128).all())

    def _value(self, address):
        return int(self._clock_has_changed) if address == CLOCK_MONITOR else super()._value(address)

    def _packed(self):
        """Two samples in three bytes."""
        first, second = np.pad(self._codes, (0, len(self._codes) % 2)).reshape(-1, 2).T
        parts = first >> 4, first << 4 & 0xF0 | second >> 8, second & 0xFF
        return np.stack(parts, axis=1).astype("u1").tobytes()
