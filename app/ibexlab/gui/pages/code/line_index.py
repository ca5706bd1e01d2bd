"""What ties a listing to its sources, in both directions."""

from __future__ import annotations

import functools
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from ibexlab.base.presentation import Place
from ibexlab.measure.disassembly import Row
from ibexlab.toolchain.code_map import InlinedFrame


class LineIndex:
    """Which rows of a listing come from which lines, through inlining and macros."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self.frames: list[Sequence[InlinedFrame]] = [
            () if isinstance(row, str) or not row.after else row.after.frames for row in rows
        ]
        self._rows: dict[tuple[Path, int | None], list[int]] = defaultdict(list)
        self._lines: dict[Path, dict[int, int]] = defaultdict(dict)
        resolved = functools.cache(Path.resolve)
        for index, frames in enumerate(self.frames):
            for _, place in frames:
                if place and place.line:
                    file = resolved(place.file)
                    self._rows[file, place.line].append(index)
                    self._lines[file][index] = place.line

    def rows_of(self, place: Place) -> Sequence[int]:
        """Those of a line, with all that it calls inline."""
        return self._rows.get((place.file.resolve(), place.line), ())

    def lines_in(self, file: Path) -> dict[int, int]:
        """For each row that comes through this file, its innermost line there."""
        return self._lines.get(file.resolve(), {})
