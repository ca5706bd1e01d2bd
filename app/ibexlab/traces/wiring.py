"""Which pin of a board goes where on a scope. The command line and the GUI show the same rows."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from ibexlab.gateware.bitstream.boards import Board, board_named
from ibexlab.traces.plan import PROBE
from ibexlab.traces.scopes import driver_named


class Wire(NamedTuple):
    signal: str
    board: str
    scope: str


def wiring(board: str | Board, scope: str, options: Mapping[str, str] | None = None) -> list[Wire]:
    """`scope` is NAME or NAME:ADDRESS. Nothing is contacted. The simulated probe has no wires."""
    pins = board_named(board).pins
    if scope == PROBE:
        return []
    sockets = driver_named(scope).sockets(options or {})
    return [Wire(signal, getattr(pins, signal), socket) for signal, socket in sockets.items()]
