"""Keysight and Agilent InfiniiVision."""

from __future__ import annotations

from ibexlab.traces.scopes.readback import Setting
from ibexlab.traces.scopes.scpi import EXTERNAL, Record, ScpiScope, codes_of, require_single_shot

_RUNNING = 0x08  # in the operation status


class Keysight(ScpiScope):
    MAKERS = ("Keysight", "Agilent")

    def _steps(self) -> list[Setting | str]:
        channel = f"CHAN{self._channel}"
        source = "EXT" if self._trigger == EXTERNAL else f"CHAN{self._trigger}"
        return [
            ":STOP",
            Setting("channel's display", f":{channel}:DISP", "ON"),
            Setting("time base mode", ":TIM:MODE", "MAIN", optional=True),  # or there is no RAW
            Setting("memory mode", ":ACQ:MODE", "RTIM", optional=True),  # not segmented
            Setting("acquisition mode", ":ACQ:TYPE", "NORM"),
            Setting("trigger sweep", ":TRIG:SWE", "NORM"),
            Setting("trigger type", ":TRIG:MODE", "EDGE"),
            Setting("trigger source", ":TRIG:SOURCE", source),
            Setting("trigger coupling", ":TRIG:COUP", "DC", optional=True),
            Setting("trigger filter", ":TRIG:REJ", "OFF", optional=True),  # it delays the edge
            self._trigger_level(":TRIG:LEV"),
            Setting("trigger slope", ":TRIG:SLOPE", "POS"),
            Setting("data source", ":WAV:SOUR", channel),
            Setting("data mode", ":WAV:POIN:MODE", "RAW"),
            ":WAV:POIN MAX",
            Setting("data format", ":WAV:FORM", "WORD" if self._wide else "BYTE"),
            Setting("unsigned format", ":WAV:UNSIGNED", 1),
            Setting("byte order", ":WAV:BYTEORDER", "LSBFIRST"),
        ]

    def _queries(self) -> dict[str, str]:
        channel = f":CHAN{self._channel}"
        return {
            "vertical scale": f"{channel}:SCAL?",
            "vertical offset": f"{channel}:OFFS?",
            "coupling": f"{channel}:COUP?",
            "bandwidth limit": f"{channel}:BWL?",
            "time base": ":TIM:SCAL?",
            "horizontal position": ":TIM:POS?",
            "trigger source": ":TRIG:SOURCE?",
            "trigger level": ":TRIG:LEV?",
        }

    def _start_shot(self) -> None:
        self._instrument.write(":STOP")  # after a missed trigger it is still armed
        self._instrument.text(":AER?")  # reading clears what an earlier arming left
        self._instrument.write(":SING")

    def _is_waiting(self) -> bool:
        return self._instrument.integer(":AER?") == 1

    def _has_finished(self) -> bool:
        return not self._instrument.integer(":OPER:COND?") & _RUNNING

    def _fetch(self) -> Record:
        preamble = self._instrument.numbers(":WAV:PRE?", 10)
        points, shots, interval, x_origin, x_reference, step, y_origin, y_reference = preamble[2:]
        require_single_shot(shots)
        block = self._instrument.block(":WAV:DATA?")
        codes = codes_of(block, "<u2" if self._wide else "u1", round(points))
        # Unlike Rigol's, this y_origin is in volts.
        volts_at_zero = y_origin - y_reference * step
        return Record(codes, step, volts_at_zero, x_origin - x_reference * interval, interval)
