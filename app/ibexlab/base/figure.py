"""What a chart shows, as plain values. The window, a notebook and a file each draw the same one."""

from __future__ import annotations

import itertools
import math
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from ibexlab.base import files

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Values = Sequence[float] | NDArray[Any]

BAR_SHARE = 0.8  # of its width is filled, and the rest is the gap to the next
MOST_NAMED = 9
"""Of the lines of an overlay."""
_GOLDEN = 0.381966  # of a circle: each step of it leads into the widest gap
_ROUNDING = 1e-6  # of a cycle, so that a sample that begins exactly on its edge counts as in it


@dataclass(frozen=True)
class Axis:
    title: str
    unit: str
    """In the plural, or empty for a pure number."""
    whole: bool = True
    """Whether it counts, so that there is nothing between two whole numbers."""
    categories: Sequence[str] = ()
    """The names of the positions 0, 1, 2 and so on. Bars over names are drawn lying down."""
    logarithmic: bool = False
    """For the x of lines, or the y of points. All values must be above zero."""

    @property
    def caption(self) -> str:
        if self.title and self.unit:
            return f"{self.title} ({self.unit})"
        return self.title or self.unit.capitalize()

    def say(self, value: float) -> str:
        number = f"{value:,.12g}" if self.whole else f"{value:,.5g}"
        unit = self.unit.removesuffix("s") if value == 1 else self.unit
        return f"{number} {unit}" if unit else f"{self.title} {number}"


SAMPLES, CYCLES = Axis("Time", "samples"), Axis("Clock", "cycles")


@dataclass(frozen=True)
class Clock:
    """How samples lie in the cycles of a window."""

    first_cycle: int
    cycles_per_sample: float
    hz: float

    @property
    def counts_samples(self) -> bool:
        return (self.first_cycle, self.cycles_per_sample) == (0, 1)

    def cycle_at(self, sample: float) -> float:
        return self.first_cycle + sample * self.cycles_per_sample

    def sample_at(self, cycle: float) -> float:
        return (cycle - self.first_cycle) / self.cycles_per_sample

    def cycle_of(self, sample: float) -> int:
        return math.floor(self.cycle_at(sample) + _ROUNDING)


@dataclass(frozen=True, eq=False)
class Series:
    """`x` rises. Levels are lines across the whole plot, at each `y`."""

    name: str
    x: Values
    y: Values
    style: Literal["line", "dashes", "levels", "points", "bars"] = "line"
    bar_width: float = 1
    labels: Sequence[str] = ()
    """A text beside each bar or point. A `y` that is NaN has only that."""

    @property
    def room(self) -> float:
        """To leave on either side along x, so that a lone bar does not fill the plot."""
        return 3 * self.bar_width if self.style == "bars" else 0.5


class Band(NamedTuple):
    name: str
    start: float
    end: float
    hue: float
    """From 0 to 1. Those of one figure's names lie far apart."""


@dataclass(frozen=True, eq=False)
class Bands:
    """Named stretches of x, one after the other. There may be millions."""

    names: Sequence[str]
    edges: NDArray[Any]
    """Rising, and one more than there are stretches."""
    numbers: NDArray[Any]
    """Of each stretch's name."""

    def name_at(self, x: float) -> str:
        index = int(self.edges.searchsorted(x, "right")) - 1
        return self.names[self.numbers[index]] if 0 <= index < len(self.numbers) else ""

    def between(self, low: float, high: float, pixels: int) -> list[Band]:
        """Those in view. If there are more than `pixels`, each pixel has the one at its middle."""
        import numpy as np

        low, high = max(low, self.edges[0]), min(high, self.edges[-1])
        if low >= high:
            return []
        edges = self.edges[self.edges.searchsorted(low, "right") : self.edges.searchsorted(high)]
        edges = (
            np.r_[low, edges, high] if len(edges) < pixels else np.linspace(low, high, pixels + 1)
        )
        numbers = self.numbers[self.edges.searchsorted((edges[:-1] + edges[1:]) / 2) - 1]
        firsts = np.flatnonzero(np.diff(numbers, prepend=-1))
        spans = itertools.pairwise([*edges[firsts].tolist(), float(high)])
        return [
            Band(self.names[number], *span, number * _GOLDEN % 1)
            for number, span in zip(numbers[firsts].tolist(), spans, strict=True)
        ]


class FlameFrame(NamedTuple):
    """A box of a flame graph. Those that it calls lie within its span, one row deeper."""

    name: str
    is_macro: bool
    depth: int
    start: int
    cycles: int
    own_cycles: int
    """Those that no deeper frame has."""
    file: Path | None = None
    line: int | None = None

    @property
    def title(self) -> str:
        return self.name + " (macro)" * self.is_macro

    @property
    def hue(self) -> float:
        """From 0 to 1, and the same wherever a name appears: warm for functions, else cool."""
        shade = zlib.crc32(self.name.encode(errors="replace")) % 64 / 64
        return 0.45 + 0.17 * shade if self.is_macro else 0.01 + 0.13 * shade

    def to_json(self) -> dict[str, Any]:
        fields = self._asdict() | {"file": self.file and str(self.file)}
        return {name.removeprefix("is_"): value for name, value in fields.items()}


@dataclass(frozen=True)
class Figure:
    name: str
    """Of the files that it is saved as."""
    x: Axis
    y: Axis
    series: Sequence[Series]
    """The crosshair follows the first."""
    caption: str = ""
    clock: Clock | None = None
    """Where x counts the samples of a trace."""
    hint: str = ""
    """What a click does."""
    title: str = ""
    notes: Sequence[str] = ()
    """The settings and warnings, which a file carries in small print."""
    span: tuple[float, float] | None = None
    """The part of x that a file shows, if not all of it."""
    flames: Sequence[FlameFrame] = ()
    """With these it is a flame graph, and has no series."""
    bands: Bands | None = None
    """A strip along x, which says what was running."""
    overlay: bool = False
    """Whether the series are many of one kind, with short names."""

    @property
    def has_legend(self) -> bool:
        return len(self.series) > 1 and not (self.overlay and len(self.series) > MOST_NAMED)

    @property
    def flame_cycles(self) -> int:
        return sum(frame.cycles for frame in self.flames if not frame.depth)

    def say_frame(self, frame: FlameFrame) -> str:
        share = f"{frame.cycles / self.flame_cycles:.1%}"
        return f"{frame.title}: {self.x.say(frame.cycles)}, {share}; {frame.own_cycles:,} its own"

    def say_point(self, x: float, y: float, label: str = "") -> str:
        if self.x.categories:
            return f"{self.x.categories[round(x)]}: {label or self.y.say(y)}"
        if self.clock:
            where = f"Sample {round(x):,}, cycle {self.clock.cycle_of(x):,}"
        elif reach := (self.series[0].bar_width - 1) / 2:
            where = f"{x - reach:,.12g} to {self.x.say(x + reach)}"
        else:
            where = self.x.say(x)
        if self.bands and (name := self.bands.name_at(x)):
            where += f", in {name}"
        return f"{label}{' · ' * bool(label)}{where}: {self.y.say(y)}"

    def say_distance(self, distance: float) -> str:
        parts = [self.x.say(distance)]
        if self.clock:
            cycles = distance * self.clock.cycles_per_sample
            parts += [CYCLES.say(round(cycles, 2)), f"{1e6 * cycles / self.clock.hz:,.6g} µs"]
        return "Δ " + " = ".join(parts)

    def save_csv(self, path: Path) -> None:
        """One row a point, and all points: also those that are thinned out or out of view."""
        clock = self.clock
        with files.writing_csv(path) as write_row:
            if self.flames:
                write_row(list(self.flames[0].to_json()))
                for frame in self.flames:
                    write_row(["" if cell is None else cell for cell in frame.to_json().values()])
                return
            write_row(["series", self.x.caption, *[CYCLES.caption] * bool(clock), self.y.caption])
            for series in self.series:
                for x, y in zip(series.x, series.y, strict=True):
                    where = self.x.categories[int(x)] if self.x.categories else x
                    cycle = [clock.cycle_of(x)] if clock else []
                    write_row([series.name, where, *cycle, "" if math.isnan(y) else y])


BLANK = Figure("", Axis("", ""), Axis("", ""), ())
