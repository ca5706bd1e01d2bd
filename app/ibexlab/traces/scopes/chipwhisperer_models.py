"""How the ChipWhisperers that can follow the chip's clock differ."""

from __future__ import annotations

from dataclasses import dataclass

from ibexlab.traces.scopes.readback import Setting


@dataclass(frozen=True)
class Model:
    bits: int
    fastest_hz: int
    buffer: int
    husky: bool = False
    modes: tuple[Setting, ...] = ()
    """What only this model has, and what another program may have left otherwise."""

    def multipliers(self, clock_hz: int) -> list[int]:
        """The samples a cycle that it can take."""
        possible = range(1, 11) if self.husky else (1, 4)
        return [count for count in possible if count * clock_hz <= self.fastest_hz]


_PLAIN_FIFO = Setting("FIFO mode", "adc.fifo_fill_mode", "normal")
_NO_STREAM = Setting("stream mode", "adc.stream_mode", False)
_PIN_TRIGGER = Setting("trigger module", "trigger.module", "basic")
_HUSKY_MODES = (
    _NO_STREAM,
    Setting("trigger sequencer", "trigger.sequencer_enabled", False),
    _PIN_TRIGGER,
    Setting("number of segments", "adc.segments", 1),
)
MODELS = {
    "ChipWhisperer Lite": Model(10, 105_000_000, 24_400, modes=(_PLAIN_FIFO,)),
    "ChipWhisperer Pro": Model(
        10, 105_000_000, 96_000, modes=(_PLAIN_FIFO, _NO_STREAM, _PIN_TRIGGER)
    ),
    "ChipWhisperer Husky": Model(12, 200_000_000, 131_070, husky=True, modes=_HUSKY_MODES),
    "ChipWhisperer Husky Plus": Model(12, 250_000_000, 327_828, husky=True, modes=_HUSKY_MODES),
}
