"""Teledyne LeCroy X-Stream scopes."""

from __future__ import annotations

import struct
from typing import Any

from ibexlab.traces.scopes.readback import Setting
from ibexlab.traces.scopes.scope import ScopeError
from ibexlab.traces.scopes.scpi import EXTERNAL, Record, ScpiScope, codes_of, require_single_shot

_ARMED, _ACQUIRED = 0x2000, 0x0001  # events of the register INR

# Places in a waveform's descriptor, in bytes from the text WAVEDESC, and their formats.
_SAMPLE_COUNT = 116, "<i"
_FIRST_POINT = 132, "<i"
_SPARSING = 136, "<i"
_SEGMENT_COUNT = 144, "<i"
_SWEEP_COUNT = 148, "<i"
_GAIN = 156, "<f"
_OFFSET = 160, "<f"
_INTERVAL = 176, "<f"
_START = 180, "<d"
_DESCRIPTOR_BYTES = 188


class LeCroy(ScpiScope):
    MAKERS = ("LeCroy",)

    _events = 0

    @property
    def _source(self) -> str:
        return "EX" if self._trigger == EXTERNAL else f"C{self._trigger}"

    def _setup_commands(self) -> list[str]:
        self._instrument.write("COMM_HEADER OFF")  # or even *ESR? is answered with its name
        return super()._setup_commands()

    def _steps(self) -> list[Setting | str]:
        source = self._source
        return [
            Setting("data format", "COMM_FORMAT", f"DEF9,{'WORD' if self._wide else 'BYTE'},BIN"),
            Setting("byte order", "COMM_ORDER", "LO"),
            "WAVEFORM_SETUP SP,0,NP,0,FP,0,SN,0",  # every point; each descriptor confirms it
            "TRIG_MODE STOP",
            Setting("channel's display", f"C{self._channel}:TRACE", "ON"),
            Setting("trigger source", "TRIG_SELECT", f"EDGE,SR,{source}"),
            Setting("trigger coupling", f"{source}:TRIG_COUPLING", "DC", optional=True),
            self._trigger_level(f"{source}:TRIG_LEVEL"),
            Setting("trigger slope", f"{source}:TRIG_SLOPE", "POS"),
        ]

    def _queries(self) -> dict[str, str]:
        channel = f"C{self._channel}"
        return {
            "vertical scale": f"{channel}:VOLT_DIV?",
            "vertical offset": f"{channel}:OFFSET?",
            "coupling": f"{channel}:COUPLING?",
            "bandwidth limit": "BANDWIDTH_LIMIT?",
            "time base": "TIME_DIV?",
            "horizontal position": "TRIG_DELAY?",
            "record length": "MEMORY_SIZE?",
            "trigger source": "TRIG_SELECT?",
            "trigger level": f"{self._source}:TRIG_LEVEL?",
        }

    def _start_shot(self) -> None:
        self._instrument.write("TRIG_MODE STOP")  # after a missed trigger it is still armed
        self._instrument.text("INR?")
        self._events = 0
        self._instrument.write("TRIG_MODE SINGLE")

    def _is_waiting(self) -> bool:
        return self._has_happened(_ARMED)

    def _has_finished(self) -> bool:
        return self._has_happened(_ACQUIRED)

    def _has_happened(self, event: int) -> bool:
        self._events |= self._instrument.integer("INR?")  # reading clears it
        return bool(self._events & event)

    def _fetch(self) -> Record:
        answer = self._instrument.block(f"C{self._channel}:WF? DESC")
        _, name, rest = answer.partition(b"WAVEDESC")
        if len(descriptor := name + rest) < _DESCRIPTOR_BYTES:
            raise ScopeError("The scope's record has no descriptor.")

        def field(place: tuple[int, str]) -> Any:
            return struct.unpack_from(place[1], descriptor, place[0])[0]

        if field(_SEGMENT_COUNT) > 1:
            raise ScopeError("The scope records a sequence of shots.", "Switch sequence mode off.")
        require_single_shot(field(_SWEEP_COUNT))
        # The descriptor's times are those of the whole record, whatever part of it is sent.
        Setting("first point to send", "FP", 0).require(field(_FIRST_POINT))
        Setting("step between points sent", "SP", 1).require(max(field(_SPARSING), 1))
        block = self._instrument.block(f"C{self._channel}:WF? DAT1")
        codes = codes_of(block, "<i2" if self._wide else "i1", field(_SAMPLE_COUNT))
        # Single precision makes 5 ns into 4.99999997, which adds up over a long record.
        interval = float(f"{field(_INTERVAL):.7g}")
        return Record(codes, field(_GAIN), -field(_OFFSET), field(_START), interval)
