"""The clocks inside a ChipWhisperer, on a time that passes only when somebody waits."""

SYSTEM_HZ = 96_000_000
CRYSTAL_HZ = 12_000_000 * (1 + 50e-6)  # no two crystals agree
LOCK_SECONDS = 0.02
SETTLING_SECONDS = 0.45


class VirtualTime:
    """Takes the place of the module `time`."""

    def __init__(self):
        self.now = 0.0

    def sleep(self, seconds):
        self.now += seconds

    def monotonic(self):
        return self.now

    time = monotonic


class FrequencyCounter:
    """Counts edges during 2**23 cycles of the system clock, and follows a change slowly."""

    def __init__(self, hz):
        self._before, self._hz, self._since = hz, hz, 0.0

    def follow(self, hz, now):
        if hz != self._hz:
            self._before, self._hz, self._since = self._shown(now), hz, now

    def count(self, now):
        return round(self._shown(now) * 2**23 / SYSTEM_HZ)

    def _shown(self, now):
        progress = min((now - self._since) / SETTLING_SECONDS, 1)
        return self._before + (self._hz - self._before) * progress


class Dcm:
    """The clock manager of a Lite or a Pro. It locks to the input that it has at a reset."""

    def __init__(self):
        self._locked_to, self._since = SYSTEM_HZ, -1.0

    def reset(self, input_hz, now):
        self._locked_to, self._since = input_hz, now

    def is_locked(self, input_hz, now):
        # Without an input nothing clocks the flag, so it stays as it was.
        follows = self._locked_to >= 5e6 and input_hz in (self._locked_to, 0)
        return follows and now >= self._since + LOCK_SECONDS


class Cdci6214:
    """A Husky's PLL: reference / divider * feedback is the oscillator, and output 3 the ADC's."""

    _CONTROL, _INPUT, _STATUS, _DIVIDER, _FEEDBACK, _PRESCALER, _OUTPUT_3 = 0, 1, 7, 27, 29, 30, 49
    _RESET, _RECALIBRATE, _SYNCHRONISE = 1 << 2, 1 << 4, 1 << 5  # these clear themselves

    def __init__(self):
        self.registers = [0] * 71
        self.ignored = set()
        """Registers that keep their value."""
        self._calibrated_for = None

    @property
    def follows_pin(self):
        return bool(self.registers[self._INPUT] & 1 << 8)

    def write(self, address, value):
        if address == self._CONTROL:
            if value & (self._RESET | self._RECALIBRATE):
                self._calibrated_for = self._ratio
            value &= ~(self._RESET | self._RECALIBRATE | self._SYNCHRONISE)
        if address not in self.ignored:
            self.registers[address] = value

    def read(self, address, pin_hz):
        if address == self._STATUS:
            return bool(self._oscillator_hz(pin_hz)) << 11
        return self.registers[address]

    def adc_hz(self, pin_hz):
        divider = self.registers[self._OUTPUT_3] & 0x3FFF
        prescaler = 4 + (self.registers[self._PRESCALER] & 3)
        return self._oscillator_hz(pin_hz) / prescaler / divider if divider else 0

    @property
    def _ratio(self):
        feedback = self.registers[self._FEEDBACK]
        divider = self.registers[self._DIVIDER] & 0xFF or 0.5
        return (feedback & 0x3FFF) * (4 + (feedback >> 14)) / divider

    def _oscillator_hz(self, pin_hz):
        """0 unless it is locked."""
        hz = (pin_hz if self.follows_pin else CRYSTAL_HZ) * self._ratio
        return hz if 2.39e9 <= hz <= 2.81e9 and self._calibrated_for == self._ratio else 0
