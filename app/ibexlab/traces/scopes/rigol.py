"""Rigol DS1000Z, MSO5000 and DHO."""

from __future__ import annotations

import numpy as np

from ibexlab.traces.scopes.readback import Setting
from ibexlab.traces.scopes.scope import ScopeError
from ibexlab.traces.scopes.scpi import EXTERNAL, Record, ScpiScope, codes_of, require_single_shot

_PAGE = 250_000  # the most bytes that a DS1000Z sends at once


class Rigol(ScpiScope):
    MAKERS = ("Rigol",)

    def _steps(self) -> list[Setting | str]:
        channel = f"CHAN{self._channel}"
        source = "EXT" if self._trigger == EXTERNAL else f"CHAN{self._trigger}"
        return [
            ":STOP",
            Setting("channel's display", f":{channel}:DISP", "ON"),
            Setting("time base mode", ":TIM:MODE", "MAIN", optional=True),
            Setting("acquisition mode", ":ACQ:TYPE", "NORM"),
            Setting("trigger type", ":TRIG:MODE", "EDGE"),
            Setting("trigger source", ":TRIG:EDGE:SOUR", source),
            Setting("trigger coupling", ":TRIG:COUP", "DC", optional=True),  # filters delay it
            self._trigger_level(":TRIG:EDGE:LEV"),
            Setting("trigger slope", ":TRIG:EDGE:SLOPE", "POS"),
            Setting("data source", ":WAV:SOUR", channel),
            Setting("data mode", ":WAV:MODE", "RAW"),
            Setting("data format", ":WAV:FORM", "WORD" if self._wide else "BYTE"),
        ]

    def _queries(self) -> dict[str, str]:
        channel = f":CHAN{self._channel}"
        return {
            "vertical scale": f"{channel}:SCAL?",
            "vertical offset": f"{channel}:OFFS?",
            "coupling": f"{channel}:COUP?",
            "bandwidth limit": f"{channel}:BWL?",
            "time base": ":TIM:SCAL?",
            "horizontal position": ":TIM:OFFS?",
            "record length": ":ACQ:MDEP?",
            "trigger source": ":TRIG:EDGE:SOUR?",
            "trigger level": ":TRIG:EDGE:LEV?",
        }

    def _start_shot(self) -> None:
        if ",DHO" in self._model.upper():
            # Only a change of mode makes it take its count of points from the memory's depth again.
            self._instrument.write(":WAV:MODE NORM", ":WAV:MODE RAW")
        self._instrument.write(":SING")

    def _is_waiting(self) -> bool:
        return self._instrument.text(":TRIG:STAT?") == "WAIT"

    def _has_finished(self) -> bool:
        return self._instrument.text(":TRIG:STAT?") == "STOP"  # TD passes too quickly to be seen

    def _fetch(self) -> Record:
        preamble = self._instrument.numbers(":WAV:PRE?", 10)
        points, shots, interval, x_origin, x_reference, step, y_origin, y_reference = preamble[2:]
        require_single_shot(shots)
        length = self._record_length(round(points))
        page = _PAGE // (2 if self._wide else 1)
        pages = []
        for start in range(0, length, page):
            stop = min(start + page, length)
            self._instrument.write(f":WAV:STAR {start + 1}", f":WAV:STOP {stop}")  # counted from 1
            if length > page:  # one page in another's place would have the right length
                first = Setting("first point to send", ":WAV:STAR", start + 1)
                first.require(self._instrument.text(f"{first.key}?"))
            block = self._instrument.block(":WAV:DATA?")
            pages.append(codes_of(block, "<u2" if self._wide else "u1", stop - start))
        if not pages:
            raise ScopeError("The scope's record is empty.")
        codes = np.concatenate(pages)
        if y_reference < 256 and codes.max() < 256:
            codes = codes.astype("u1")  # an 8-bit model pads its codes to words, and clips at 255
        # Unlike Keysight's, this y_origin is in codes.
        volts_at_zero = -(y_origin + y_reference) * step
        start_seconds = x_origin - x_reference * interval
        return Record(codes, step, volts_at_zero, start_seconds, interval)

    def _record_length(self, points: int) -> int:
        """A DHO's preamble may give the size of a page in place of the record's."""
        try:
            return round(float(self._instrument.text(":ACQ:MDEP?")))
        except ValueError:  # AUTO
            return points
