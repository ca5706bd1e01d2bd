"""Figures as SVG, PDF and PNG, drawn by Matplotlib with no display and on any thread.

Matplotlib takes about a second to import, so it is imported when the first chart is drawn.
"""

from __future__ import annotations

import colorsys
import io
import itertools
import math
import re
import textwrap
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ibexlab.base import files
from ibexlab.base.errors import InputError
from ibexlab.base.figure import BAR_SHARE, CYCLES, Bands, Figure, Series

# Each format's metadata leaves out the date, so that the same figures give the same bytes.
FORMATS: dict[str, dict[str, None]] = {
    ".svg": {"Date": None},
    ".pdf": {"CreationDate": None},
    ".png": {},
}
_STYLE = {
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "lines.linewidth": 0.8,
    "text.parse_math": False,  # a user's $ is no formula
    "pdf.fonttype": 42,  # embedded TrueType: publishers refuse Type 3
    "svg.fonttype": "none",  # text, not outlines
    "svg.hashsalt": "ibexlab",  # or the ids are random
}
_WIDTH, _HEIGHT, _ROW, _GAP = 5.5, 2.4, 0.19, 0.75  # in inches; a row holds a bar
_DPI = 300
_MOST_LABELS = 300
_BAND_SHARE = 0.07  # of the height
_NOTE_LETTERS = 120
_FLAME_POINTS, _FLAME_LETTERS = 6.5, 100  # the size of names, and how many letters then fit across
_LABEL_OFFSETS = sorted(
    itertools.product(range(5, 66, 10), range(-36, 37, 4)), key=lambda to: math.hypot(*to)
)
_STYLE_LOCK = threading.Lock()  # Matplotlib has one style for the whole process


def check_destination(path: Path) -> None:
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"Cannot save a chart as {path.name}.", f"End it in {', '.join(FORMATS)}.")
    files.require_writable(path)


def save(figures: Sequence[Figure], path: Path) -> None:
    check_destination(path)
    files.write_bytes(path, render(figures, path.suffix.lower()))


def render(figures: Sequence[Figure], suffix: str) -> bytes:
    """The figures one below the other. Neighbours that have the same notes share them."""
    import matplotlib.figure
    import matplotlib.style

    with _STYLE_LOCK, matplotlib.style.context(["default", _STYLE]):
        # On a page of one square inch, places are in inches. It is cut to its content when saved.
        page, top = matplotlib.figure.Figure(figsize=(1, 1)), 0.0
        for figure, following in zip(figures, [*figures[1:], None], strict=True):
            height = _ROW * min(len(figure.x.categories), _MOST_LABELS)
            height = height or _ROW * max((frame.depth + 1 for frame in figure.flames), default=0)
            height = height or _HEIGHT * (1.7 if figure.y.logarithmic else 1)
            axes = page.add_axes((0, top - height, _WIDTH, height))
            _draw(axes, figure)
            if following is None or following.notes != figure.notes:
                lines = (textwrap.fill(_printable(note), _NOTE_LETTERS) for note in figure.notes)
                left, bottom = page.get_tightbbox().min
                page.text(left, bottom - 0.1, "\n".join(lines), size=6.5, color="0.3", va="top")
            top = page.get_tightbbox().y0 - _GAP
        content, metadata = io.BytesIO(), FORMATS[suffix]
        page.savefig(content, format=suffix[1:], dpi=_DPI, bbox_inches="tight", metadata=metadata)
    return content.getvalue()


def _draw(axes: Any, figure: Figure) -> None:
    drawn = [_draw_series(axes, figure, each, f"C{n}") for n, each in enumerate(figure.series)]
    axes.set_title(_printable(" · ".join(filter(None, [figure.title, figure.caption]))), loc="left")
    if figure.has_legend:
        titles = [_printable(series.name) for series in figure.series]
        axes.legend(drawn, titles, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    if figure.flames:
        _draw_flames(axes, figure)
    if figure.span:
        axes.set_xlim(figure.span)
    if figure.bands:
        _draw_bands(axes, figure.bands)
    names = figure.x.categories
    along, across = (axes.yaxis, axes.xaxis) if names else (axes.xaxis, axes.yaxis)
    rulers = [(along, figure.x)] + [(across, figure.y)] * (not figure.flames)
    if (clock := figure.clock) and not clock.counts_samples:
        rulers.append((axes.secondary_xaxis(1, (clock.cycle_at, clock.sample_at)).xaxis, CYCLES))
    if figure.x.logarithmic:
        axes.set_xscale("log")
    if figure.y.logarithmic:
        axes.set_yscale("log")
        axes.grid(axis="y", color="0.9")
        axes.set_axisbelow(True)
    for ruler, axis in rulers:
        ruler.set_label_text(_printable(axis.caption))
        if axis.logarithmic:
            low, high = ruler.get_view_interval()
            crowded = ruler is along and high > 1000 * low  # numbers side by side need more room
            ruler.get_major_locator().set_params(subs=(1,) if crowded else (1, 2, 5))
            ruler.set_minor_formatter("")
        else:
            ruler.get_major_locator().set_params(nbins=6, integer=axis.whole, min_n_ticks=1)
        ruler.set_major_formatter(lambda value, _: f"{round(value, 12) + 0:,.12g}")
    if names:
        named = range(0, len(names), math.ceil(len(names) / _MOST_LABELS))
        axes.set_yticks(named, [_printable(names[at]) for at in named])
        axes.set_ylim(len(names) - 0.4, -0.6)
    _label_points(axes, [(each, f"C{n}") for n, each in enumerate(figure.series)])


def _draw_bands(axes: Any, bands: Bands) -> None:
    """Below the curves. A key names them, since most are too narrow to hold a name."""
    from matplotlib.patches import Patch

    (low, high), (bottom, top) = axes.get_xlim(), axes.get_ylim()
    shown = bands.between(low, high, round(_WIDTH * _DPI))
    inks = {band.name: colorsys.hsv_to_rgb(band.hue, 0.42, 0.95) for band in shown}
    axes.broken_barh(
        [(band.start, band.end - band.start) for band in shown],
        (0, _BAND_SHARE),
        facecolors=[inks[band.name] for band in shown],
        transform=axes.get_xaxis_transform(),
    )
    axes.set(xlim=(low, high), ylim=(bottom - _BAND_SHARE * (top - bottom), top))
    key = [Patch(color=ink, label=_printable(name)) for name, ink in inks.items()][:_MOST_LABELS]
    # The page's own, because the axes have room for only one legend.
    place = {"bbox_to_anchor": (0, -0.2), "bbox_transform": axes.transAxes, "loc": "upper left"}
    names = [patch.get_label() for patch in key]
    axes.figure.legend(key, names, **place, ncols=4, frameon=False, fontsize=_FLAME_POINTS)


def _draw_flames(axes: Any, figure: Figure) -> None:
    low, high = figure.span or (0, figure.flame_cycles)
    boxes = []
    for frame in figure.flames:
        left, right = max(frame.start, low), min(frame.start + frame.cycles, high)
        share = (right - left) / (high - low)
        if share * _WIDTH * _DPI >= 1:
            boxes.append((frame.depth, right - left, left, colorsys.hsv_to_rgb(frame.hue, 0.42, 1)))
        if (room := int(share * _FLAME_LETTERS) - 1) >= 3:
            name = frame.name if len(frame.name) <= room else frame.name[: room - 1] + "…"
            at, style = (left, frame.depth), {"va": "center", "size": _FLAME_POINTS}
            axes.annotate(_printable(name), at, (2, 0), textcoords="offset points", **style)
    depths, widths, lefts, inks = zip(*boxes, strict=True)
    axes.barh(depths, widths, 1, lefts, color=inks, edgecolor="white", lw=0.4)
    axes.set(xlim=(low, high), ylim=(max(f.depth for f in figure.flames) + 0.5, -0.5), yticks=[])
    axes.spines.left.set_visible(False)


def _label_points(axes: Any, inked: Sequence[tuple[Series, str]]) -> None:
    """Each label goes to the nearest place that is free. A far one gets a line to its point."""
    from matplotlib.transforms import Bbox

    points = [
        (text, (x, y), ink if len(inked) > 1 else "black")
        for series, ink in inked
        if series.style == "points" and len(series.labels) <= _MOST_LABELS
        for text, x, y in zip(series.labels, series.x, series.y, strict=False)
    ]
    if not points:
        return
    axes.autoscale_view()
    pixels = axes.figure.dpi / 72  # in a typographic point
    centres = axes.transData.transform([at for _, at, _ in points])
    taken = [Bbox([centre, centre]).padded(2.5 * pixels) for centre in centres]
    for text, at, ink in points:
        label = axes.annotate(
            _printable(text), at, (0, 0), textcoords="offset points", va="center", color=ink, size=8
        )
        box = label.get_window_extent()
        boxes = {(dx, dy): box.translated(dx * pixels, dy * pixels) for dx, dy in _LABEL_OFFSETS}
        free = (offset for offset, moved in boxes.items() if not moved.count_overlaps(taken))
        label.xyann = offset = next(free, _LABEL_OFFSETS[0])
        taken.append(boxes[offset])
        if math.hypot(*offset) > 8:
            line = {"arrowstyle": "-", "color": "0.6", "lw": 0.5, "shrinkA": 1, "shrinkB": 3}
            axes.annotate("", at, offset, textcoords="offset points", arrowprops=line)


def _draw_series(axes: Any, figure: Figure, series: Series, ink: str) -> Any:
    """Returns what stands for it in the legend."""
    import numpy as np

    from ibexlab.base.thinning import envelope

    x, y = np.asarray(series.x), np.asarray(series.y)
    if series.style != "points" and len(series.labels) <= _MOST_LABELS:
        for text, *place in zip(series.labels, x, np.nan_to_num(y), strict=False):
            at = place[::-1] if figure.x.categories else place
            axes.annotate(_printable(text), at, (5, 0), textcoords="offset points", va="center")
    if series.style == "levels":
        return axes.hlines(y, 0, 1, ink, "--", transform=axes.get_yaxis_transform())
    if series.style == "points" or not len(x):
        return axes.scatter(x, y, 16, ink)
    if figure.x.categories and series.style == "bars":
        return axes.barh(x, np.nan_to_num(y), BAR_SHARE, color=ink)
    low, high = figure.span or (x[0] - series.room, x[-1] + series.room)
    axes.update_datalim([(low, 0), (high, 0)], updatey=False)
    if series.style == "bars":
        return axes.bar(x, y, BAR_SHARE * series.bar_width, color=ink, edgecolor=ink, lw=0.5)
    thinned = envelope(x, y, low, high, round(_WIDTH * _DPI))
    return axes.plot(*thinned, "-" if series.style == "line" else "--", color=ink)[0]


def _printable(text: str) -> str:
    """Without the characters that XML or a font cannot hold."""
    return re.sub("[\0-\x1f\ud800-\udfff\ufffe\uffff]", " ", text)
