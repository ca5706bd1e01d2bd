"""Each analysis in words and tables. They start from its JSON form, which has the source lines."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ibexlab.base.presentation import Block, Facts, Table, Text, Tone, hex_text

_LEAKS_SHOWN = 10


def t_test_report(summary: dict[str, Any]) -> Iterator[Block]:
    figures = (
        f"max |t| is {summary['max_t']:.2f}, and the threshold for {summary['points']:,} points "
        f"is {summary['threshold']:.2f}."
    )
    if not summary["leaks"]:
        tone = Tone.WARNING if summary["warnings"] else Tone.GOOD
        yield Text(f"These traces show no leak of order {summary['order']}: {figures}", tone)
    else:
        yield Text(f"Leaks at {summary['leak_count']:,} points: {figures}", Tone.BAD)
        rows = []
        for leak in summary["leaks"][:_LEAKS_SHOWN]:
            rows.append((_where(leak), leak["sample"], f"{leak['t']:+.1f}"))
            if other := leak.get("with"):
                rows.append((f"  with {_where(other)}", other["sample"], ""))
        yield Table(["source", "sample", "t"], list(rows))
    if signals := summary.get("signals"):
        by_signal = [(name, f"{t:+.1f}") for name, t in signals.items()]
        yield from (
            "",
            Table(["signal at the strongest leak", "t without noise"], list(by_signal)),
        )
    yield from _basis(summary)


def snr_report(summary: dict[str, Any]) -> Iterator[Block]:
    rows = (
        (f"{summary['field']}[{peak['byte']}]", _where(peak), peak["sample"], f"{peak['snr']:.3f}")
        for peak in summary["peaks"]
    )
    yield Table(["byte", "source of its peak", "sample", "SNR"], list(rows))
    floor, ceiling = summary["floor"], summary["ceiling"]
    peaks = f"peaks of up to {ceiling:.3f}"
    yield f"With this many traces, noise alone gives {floor:.3f} on average, and {peaks}."
    yield from _basis(summary)


def cpa_report(summary: dict[str, Any]) -> Iterator[Block]:
    key = bytes.fromhex(summary["key"])
    true_key = bytes.fromhex(summary["true_key"] or summary["key"])
    rows: list[tuple[str, object]] = [("best guess", hex_text(key, true_key))]
    if summary["true_key"]:
        rows.append(("true key", hex_text(true_key, key)))
    yield Facts(rows)
    if summary["ranks"]:
        ranks = (
            (
                f"{step['traces']:,}",
                step["ranks"].count(1),
                max(step["ranks"]),
                f"{step['log2_product']:.1f}",
            )
            for step in summary["ranks"]
        )
        yield Table(["traces", "bytes found", "worst rank", "log2 of all ranks"], list(ranks))
    yield from _basis(summary)


def compared(summary: dict[str, Any]) -> str:
    """The traces and samples that a result rests on, and the rows that it leaves out."""
    parts = [f"{summary['traces']:,} traces"]
    if classes := summary.get("classes"):
        parts[0] += f" ({classes['fixed']:,} fixed, {classes['random']:,} random)"
    start, stop = summary["samples"]
    parts.append(f"samples {start}:{stop} of {summary['trace_samples']:,}")
    if summary["left_out"]:
        parts.append(f"{summary['left_out']:,} faults left out")
    if summary["unused"]:
        parts.append(f"{summary['unused']:,} of the fixed class left out")
    return ", ".join(parts)


def _basis(summary: dict[str, Any]) -> Iterator[Block]:
    yield from (Text(warning, Tone.WARNING) for warning in summary["warnings"])
    yield ""
    yield Facts([("compared", compared(summary)), *summary["settings"].items()])
    yield Text(f"{summary['traces']:,} traces. {summary['notice']}", Tone.QUIET)


def _where(place: dict[str, Any]) -> str:
    line = f"{Path(place['file']).name}:{place['line']}" if place["file"] else place.get("function")
    macro = place.get("macro")
    body = f", macro at {Path(macro['file']).name}:{macro['line']}" if macro else ""
    return f"{line or 'no source'}{body}  {place.get('instruction', '')}"
