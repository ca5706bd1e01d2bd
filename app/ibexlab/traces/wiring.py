"""Which pin of a board goes where on a scope. The command line and the GUI show the same rows."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from ibexlab.gateware.bitstream.boards import PYNQ_Z2, PYNQ_Z2_JTAG, ULX3S, Board, board_named
from ibexlab.traces.plan import PROBE
from ibexlab.traces.scopes import driver_named

_SUPPLY = "A shunt in the FPGA's core supply, or a field probe"
_PMOD_B = {
    "trigger": "PMODB pin 7 (V16)",
    "clock": "PMODB pin 9 (V12)",
    "ground": "PMODB pin 11",
    "power": _SUPPLY,
}
_J1 = {"trigger": "J1 gp0 (B11)", "clock": "J1 gp1 (A10)", "ground": "J1 GND", "power": _SUPPLY}
_PINS = {PYNQ_Z2: _PMOD_B, PYNQ_Z2_JTAG: _PMOD_B, ULX3S: _J1}


class Wire(NamedTuple):
    signal: str
    board: str
    scope: str


def wiring(board: str | Board, scope: str, options: Mapping[str, str] | None = None) -> list[Wire]:
    """`scope` is NAME or NAME:ADDRESS. Nothing is contacted. The simulated probe has no wires."""
    pins = _PINS[board_named(board)]
    if scope == PROBE:
        return []
    sockets = driver_named(scope).sockets(options or {})
    return [Wire(signal, pins[signal], socket) for signal, socket in sockets.items()]
