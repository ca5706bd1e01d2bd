"""Each analysis in words and tables. They start from its JSON form, which has the source lines."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ibexlab.presentation import Block, Facts, Table, Text, Tone, hex_text

_LEAKS_SHOWN = 10


def t_test_report(summary: dict[str, Any]) -> Iterator[Block]:
    figures = (
        f"max |t| is {summary['max_t']:.2f}, and the threshold for {summary['points']:,} points "
        f"is {summary['threshold']:.2f}."
    )
    if not summary["leaks"]:
        yield Text(f"These traces show no leak of order {summary['order']}: {figures}", Tone.GOOD)
    else:
        yield Text(f"Leaks at {summary['leak_count']:,} points: {figures}", Tone.BAD)
        rows = []
        for leak in summary["leaks"][:_LEAKS_SHOWN]:
            rows.append((_where(leak), leak["sample"], f"{leak['t']:+.1f}"))
            if other := leak.get("with"):
                rows.append((f"  with {_where(other)}", other["sample"], ""))
        yield Table(["source", "sample", "t"], rows, 2)
    if signals := summary.get("signals"):
        by_signal = [(name, f"{t:+.1f}") for name, t in signals.items()]
        yield from (
            "",
            Table(["signal at the strongest leak", "t without noise"], by_signal, 1),
        )
    yield from (Text(warning, Tone.WARNING) for warning in summary["warnings"])
    yield _origin(summary)


def snr_report(summary: dict[str, Any]) -> Iterator[Block]:
    rows = (
        (f"{summary['field']}[{peak['byte']}]", _where(peak), peak["sample"], f"{peak['snr']:.3f}")
        for peak in summary["peaks"]
    )
    yield Table(["byte", "source of its peak", "sample", "SNR"], rows, 2)
    floor, ceiling = summary["floor"], summary["ceiling"]
    peaks = "peaks of any height" if ceiling is None else f"peaks of up to {ceiling:.3f}"
    yield f"With this many traces, noise alone gives {floor:.3f} on average, and {peaks}."
    yield _origin(summary)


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
        yield Table(["traces", "bytes found", "worst rank", "log2 of all ranks"], ranks, 4)
    yield from (Text(warning, Tone.WARNING) for warning in summary["warnings"])
    yield _origin(summary)


def _origin(summary: dict[str, Any]) -> Block:
    left_out = f", and {summary['left_out']:,} faults left out" if summary["left_out"] else ""
    return Text(f"{summary['traces']:,} traces{left_out}. {summary['notice']}", Tone.QUIET)


def _where(place: dict[str, Any]) -> str:
    line = f"{Path(place['file']).name}:{place['line']}" if place["file"] else place.get("function")
    macro = place.get("macro")
    body = f", macro at {Path(macro['file']).name}:{macro['line']}" if macro else ""
    return f"{line or 'no source'}{body}  {place.get('instruction', '')}"
