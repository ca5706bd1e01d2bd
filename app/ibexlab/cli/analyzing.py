"""`ibexlab analyze`. NumPy and Zarr load only when it runs."""

from __future__ import annotations

from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.console import Group, RenderableType

from ibexlab.cli import console
from ibexlab.cli.command import Report, command, verdict
from ibexlab.cli.console import plain
from ibexlab.errors import InputError
from ibexlab.progress import Progress
from ibexlab.traces.plan import parse_span

_LEAKS_SHOWN = 10


class Statistic(StrEnum):
    TTEST = "ttest"
    SNR = "snr"
    CPA = "cpa"


@command
def analyze(
    campaign: Annotated[Path, typer.Argument(metavar="DIR")],
    statistic: Annotated[Statistic, typer.Argument(metavar="ttest|snr|cpa")],
    progress: Progress,
    samples: Annotated[str, typer.Option(metavar="A:B", help="Only these samples.")] = ":",
    order: Annotated[int, typer.Option(metavar="1|2", help="Of the t-test.")] = 1,
    pairs: Annotated[
        bool, typer.Option("--pairs", help="Second order, on every pair of samples.")
    ] = False,
    split: Annotated[
        bool, typer.Option("--split", help="Split the strongest leak by the probe's signals.")
    ] = False,
    by: Annotated[
        str | None,
        typer.Option(metavar="FIELD", help="The bytes for snr and cpa, as in data[0:4]."),
    ] = None,
) -> Report:
    """Look for leakage in a campaign: a t-test, the SNR, or CPA on AES's first round."""
    from ibexlab.traces.analysis import attacks, leakage
    from ibexlab.traces.store import Campaign

    is_test = statistic == Statistic.TTEST
    if (by and is_test) or (not is_test and (order != 1 or pairs or split)) or (pairs and split):
        remedy = "ttest takes --order, and --pairs or --split; snr and cpa take --by."
        raise InputError(f"These options do not go with {statistic}.", remedy)
    opened, span = Campaign(campaign), parse_span(samples, "samples")
    if statistic == Statistic.SNR:
        ratios = attacks.signal_to_noise(opened, by=by, samples=span, progress=progress).to_json()
        return Report(ratios, lambda: Group(*_snr(ratios), _origin(ratios)))
    if statistic == Statistic.CPA:
        key = attacks.attack_aes(opened, by=by, samples=span, progress=progress).to_json()
        return Report(key, lambda: Group(*_cpa(key), _origin(key)))

    found = leakage.t_test(opened, order=order, pairs=pairs, samples=span, progress=progress)
    summary = found.to_json()
    if split and found.leaks:
        strongest = found.leaks[0].sample
        summary["signals"] = leakage.split_by_signal(
            opened, strongest, order=order, progress=progress
        )
    return Report(
        summary, lambda: Group(*_ttest(summary), _origin(summary)), verdict(not found.leaks)
    )


def _origin(summary: dict[str, Any]) -> RenderableType:
    left_out = f", and {summary['left_out']:,} faults left out" if summary["left_out"] else ""
    return plain(f"{summary['traces']:,} traces{left_out}. {summary['notice']}", "dim")


def _where(place: dict[str, Any]) -> str:
    line = f"{Path(place['file']).name}:{place['line']}" if place["file"] else place.get("function")
    macro = place.get("macro")
    body = f", macro at {Path(macro['file']).name}:{macro['line']}" if macro else ""
    return f"{line or 'no source'}{body}  {place.get('instruction', '')}"


def _ttest(summary: dict[str, Any]) -> Iterator[RenderableType]:
    figures = (
        f"max |t| is {summary['max_t']:.2f}, and the threshold for {summary['points']:,} points "
        f"is {summary['threshold']:.2f}."
    )
    if not summary["leaks"]:
        yield plain(f"These traces show no leak of order {summary['order']}: {figures}", "green")
    else:
        yield plain(f"Leaks at {summary['leak_count']:,} points: {figures}", "bold red")
        rows = []
        for leak in summary["leaks"][:_LEAKS_SHOWN]:
            rows.append((_where(leak), leak["sample"], f"{leak['t']:+.1f}"))
            if other := leak.get("with"):
                rows.append((f"  with {_where(other)}", other["sample"], ""))
        yield console.table(["source", "sample", "t"], rows, 2)
    if signals := summary.get("signals"):
        by_signal = [(name, f"{t:+.1f}") for name, t in signals.items()]
        yield from (
            "",
            console.table(["signal at the strongest leak", "t without noise"], by_signal, 1),
        )
    yield from (plain(warning, "yellow") for warning in summary["warnings"])


def _snr(summary: dict[str, Any]) -> Iterator[RenderableType]:
    rows = (
        (f"{summary['field']}[{peak['byte']}]", _where(peak), peak["sample"], f"{peak['snr']:.3f}")
        for peak in summary["peaks"]
    )
    yield console.table(["byte", "source of its peak", "sample", "SNR"], rows, 2)
    yield f"With this many traces, noise alone gives about {summary['floor']:.3f}."


def _cpa(summary: dict[str, Any]) -> Iterator[RenderableType]:
    key = bytes.fromhex(summary["key"])
    true_key = bytes.fromhex(summary["true_key"] or summary["key"])
    rows: list[tuple[str, object]] = [("best guess", console.marked_hex(key, true_key))]
    if summary["true_key"]:
        rows.append(("true key", console.marked_hex(true_key, key)))
    yield console.facts(rows)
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
        yield console.table(["traces", "bytes found", "worst rank", "log2 of all ranks"], ranks, 4)
    yield from (plain(warning, "yellow") for warning in summary["warnings"])
