"""Telling a run's outputs from its frame: all else that the controller answers about it.

Runs with equal frames, and inputs of equal lengths, have the same result but for inputs, outputs
and seed. So a frame is interpreted once, and a further run costs one `unpack` and a look-up.
"""

from __future__ import annotations

import operator
import struct
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ibexlab.chip.protocol import PIECE_BYTES, Answers
from ibexlab.experiment.interface import Field

Pieces = tuple[bytes, ...]
_Picker = Callable[[Pieces], Pieces]

_LAYOUTS_KEPT = 8  # each is tried in turn


class Layout(NamedTuple):
    """How to cut one run's answers into pieces, and which of those are what."""

    format: str
    frame: tuple[int, ...]
    outputs: tuple[int, ...]


class Frames:
    """The frames seen so far, each with a number."""

    def __init__(self) -> None:
        self._layouts: dict[Layout, tuple[struct.Struct, _Picker, _Picker, dict[Pieces, int]]] = {}

    def add(self, layout: Layout, content: bytes, start: int, number: int) -> None:
        if layout not in self._layouts:
            if len(self._layouts) == _LAYOUTS_KEPT:
                del self._layouts[next(iter(self._layouts))]
            pickers = _picker(layout.frame), _picker(layout.outputs)
            self._layouts[layout] = struct.Struct(layout.format), *pickers, {}
        cutter, frame_of, _, numbers = self._layouts[layout]
        numbers[frame_of(cutter.unpack_from(content, start))] = number

    def find(self, content: bytes, start: int) -> tuple[int, Pieces, int] | None:
        """If the run at `start` has a known frame: its number, the outputs, and the run's end.

        A frame holds every length that decides the layout, so a wrong layout finds none.
        """
        for cutter, frame_of, outputs_of, numbers in self._layouts.values():
            if (end := start + cutter.size) <= len(content):
                pieces = cutter.unpack_from(content, start)
                if (number := numbers.get(frame_of(pieces))) is not None:
                    return number, outputs_of(pieces), end
        return None


class RunAnswers(Answers):
    """Notes which bytes of one run's answers only hold its outputs, while they are taken."""

    def __init__(self, content: bytes, start: int) -> None:
        super().__init__(content)
        self.position = self._start = start
        self._spans: list[tuple[int, int, bool]] = []
        self._in_one_piece = True

    def output(self, field: Field) -> tuple[int, bytes]:
        """The length that the program gave the field, and its content."""
        start = self.position
        if field.length_address is None:
            length, content = field.max_size, self.take(field.max_size)
        else:
            length, content = self.counted(field.max_size)
            start += 4 * bool(field.max_size)
            self._in_one_piece &= len(content) <= PIECE_BYTES
        self._spans.append((start, len(content), True))
        return length, content

    def repeats_output(self, start: int, size: int) -> None:
        """Say that these bytes, which are taken next, belong to an output."""
        if size > 0:
            self._spans.append((start, size, False))

    def layout(self, *, outputs_matter: bool) -> Layout | None:
        """Of all that was taken. None if an output is not in one piece.

        With `outputs_matter`, the outputs are also part of the frame, and so are their repeats.
        """
        if not self._in_one_piece:
            return None
        codes, outputs, position, values = [], [], self._start, 0
        for start, size, is_output in self._spans:
            if is_output or not outputs_matter:
                codes += [f"{start - position}s", f"{size}{'s' if is_output else 'x'}"]
                outputs += [values + 1] * is_output
                position, values = start + size, values + 1 + is_output
        frame = [index for index in range(values + 1) if outputs_matter or index not in outputs]
        return Layout("".join(codes) + f"{self.position - position}s", (*frame,), (*outputs,))


def _picker(indices: Sequence[int]) -> _Picker:
    if len(indices) > 1:
        return operator.itemgetter(*indices)
    return operator.itemgetter(slice(indices[0], indices[0] + 1) if indices else slice(0))
