"""Keysight and Agilent InfiniiVision."""

from __future__ import annotations

from ibexlab.traces.scopes.scpi import EXTERNAL, Record, ScpiScope, codes_of

_RUNNING = 0x08  # in the operation status


class Keysight(ScpiScope):
    MAKERS = ("Keysight", "Agilent")

    def _setup_commands(self) -> list[str]:
        return [
            ":STOP",
            f":CHAN{self._channel}:DISP ON",
            ":ACQ:TYPE NORM",
            ":TRIG:SWE NORM",
            ":TRIG:MODE EDGE",
            f":TRIG:SOURCE {'EXT' if self._trigger == EXTERNAL else f'CHAN{self._trigger}'}",
            f":TRIG:LEV {self._level}",
            ":TRIG:SLOPE POS",
            f":WAV:SOUR CHAN{self._channel}",
            ":WAV:POIN:MODE RAW",
            ":WAV:POIN MAX",
            f":WAV:FORM {'WORD' if self._wide else 'BYTE'}",
            ":WAV:UNSIGNED 1",
            ":WAV:BYTEORDER LSBFIRST",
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
        _, _, points, _, interval, x_origin, x_reference, step, y_origin, y_reference = preamble
        block = self._instrument.block(":WAV:DATA?")
        codes = codes_of(block, "<u2" if self._wide else "u1", round(points))
        # Unlike Rigol's, this y_origin is in volts.
        volts_at_zero = y_origin - y_reference * step
        return Record(codes, step, volts_at_zero, x_origin - x_reference * interval, interval)
