"""Tektronix scopes that have the WFMOUTPRE commands: MDO, MSO and DPO."""

from __future__ import annotations

from ibexlab.traces.scopes.scpi import EXTERNAL, Record, ScpiScope, codes_of

_SCALE = ("XINCR", "XZERO", "PT_OFF", "YMULT", "YOFF", "YZERO")


class Tektronix(ScpiScope):
    MAKERS = ("Tektronix",)

    @property
    def _source(self) -> str:
        return "AUX" if self._trigger == EXTERNAL else f"CH{self._trigger}"

    def _setup_commands(self) -> list[str]:
        return [
            "HEADER 0",
            "ACQUIRE:STATE 0",
            f"SELECT:CH{self._channel} ON",
            "ACQUIRE:MODE SAMPLE",
            "ACQUIRE:STOPAFTER SEQUENCE",
            "TRIG:A:MODE NORMAL",
            "TRIG:A:TYP EDGE",
            f"TRIG:A:EDGE:SOU {self._source}",
            "TRIG:A:EDGE:SLO RIS",
            f"TRIG:A:LEV:{self._source} {self._level}",
            f"DATA:SOURCE CH{self._channel}",
            "DATA:ENCDG SRIBINARY",
            f"WFMOUTPRE:BYT_N {2 if self._wide else 1}",
            "DATA:START 1",
        ]

    def _queries(self) -> dict[str, str]:
        channel = f"CH{self._channel}"
        return {
            "vertical scale": f"{channel}:SCALE?",
            "vertical offset": f"{channel}:OFFSET?",
            "vertical position": f"{channel}:POSITION?",
            "coupling": f"{channel}:COUPLING?",
            "bandwidth limit": f"{channel}:BANDWIDTH?",
            "time base": "HORIZONTAL:SCALE?",
            "horizontal position": "HORIZONTAL:POSITION?",
            "record length": "HORIZONTAL:RECORDLENGTH?",
            "trigger source": "TRIG:A:EDGE:SOU?",
            "trigger level": f"TRIG:A:LEV:{self._source}?",
        }

    def _start_shot(self) -> None:
        self._instrument.write("ACQUIRE:STATE 1")

    def _is_waiting(self) -> bool:
        return self._instrument.text("TRIGGER:STATE?").startswith("REA")

    def _has_finished(self) -> bool:
        return self._instrument.integer("ACQ:STATE?") == 0

    def _fetch(self) -> Record:
        length = self._instrument.integer("HORIZONTAL:RECORDLENGTH?")
        self._instrument.write(f"DATA:STOP {length}")
        interval, x_zero, trigger_point, step, y_offset, y_zero = (
            self._instrument.number(f"WFMOUTPRE:{name}?") for name in _SCALE
        )
        codes = codes_of(self._instrument.block("CURVE?"), "<i2" if self._wide else "i1", length)
        start_seconds = x_zero - trigger_point * interval
        return Record(codes, step, y_zero - y_offset * step, start_seconds, interval)
