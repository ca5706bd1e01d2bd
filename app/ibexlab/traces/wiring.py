"""Which pin of a board goes where on a scope: as rows, and as the drawing that is made of them."""

from __future__ import annotations

import html
import os
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ibexlab.base import files
from ibexlab.base.arguments import as_path
from ibexlab.base.errors import InputError
from ibexlab.gateware.bitstream.boards import Board, board_named
from ibexlab.traces.plan import PROBE
from ibexlab.traces.scopes import driver_named

CAUTION = "The board's pins are 3.3 V outputs. This wiring has not been tried on a physical scope."

_WIDTH, _BOX, _MARGIN, _PADDING = 720, 260, 10, 14
_HEADER, _ROW, _LINE, _LETTERS = 44, 62, 16, 30
# Each one's name, and a colour that stands out on white and on black. None looks like a supply.
_WIRES = {
    "trigger": ("Trigger", "#d9822b"),
    "clock": ("Clock", "#3d8fe0"),
    "ground": ("Ground", "#8a8f98"),
    "power": ("Measured signal", "#2fa46a"),
}


class Wire(NamedTuple):
    signal: str
    board: str
    scope: str

    def __str__(self) -> str:
        return f"{self.signal}: {self.board} -> {self.scope}"


def wiring(board: str | Board, scope: str, options: Mapping[str, str] | None = None) -> list[Wire]:
    """`scope` is NAME or NAME:ADDRESS. Nothing is contacted. What is simulated has no wires."""
    pins = board_named(board).pins
    if scope == PROBE:
        return []
    sockets = driver_named(scope).sockets(options or {})
    return [Wire(signal, getattr(pins, signal), socket) for signal, socket in sockets.items()]


def save_wiring(
    file: str | os.PathLike[str], board: str, scope: str, options: Mapping[str, str] | None = None
) -> list[Wire]:
    """Draw the wires between a board and a scope, and return them. Nothing is contacted.

    Args:
        file: Ends in .svg.
        board: Such as "ulx3s".
        scope: A driver's NAME or NAME:ADDRESS.
        options: The driver's, which may choose its channels.
    """
    path = as_path("file", file)
    if path.suffix.lower() != ".svg":
        raise InputError(f"Cannot save the wiring as {path.name}.", "End it in .svg.")
    if not (wires := wiring(board, scope, options)):
        raise InputError(f"The scope {scope} is simulated, and has no wires.", "Name a real one.")
    files.require_writable(path)
    files.write_bytes(path, drawing(wires, board, scope).encode(errors="replace"))
    return wires


def drawing(
    wires: Sequence[Wire], board: str, scope: str, ink: str = "#1f2328", paper: str = "#ffffff"
) -> str:
    """As SVG: the board on the left, the scope on the right, and a row for each wire."""
    height, right = _HEADER + _ROW * len(wires), _WIDTH - _MARGIN - _BOX
    whole = height + 2 * _MARGIN + 2 * _LINE
    parts = [f'<rect width="{_WIDTH}" height="{whole}" fill="{paper}"/>']
    for x, title in (_MARGIN, f"Board: {board}"), (right, f"Scope: {scope.partition(':')[0]}"):
        size = f'width="{_BOX}" height="{height}" rx="8"'
        parts.append(f'<rect x="{x}" y="{_MARGIN}" {size} fill="none" stroke="{ink}"/>')
        parts += _text([title], x + _BOX // 2, _MARGIN + _HEADER // 2, "middle", "bold")
    for index, wire in enumerate(wires):
        y, left = _MARGIN + _HEADER + _ROW * index + _ROW // 2, _MARGIN + _BOX
        name, colour = _WIRES[wire.signal]
        parts.append(f'<path d="M{left} {y}H{right}" stroke="{colour}" stroke-width="3"/>')
        parts += (f'<circle cx="{x}" cy="{y}" r="6" fill="{colour}"/>' for x in (left, right))
        parts += _text([name], _WIDTH // 2, y - _LINE + 2, "middle", "bold")
        parts += _text(textwrap.wrap(wire.board, _LETTERS), left - _PADDING, y, "end")
        parts += _text(textwrap.wrap(wire.scope, _LETTERS), right + _PADDING, y, "start")
    parts += _text([CAUTION], _WIDTH // 2, whole - _LINE - 2, "middle")
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{whole}" '
        f'viewBox="0 0 {_WIDTH} {whole}" font-family="sans-serif" font-size="13" fill="{ink}">\n'
        + "\n".join(parts)
        + "\n</svg>\n"
    )


def _text(
    lines: Sequence[str], x: int, middle: int, anchor: str, weight: str = "normal"
) -> Iterator[str]:
    first = middle - _LINE * (len(lines) - 1) // 2 + _LINE // 4
    for index, line in enumerate(lines):
        place = f'x="{x}" y="{first + _LINE * index}" text-anchor="{anchor}"'
        yield f'<text {place} font-weight="{weight}">{html.escape(line)}</text>'
