"""Tektronix scopes that have the WFMOUTPRE commands: MDO, MSO and DPO."""

from __future__ import annotations

import re

from ibexlab.traces.scopes.readback import Setting
from ibexlab.traces.scopes.scpi import EXTERNAL, Record, ScpiScope, codes_of

_SCALE = ("XINCR", "XZERO", "PT_OFF", "YMULT", "YOFF", "YZERO")
# The 2, 4, 5 and 6 Series, as MSO58 or LPD64, and the 5000, 7000 and 70000 Series.
_HAS_AUXLEVEL = re.compile(r",\s*((MSO|LPD)[2456]\d(?!\d)|(MSO|DPO|DSA)[57]\d{3})", re.IGNORECASE)


class Tektronix(ScpiScope):
    MAKERS = ("Tektronix",)

    @property
    def _source(self) -> str:
        return "AUX" if self._trigger == EXTERNAL else f"CH{self._trigger}"

    @property
    def _level_header(self) -> str:
        if self._trigger == EXTERNAL and _HAS_AUXLEVEL.search(self._model):
            return "TRIG:AUXLEVEL"
        return f"TRIG:A:LEV:{self._source}"

    def _steps(self) -> list[Setting | str]:
        channel = f"CH{self._channel}"
        return [
            "HEADER 0",
            "ACQUIRE:STATE 0",
            Setting("channel's display", f"SELECT:{channel}", "ON"),
            Setting("FastAcq", "ACQUIRE:FASTACQ:STATE", "OFF", optional=True),
            Setting("FastFrame", "HORIZONTAL:FASTFRAME:STATE", "OFF", optional=True),
            Setting("acquisition mode", "ACQUIRE:MODE", "SAMPLE"),
            Setting("stop condition", "ACQUIRE:STOPAFTER", "SEQUENCE"),
            Setting("number of shots", "ACQUIRE:SEQUENCE:NUMSEQUENCE", 1, optional=True),
            Setting("trigger sweep", "TRIG:A:MODE", "NORMAL"),
            Setting("trigger type", "TRIG:A:TYP", "EDGE"),
            Setting("second trigger", "TRIG:B:STATE", "OFF", optional=True),
            Setting("trigger source", "TRIG:A:EDGE:SOU", self._source),
            Setting("trigger coupling", "TRIG:A:EDGE:COUP", "DC", optional=True),
            Setting("trigger slope", "TRIG:A:EDGE:SLO", "RIS"),
            self._trigger_level(self._level_header),
            Setting("data source", "DATA:SOURCE", channel),
            Setting("data format", "DATA:ENCDG", "SRIBINARY"),
            Setting("data resolution", "DATA:RESOLUTION", "FULL", optional=True),
            Setting("resampling", "DATA:RESAMPLE", 1, optional=True),
            Setting("bytes a sample", "WFMOUTPRE:BYT_N", 2 if self._wide else 1),
            Setting("first point to send", "DATA:START", 1),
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
            "trigger level": f"{self._level_header}?",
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
