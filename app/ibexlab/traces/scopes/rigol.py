"""Rigol DS1000Z, MSO5000 and DHO."""

from __future__ import annotations

import numpy as np

from ibexlab.traces.scopes.scope import ScopeError
from ibexlab.traces.scopes.scpi import EXTERNAL, Record, ScpiScope, codes_of

_PAGE = 250_000  # the most bytes that a DS1000Z sends at once


class Rigol(ScpiScope):
    MAKERS = ("Rigol",)

    def _setup_commands(self) -> list[str]:
        return [
            ":STOP",
            f":CHAN{self._channel}:DISP ON",
            ":ACQ:TYPE NORM",
            ":TRIG:MODE EDGE",
            f":TRIG:EDGE:SOUR {'EXT' if self._trigger == EXTERNAL else f'CHAN{self._trigger}'}",
            f":TRIG:EDGE:LEV {self._level}",
            ":TRIG:EDGE:SLOPE POS",
            f":WAV:SOUR CHAN{self._channel}",
            ":WAV:MODE RAW",
            f":WAV:FORM {'WORD' if self._wide else 'BYTE'}",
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
        self._instrument.write(":SING")

    def _is_waiting(self) -> bool:
        return self._instrument.text(":TRIG:STAT?") == "WAIT"

    def _has_finished(self) -> bool:
        return self._instrument.text(":TRIG:STAT?") == "STOP"  # TD passes too quickly to be seen

    def _fetch(self) -> Record:
        preamble = self._instrument.numbers(":WAV:PRE?", 10)
        _, _, points, _, interval, x_origin, x_reference, step, y_origin, y_reference = preamble
        length = self._record_length(round(points))
        page = _PAGE // (2 if self._wide else 1)
        pages = []
        for start in range(0, length, page):
            stop = min(start + page, length)
            self._instrument.write(f":WAV:STAR {start + 1}", f":WAV:STOP {stop}")  # counted from 1
            block = self._instrument.block(":WAV:DATA?")
            pages.append(codes_of(block, "<u2" if self._wide else "u1", stop - start))
        if not pages:
            raise ScopeError("The scope's record is empty.")
        # Unlike Keysight's, this y_origin is in codes.
        volts_at_zero = -(y_origin + y_reference) * step
        start_seconds = x_origin - x_reference * interval
        return Record(np.concatenate(pages), step, volts_at_zero, start_seconds, interval)

    def _record_length(self, points: int) -> int:
        """A DHO's preamble may give the size of a page in place of the record's."""
        try:
            return round(float(self._instrument.text(":ACQ:MDEP?")))
        except ValueError:  # AUTO
            return points
