"""What a plot shows. These are plain values, which any thread can make."""

from __future__ import annotations

import csv
import io
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from ibexlab import files

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Values = Sequence[float] | NDArray[Any]


@dataclass(frozen=True)
class Axis:
    title: str
    unit: str
    whole: bool = True
    """Whether it counts, so that there is nothing between two whole numbers."""

    @property
    def caption(self) -> str:
        return f"{self.title} ({self.unit})" if self.title else self.unit.capitalize()

    def say(self, value: float) -> str:
        return f"{round(value):,} {self.unit}" if self.whole else f"{value:,.6g} {self.unit}"


@dataclass(frozen=True, eq=False)
class Series:
    """`x` rises. A long line has to be evenly spaced, since it is thinned out by position."""

    name: str
    x: Values
    y: Values
    style: Literal["line", "dashes", "points", "bars"] = "line"
    bar_width: float = 1


@dataclass(frozen=True)
class Figure:
    name: str
    """Of the files that it is saved as. Zoom and cursors stay while the name does."""
    x: Axis
    y: Axis
    series: Sequence[Series]

    def save_csv(self, path: Path) -> None:
        """One row a point, and all points: also those that are thinned out or out of view."""
        with files.replacing(path) as stream:
            text = io.TextIOWrapper(stream, "utf-8", newline="")
            writer = csv.writer(text)
            writer.writerow(["series", self.x.caption, self.y.caption])
            for series in self.series:
                writer.writerows((series.name, *xy) for xy in zip(series.x, series.y, strict=True))
            text.detach()
