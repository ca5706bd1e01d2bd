"""A stand-in for the package chipwhisperer that notes every use, for real_package.py to check."""

import numpy as np

from ibexlab.chip.memory_map import Chip


class Part:
    """Such as scope.adc. Its attributes are in the device's `values`, by their dotted names."""

    def __init__(self, device, name):
        vars(self).update(_device=device, _name=name)

    def __getattr__(self, name):
        device, path = self._device, f"{self._name}.{name}"
        if path not in device.values:
            return device.method(path, lambda: None)
        device.uses.append(["get", path])
        return device.values[path]

    def __setattr__(self, name, value):
        self._device.uses.append(["set", f"{self._name}.{name}", value])
        self._device.values[f"{self._name}.{name}"] = value


class Device:
    """Takes the place of both the package and its scope."""

    sn = "FAKE"

    def __init__(self, model):
        self.uses, self.misses, self.edges = [], lambda edge: False, 0
        self.values = {"clock.freq_ctr": int(Chip.NOMINAL_HZ), "clock.adc_locked": True}
        self._steps = 4096 if "Husky" in model else 1024
        self._armed, self._volts, self._codes = False, None, None
        for name in ("adc", "clock", "gain", "io", "trigger"):
            setattr(self, name, Part(self, name))
        vars(self.clock)["reset_adc"] = self.method("clock.reset_adc", self._lock)
        self.scope = self.method("scope", lambda sn: self)
        self.get_name = self.method("get_name", lambda: f"ChipWhisperer {model}")
        self.arm = self.method("arm", self._arm)
        self.capture = self.method("capture", self._capture)
        self.get_last_trace = self.method("get_last_trace", lambda as_int: self._codes)
        self.dis = self.method("dis", lambda: None)

    def method(self, path, work):
        def call(**arguments):
            self.uses.append(["call", path, arguments])
            return work(**arguments)

        return call

    def edge(self, volts):
        self.edges += self._armed
        if self._armed and not self.misses(self.edges):
            self._volts = volts
        self._armed = False

    @property
    def _per_cycle(self):
        return self.values.get("clock.adc_mul") or int(self.values["clock.adc_src"][-1])

    def _lock(self):
        self.values["clock.adc_freq"] = self.values["clock.freq_ctr"] * self._per_cycle

    def _arm(self):
        self._armed, self._volts = True, None

    def _capture(self):
        """After a time-out there is a trace too, from a forced trigger."""
        offset, count = self.values["adc.offset"], self.values["adc.samples"]
        signal = np.zeros(0) if self._volts is None else self._volts.repeat(self._per_cycle)
        signal = np.pad(signal[offset:], (0, count))[:count]
        self._codes = np.rint((signal + 0.5) * self._steps).clip(0, self._steps - 1).astype("u2")
        return self._volts is None
