"""`ibexlab analyze`. NumPy and Zarr load only when it runs."""

from __future__ import annotations

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from ibexlab.base.errors import InputError
from ibexlab.base.options import RangeOption
from ibexlab.base.progress import Progress
from ibexlab.cli.command import Report, command, status_of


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
    from ibexlab.traces.analysis import attacks, leakage, reports
    from ibexlab.traces.store import Campaign

    is_test = statistic == Statistic.TTEST
    if (by and is_test) or (not is_test and (order != 1 or pairs or split)) or (pairs and split):
        remedy = "ttest takes --order, and --pairs or --split; snr and cpa take --by."
        raise InputError(f"These options do not go with {statistic}.", remedy)
    opened, span = Campaign(campaign), RangeOption("", label="Samples").parse([samples])
    if statistic == Statistic.SNR:
        ratios = attacks.signal_to_noise(opened, by=by, samples=span, progress=progress)
        return Report(ratios.to_json(), ratios.present)
    if statistic == Statistic.CPA:
        key = attacks.attack_aes(opened, by=by, samples=span, progress=progress)
        return Report(key.to_json(), key.present)

    found = leakage.t_test(opened, order=order, pairs=pairs, samples=span, progress=progress)
    summary = found.to_json()
    if split and found.leaks:
        strongest = found.leaks[0].sample
        summary["signals"] = leakage.split_by_signal(
            opened, strongest, order=order, progress=progress
        )
    return Report(summary, lambda: reports.t_test_report(summary), status_of(not found.leaks))
